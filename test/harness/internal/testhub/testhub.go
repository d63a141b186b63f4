// Package testhub does what an OCM hub does for a klusterlet, with the stock hub's permissions.
package testhub

import (
	"context"
	_ "embed"
	"sync"
	"time"

	"github.com/go-logr/logr"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/klog/v2"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness/internal/loop"
)

// Namespace holds the bootstrap ServiceAccounts.
const Namespace = "open-cluster-management-hub"

// Setup is the YAML that every hub starts with.
//
//go:embed setup.yaml
var Setup string

// SharedRoles is the YAML of the roles that all clusters share.
//
//go:embed roles.yaml
var SharedRoles string

// recheck is how soon something that no watch reports is looked at again.
const recheck = 250 * time.Millisecond

// Start runs the signer, the administrator and the add-on manager until stop is called.
// With controller, it also does the work of the stock hub controller.
func Start(c client.WithWatch, signer *Signer, controller bool) (stop func()) {
	// Specs stop the API server on purpose, so watch errors are no news.
	ctx, cancel := context.WithCancel(klog.NewContext(context.Background(), logr.Discard()))
	var running sync.WaitGroup
	csrs := loop.Source{Item: &certificatesv1.CertificateSigningRequest{}, List: &certificatesv1.CertificateSigningRequestList{}}
	running.Go(func() { loop.Run(ctx, c, signer.reconcile, csrs) })
	running.Go(func() { loop.Run(ctx, c, approver{c, controller}.reconcile, csrs) })
	if controller {
		clusters := loop.Source{Item: &clusterv1.ManagedCluster{}, List: &clusterv1.ManagedClusterList{}}
		itsCluster := func(object client.Object) client.ObjectKey { return client.ObjectKey{Name: object.GetNamespace()} }
		leases := loop.Source{Item: &coordinationv1.Lease{}, List: &coordinationv1.LeaseList{}, Key: itsCluster}
		addons := loop.Source{Item: &addonv1beta1.ManagedClusterAddOn{}, List: &addonv1beta1.ManagedClusterAddOnList{}, Key: itsCluster}
		running.Go(func() { loop.Run(ctx, c, addonHealth{c}.reconcile, clusters, addons) })
		running.Go(func() { loop.Run(ctx, c, membership{c}.reconcile, clusters) })
		running.Go(func() { loop.Run(ctx, c, heartbeats{c}.reconcile, clusters, leases) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
