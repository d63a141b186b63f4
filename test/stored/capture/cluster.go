package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"github.com/onsi/gomega"
	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/operator"
	"example.com/klusterlet/test/harness"
)

const (
	agents         = harness.AgentNamespace + "/"
	secret         = "v1 Secret"
	configMap      = "v1 ConfigMap"
	klusterlet     = "operator.open-cluster-management.io/v1 Klusterlet"
	managedCluster = "cluster.open-cluster-management.io/v1 ManagedCluster"
	manifestWork   = "work.open-cluster-management.io/v1 ManifestWork"
)

const values = `
enableSyncLabels: true
images: {imageCredentials: {createImageCredentials: true}}
agent: {extraWorkRules: [{apiGroups: [shop.test], resources: [widgets], verbs: ["*"]}]}
multiHubBootstrapHubKubeConfigs: [{name: first-hub, kubeConfig: %q}, {name: second-hub, kubeConfig: %q}]
klusterlet:
  mode: Default
  clusterName: edge1
  labels: {team: shop, site: north}
  externalServerURLs: [{url: "https://edge1.example.test:6443"}]
  workConfiguration: {appliedManifestWorkEvictionGracePeriod: 60s}
`

func registrationState() *unstructured.Unstructured {
	return object(configMap, agents+"klusterlet-registration-state")
}

func appliedWork(hub *harness.Hub, name string) *unstructured.Unstructured {
	return object("work.open-cluster-management.io/v1 AppliedManifestWork", fmt.Sprintf("%x-%s", sha256.Sum256([]byte(hub.Server)), name))
}

// join installs the chart with two hubs, and joins the first.
func (c capture) join(ctx context.Context) {
	hub, managed := c.env.Hub, c.env.Managed
	var kubeconfigs []any
	for _, hub := range c.env.Hubs {
		bootstrap, err := hub.NewBootstrap(ctx, harness.ManualApprove)
		c.must(err)
		kubeconfigs = append(kubeconfigs, bootstrap.Kubeconfig)
	}
	c.must(os.WriteFile(managed.Path("values.yaml"), fmt.Appendf(nil, values, kubeconfigs...), 0o600))
	_, err := managed.Helm(ctx, "install", "klusterlet", harness.ChartDir(), "--create-namespace", "--values", managed.Path("values.yaml"))
	c.must(err)

	c.save(ctx, "state-awaiting-approval", managed, registrationState(), "pendingCSR")
	c.save(ctx, "bootstrap-secret", managed, object(secret, agents+"first-hub"))
	c.save(ctx, "pending-keys-bootstrap", managed, object(secret, agents+"klusterlet-pending-keys"))
	request := c.unissued(ctx, hub, "open-cluster-management.io/cluster-name=edge1")
	c.save(ctx, "csr-bootstrap", hub.Cluster, request)
	c.must(hub.ApproveCSR(ctx, request.GetName()))
	c.must(hub.SetAccepted(ctx, "edge1", true))

	c.save(ctx, "state-joined", managed, registrationState(), `"Joined"`, "acceptedBy")
	c.save(ctx, "hub-secret", managed, object(secret, agents+"hub-kubeconfig-secret"))
	c.save(ctx, "managed-cluster", hub.Cluster, object(managedCluster, "edge1"), "ManagedClusterJoined")
}

