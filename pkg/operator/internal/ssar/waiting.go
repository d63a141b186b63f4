package ssar

import (
	"context"
	"fmt"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

const askTimeout = 5 * time.Second

// waitingFor says what the hub's administrator has yet to do, or "". bootstrap may be nil.
func (t Target) waitingFor(ctx context.Context, hubReason string, bootstrap *remote.Kubeconfig) string {
	agent := t.Agent
	switch {
	case agent == nil:
		return t.askHub(ctx, hubReason, bootstrap)
	case agent.Phase == agentstate.PhaseAwaitingApproval && agent.PendingCSR != nil && agent.PendingCSR.Status == agentstate.CSRPending:
		return awaitingApproval(agent.Server, agent.PendingCSR.Name)
	case agent.Phase == agentstate.PhaseAwaitingAcceptance:
		return awaitingAcceptance(agent.Server, t.clusterName())
	case agent.Phase == agentstate.PhaseAwaitingApproval, agent.Phase == agentstate.PhaseDenied, agent.Phase == agentstate.PhaseDetached:
		return "The agent reports: " + agent.Message
	}
	return ""
}

func awaitingApproval(server, csr string) string {
	return fmt.Sprintf("CSR %s is awaiting approval on %s; fix: on the hub, run: kubectl certificate approve %s", csr, server, csr)
}

func awaitingAcceptance(server, cluster string) string {
	return fmt.Sprintf("Cluster %s is awaiting acceptance on %s; fix: on the hub, run: %s", cluster, server, remote.AcceptCommand(cluster))
}

func (t Target) connect(k *remote.Kubeconfig) (client dynamic.Interface, disconnect func(), err error) {
	config, err := k.RESTConfig(t.Route.DialOptions())
	if err != nil {
		return nil, nil, err
	}
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, nil, err
	}
	client, err = dynamic.NewForConfigAndClient(config, connection)
	return client, func() { utilnet.CloseIdleConnectionsFor(connection.Transport) }, err
}

// askHub stands in for the state that the reference implementation's agents do not keep.
// It only adds detail, so a failure is no more than no answer.
func (t Target) askHub(ctx context.Context, hubReason string, bootstrap *remote.Kubeconfig) string {
	cluster := t.clusterName()
	if bootstrap == nil || cluster == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	client, disconnect, err := t.connect(bootstrap)
	if err != nil {
		return ""
	}
	defer disconnect()

	if hubReason == operatorv1.ReasonHubKubeConfigUnauthorized {
		managed, err := client.Resource(schema.GroupVersion(clusterv1.GroupVersion).WithResource("managedclusters")).Get(ctx, cluster, metav1.GetOptions{})
		if err != nil {
			return ""
		}
		if accepted, _, _ := unstructured.NestedBool(managed.Object, "spec", "hubAcceptsClient"); accepted {
			return ""
		}
		return awaitingAcceptance(bootstrap.Server, cluster)
	}

	requests, err := client.Resource(certificatesv1.SchemeGroupVersion.WithResource("certificatesigningrequests")).List(ctx, metav1.ListOptions{
		LabelSelector: clusterv1.ClusterNameLabelKey + "=" + cluster + ",!" + names.AddonLabel,
		// From the hub's cache, not from a scan of all its CSRs.
		ResourceVersion: "0",
	})
	if err != nil {
		return ""
	}
	var newest *unstructured.Unstructured
	for i := range requests.Items {
		if csr := &requests.Items[i]; newest == nil || csr.GetCreationTimestamp().After(newest.GetCreationTimestamp().Time) {
			newest = csr
		}
	}
	if newest == nil {
		return ""
	}
	if decisions, _, _ := unstructured.NestedSlice(newest.Object, "status", "conditions"); len(decisions) > 0 {
		return ""
	}
	return awaitingApproval(bootstrap.Server, newest.GetName())
}
