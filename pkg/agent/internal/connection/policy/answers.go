package policy

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/watch"
)

// What single answers of a hub mean. The goroutines that get them ask here, between two decisions.

// WatchedAcceptance reads a watch of the ManagedCluster. A hub takes away the right to watch it along
// with the object, so a refusal counts as its absence.
func WatchedAcceptance(view watch.Status, cluster *clusterv1.ManagedCluster) Acceptance {
	switch {
	case apierrors.IsForbidden(view.Err):
		return Missing
	case view.Synced:
		return AcceptanceOf(cluster)
	}
	return Unknown
}

// AfterHeartbeat says whether to open a new connection, and whether to list the ManagedCluster again.
// A watch outlives the credential and the permissions that opened it, so a failed heartbeat is often
// the first sign that they are gone.
func AfterHeartbeat(err error, lastFailed bool, view watch.Status) (reconnect, relist bool) {
	var answer *apierrors.StatusError
	answered := errors.As(err, &answer)
	// Reading again is worth it if the view has yet to learn what the heartbeat knows.
	unaware := (view.Err == nil) != (err == nil)
	// A hub that reads and cannot write leaves the view unaware for as long as that lasts.
	repeated := answered && lastFailed && !apierrors.IsUnauthorized(err) && !apierrors.IsForbidden(err)
	return err != nil && !answered, unaware && !repeated && !apierrors.IsNotFound(err) && !apierrors.IsTooManyRequests(err)
}

// BootstrapMayMend reports whether a new credential could change a hub's answer to a lookup.
func BootstrapMayMend(err error) bool {
	return apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) || apierrors.IsNotFound(err)
}

// Enrolled reports whether a bootstrap may go on to ask for a credential, now that the ManagedCluster
// exists. One for a missing cluster goes no further until it has had to create it.
func (p Plan) Enrolled(created bool) bool { return created || p.Reason != ClusterMissing }
