package kube

import (
	"context"

	certificatesv1 "k8s.io/api/certificates/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/events"
	"example.com/klusterlet/pkg/internal/watch"
)

func (c *connection) Lookup(ctx context.Context) (*clusterv1.ManagedCluster, error) {
	return c.clusters.Get(ctx, c.name, metav1.GetOptions{})
}

func (c *connection) Ensure(ctx context.Context, wanted *clusterv1.ManagedCluster) (*clusterv1.ManagedCluster, bool, error) {
	cluster, err := c.Lookup(ctx)
	if !apierrors.IsNotFound(err) {
		return cluster, false, err
	}
	cluster, err = c.clusters.Create(ctx, wanted, metav1.CreateOptions{})
	return cluster, err == nil, err
}

func (c *connection) WatchCluster(changed func(), deleted func(types.UID)) hub.View[*clusterv1.ManagedCluster] {
	type cluster = *clusterv1.ManagedCluster
	return watch.NewCache(watch.Select(c.clusters, watch.Selector{Name: c.name}), watch.Whole[cluster], watch.Options[cluster]{
		Silence: registrationSilence, OnChange: changed,
		OnEvent: func(e watch.Event[cluster]) {
			if e.Object != nil && (e.Deleted || e.Object.GetDeletionTimestamp() != nil) {
				deleted(e.Object.GetUID())
			}
		},
		Refused: hub.AwaitAcceptance,
	})
}

func (c *connection) UpdateCluster(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	_, err := c.clusters.Update(ctx, cluster, metav1.UpdateOptions{})
	return err
}

func (c *connection) UpdateClusterStatus(ctx context.Context, cluster *clusterv1.ManagedCluster, status *clusterv1.ManagedClusterStatus) (bool, error) {
	return patchStatus(ctx, c.clusters, cluster, &cluster.Status, status)
}

func (c *connection) Events(ctx context.Context) record.EventSink {
	return events.NewSink(ctx, c.core, c.name)
}

func (c *connection) CreateCSR(ctx context.Context, request *certificatesv1.CertificateSigningRequest) error {
	_, err := c.certificates.Create(ctx, request, metav1.CreateOptions{})
	return err
}

func (c *connection) WatchCSR(name string, changed func()) hub.View[*certificatesv1.CertificateSigningRequest] {
	type request = *certificatesv1.CertificateSigningRequest
	return watch.NewCache(watch.Select(c.certificates, watch.Selector{Name: name}), watch.Whole[request],
		watch.Options[request]{Silence: registrationSilence, Refused: watch.Patiently, OnChange: changed})
}
