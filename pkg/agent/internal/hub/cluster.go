package hub

import (
	"context"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/watch"
)

// Dialer reaches hubs over one kind of transport.
type Dialer interface {
	// Dial returns a Connection for the named cluster. It sends nothing before the first call.
	Dial(k *remote.Kubeconfig, clusterName string) (Connection, error)
	// CheckAgent returns why k cannot read the named ManagedCluster, or nil. It leaves no connection open.
	CheckAgent(ctx context.Context, k *remote.Kubeconfig, clusterName string) *remote.Failure
	// CheckBootstrap is CheckAgent for what a bootstrap must be allowed.
	CheckBootstrap(ctx context.Context, k *remote.Kubeconfig, clusterName string) *remote.Failure
}

// Connection is a Cluster as its owner holds it.
type Connection interface {
	Cluster
	// Works returns a new WorkSource, which lasts no longer than the Connection.
	Works() (WorkSource, error)
	// Use goes on with another credential or other settings for the same server. Views carry on.
	Use(k *remote.Kubeconfig) error
	// Reconnect drops the network connections, for when one may have died without notice.
	Reconnect()
	Close()
}

// Cluster is one managed cluster's part of a hub. Whatever the transport, an error that is the hub's
// own answer is an *apierrors.StatusError. A write returns no object: its result arrives by the View,
// and it conflicts if the object that it was given is out of date.
type Cluster interface {
	// Lookup reads the ManagedCluster without a View, which a bootstrap credential may not have.
	Lookup(ctx context.Context) (*clusterv1.ManagedCluster, error)
	// Ensure creates the ManagedCluster unless it exists, and returns what the hub has.
	Ensure(ctx context.Context, wanted *clusterv1.ManagedCluster) (cluster *clusterv1.ManagedCluster, created bool, err error)
	// WatchCluster calls deleted only for a deletion that the hub reports, never for one that is inferred.
	WatchCluster(changed func(), deleted func(types.UID)) View[*clusterv1.ManagedCluster]
	UpdateCluster(ctx context.Context, cluster *clusterv1.ManagedCluster) error
	// UpdateClusterStatus sends nothing if the cluster has that status, and reports whether it wrote.
	UpdateClusterStatus(ctx context.Context, cluster *clusterv1.ManagedCluster, status *clusterv1.ManagedClusterStatus) (bool, error)
	// Heartbeat renews the cluster's lease. Calls must not overlap.
	Heartbeat(ctx context.Context) error
	// Events takes events in the cluster's namespace until ctx is done.
	Events(ctx context.Context) record.EventSink

	WatchAddOns(changed func()) View[*addonv1beta1.ManagedClusterAddOn]
	// UpdateAddOnStatus is UpdateClusterStatus for an add-on.
	UpdateAddOnStatus(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, status *addonv1beta1.ManagedClusterAddOnStatus) (bool, error)
	// RequestToken returns a token of a ServiceAccount in the cluster's namespace.
	RequestToken(ctx context.Context, account string, expirationSeconds int64) (string, error)

	CreateCSR(ctx context.Context, request *certificatesv1.CertificateSigningRequest) error
	WatchCSR(name string, changed func()) View[*certificatesv1.CertificateSigningRequest]

	// Now is the time on the hub, whose clock is the one that judges certificates and leases.
	Now() time.Time
	// ClockOffset is this machine's clock minus the hub's, or 0 if they agree well enough.
	ClockOffset() time.Duration
	// Classify explains the error of a call or a View. It returns nil for nil.
	Classify(err error) *remote.Failure
}

// AwaitAcceptance is the watch.Options.Refused of a ManagedCluster. A hub that accepts by itself does so
// within moments, a person within the hour, and a cluster that has been refused for longer may be so for good.
func AwaitAcceptance(age time.Duration) time.Duration {
	return max(50*time.Millisecond, min(age/2, 10*time.Second), min(age/360, 2*time.Minute))
}

// AcceptanceError returns why the hub failed to carry out an acceptance, or "".
func AcceptanceError(cluster *clusterv1.ManagedCluster) string {
	if c := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted); c != nil && c.Reason == "Error" {
		return c.Message
	}
	return ""
}

// View is what a hub last said of some objects. Its methods are those of watch.Cache.
type View[V any] interface {
	Run(ctx context.Context)
	Refresh()
	Status() watch.Status
	Get(namespace, name string) (value V, found bool)
	All(yield func(watch.Key, V) bool)
}