// deliver gives the cluster works, an add-on and a managed namespace.
func (c capture) deliver(ctx context.Context) {
	hub, managed := c.env.Hub, c.env.Managed
	text, err := os.ReadFile(harness.RepoPath("test", "integration", "upgrade", "testdata", "works.yaml"))
	c.must(err)
	works, err := harness.DecodeYAML(string(text))
	c.must(err)
	for _, work := range works {
		work.SetNamespace("edge1")
		c.must(hub.Client.Create(ctx, work))
	}
	c.must(hub.EnableAddon(ctx, "edge1", "viewer", "default"))
	c.must(hub.Client.Status().Patch(ctx, object(managedCluster, "edge1"), mergePatch(`{"status":{"managedNamespaces":[{"clusterSet":"all","name":"tenant"}]}}`)))

	for name, condition := range map[string]string{"shop": "Available", "shop-jobs": "Complete"} {
		work := object(manifestWork, "edge1/"+name)
		c.Eventually(hub.Holds(work, condition, metav1.ConditionTrue)).WithArguments(ctx).Should(gomega.Succeed())
		c.save(ctx, "work-"+name, hub.Cluster, work)
	}
	c.save(ctx, "applied-work-shop", managed, appliedWork(hub, "shop"), ",orphaned", "resource: widgets")
	c.save(ctx, "applied-work-shop-jobs", managed, appliedWork(hub, "shop-jobs"), `["shop-cleaned-up","shop-kept"]`)
	c.save(ctx, "delivered-service", managed, object("v1 Service", "shop/web"))
	c.save(ctx, "delivered-ignoring", managed, object(configMap, "shop/ignoring"))
	c.save(ctx, "addon-secret", managed, object(secret, "default/viewer-hub-kubeconfig"), "tls.crt")
	c.save(ctx, "managed-namespace", managed, object("v1 Namespace", "tenant"))

	c.save(ctx, "klusterlet", managed, object(klusterlet, "klusterlet"), "HubConnectionFunctional")
	c.save(ctx, "operator-namespace", managed, object("v1 Namespace", harness.AgentNamespace))
	c.save(ctx, "operator-deployment", managed, object("apps/v1 Deployment", agents+"klusterlet-work-agent"))
	c.save(ctx, "operator-account", managed, object("v1 ServiceAccount", agents+"klusterlet-work-sa"))
	c.save(ctx, "operator-copy", managed, object(secret, agents+"open-cluster-management-image-pull-credentials"))
	c.save(ctx, "operator-crd", managed, object("apiextensions.k8s.io/v1 CustomResourceDefinition", "clusterclaims.cluster.open-cluster-management.io"))
	c.save(ctx, "lease", managed, object("coordination.k8s.io/v1 Lease", agents+"work-agent-lock"))
	c.saveRendered(ctx, "operator-deployment-rendered", "klusterlet-work-agent")
}

// saveRendered writes a Deployment as the operator hashed it, without the server's defaults.
func (c capture) saveRendered(ctx context.Context, name, deployment string) {
	k := &operatorv1.Klusterlet{}
	c.must(c.env.Managed.Client.Get(ctx, harness.Key("", "klusterlet"), k))
	objects, err := operator.Render(k, operator.RenderOptions{Nodes: 1, ControlPlaneNodes: 1, SyncLabels: true})
	c.must(err)
	data, err := yaml.Marshal(objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool {
		return o.GetKind() == "Deployment" && o.GetName() == deployment
	})])
	c.must(err)
	c.write(name, data)
}

// failOver moves the cluster to the second hub, which has none of its works and then deletes it.
func (c capture) failOver(ctx context.Context) {
	first, second, managed := c.env.Hubs[0], c.env.Hubs[1], c.env.Managed
	c.must(first.SetAccepted(ctx, "edge1", false))
	c.save(ctx, "state-failing-over", managed, registrationState(), `"chosen"`, `"failed"`, "pendingCSR", "skipUntil")
	c.must(second.ApproveCSR(ctx, c.unissued(ctx, second, "open-cluster-management.io/cluster-name=edge1").GetName()))
	c.must(second.SetAccepted(ctx, "edge1", true))

	c.save(ctx, "applied-work-evicting", managed, appliedWork(first, "shop-jobs"), "eviction-counted")
	cluster := object(managedCluster, "edge1")
	c.must(second.Client.Patch(ctx, cluster, mergePatch(`{"metadata":{"annotations":{"klusterlet.open-cluster-management.io/hold-eviction":"true"}}}`)))
	c.save(ctx, "state-work", managed, object(configMap, agents+"klusterlet-work-state"), "evictionHeld")

	c.must(second.Client.Delete(ctx, cluster))
	c.save(ctx, "state-detached", managed, registrationState(), `"Detached"`, `"detach"`)
}

// unissued waits for a CSR with the labels that has no certificate.
func (c capture) unissued(ctx context.Context, hub *harness.Hub, labels string) *unstructured.Unstructured {
	var request certificatesv1.CertificateSigningRequest
	c.Eventually(func() ([]certificatesv1.CertificateSigningRequest, error) {
		list, err := hub.Kube.CertificatesV1().CertificateSigningRequests().List(ctx, metav1.ListOptions{LabelSelector: labels})
		return list.Items, err
	}).Should(gomega.ContainElement(gomega.HaveField("Status.Certificate", gomega.BeEmpty()), &request))
	return object("certificates.k8s.io/v1 CertificateSigningRequest", request.Name)
}
