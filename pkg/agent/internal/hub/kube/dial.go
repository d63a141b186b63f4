// Package kube implements package hub on the Kubernetes API.
package kube

import (
	"context"
	"errors"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	addonv1alpha1client "open-cluster-management.io/api/client/addon/clientset/versioned/typed/addon/v1alpha1"
	addonv1beta1client "open-cluster-management.io/api/client/addon/clientset/versioned/typed/addon/v1beta1"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/typed"
)

// How long a watch may say nothing before it counts as dropped by a proxy. A server with anything
// going on sends a bookmark every minute.
const (
	registrationSilence = 3 * time.Minute
	workSilence         = 80 * time.Second
)

// Dialer is a hub.Dialer.
type Dialer struct {
	UserAgent string
	QPS       float32
	Burst     int
	// Fence refuses the writes of a process that is no longer the leader.
	Fence   transport.WrapperFunc
	Options remote.DialOptions
}

// connection is a hub.Connection. Each client has its own rate limit, so a burst of one kind never
// delays a heartbeat.
type connection struct {
	*link
	name   string
	config *rest.Config

	clusters     clusterclient.ManagedClusterInterface
	certificates typed.CertificateSigningRequests
	core         *typed.Client
	lease        *lease
	addOns       *addOns
}

// Dial implements hub.Dialer.
func (d Dialer) Dial(k *remote.Kubeconfig, clusterName string) (hub.Connection, error) {
	server, err := k.URL()
	if err != nil {
		return nil, err
	}
	l := &link{options: d.Options}
	if err := l.Use(k); err != nil {
		return nil, err
	}
	config := &rest.Config{Host: server.String(), Transport: l, WrapTransport: d.Fence, UserAgent: d.UserAgent, QPS: d.QPS, Burst: d.Burst}
	clusters, errClusters := clusterclient.NewForConfig(config)
	core, errCore := typed.NewForConfig(config)
	beta, errBeta := addonv1beta1client.NewForConfig(config)
	alpha, errAlpha := addonv1alpha1client.NewForConfig(config)
	if err := errors.Join(errClusters, errCore, errBeta, errAlpha); err != nil {
		return nil, err
	}
	return &connection{
		link: l, name: clusterName, config: config,
		clusters: clusters.ManagedClusters(), certificates: core.CertificateSigningRequests(), core: core,
		lease:  &lease{client: core.Leases(clusterName), now: l.Now},
		addOns: newAddOns(beta.ManagedClusterAddOns(clusterName), alpha.ManagedClusterAddOns(clusterName)),
	}, nil
}

// CheckAgent implements hub.Dialer.
func (d Dialer) CheckAgent(ctx context.Context, k *remote.Kubeconfig, clusterName string) *remote.Failure {
	return remote.Check(ctx, k, d.Options, []authorizationv1.ResourceAttributes{
		{Verb: "get", Group: clusterv1.GroupName, Resource: "managedclusters", Name: clusterName},
	})
}

// CheckBootstrap implements hub.Dialer.
func (d Dialer) CheckBootstrap(ctx context.Context, k *remote.Kubeconfig, clusterName string) *remote.Failure {
	return remote.CheckBootstrap(ctx, k, d.Options, clusterName)
}

func (c *connection) Works() (hub.WorkSource, error) {
	return NewWorkSource(c.config, c.name, workSilence)
}
