// Package policy decides which hub to serve, when to bootstrap and when to move on. It is pure:
// the supervisor gathers Facts, and acts on the Plan.
package policy

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/remote"
)

// Facts is what the supervisor can read at one moment.
type Facts struct {
	Now time.Time
	// Jitter is from [0, 1), and differs between clusters.
	Jitter   float64
	Identity auth.Identity
	// Login is the IAM role that the credential is to be, or zero.
	Login eks.Login
	// Sources are the bootstrap kubeconfigs, in order. With more than one there is failover.
	Sources []source.Snapshot
	// Timeout is how long one of several hubs may be unreachable.
	Timeout time.Duration
	// Secret is the credential in the hub secret, or nil.
	Secret *auth.Credential

	// The rest is the news of what the last Plan runs. Each is zero if it does not run.
	Session   Session
	Bootstrap Bootstrap
	// SettingsFailure is why the SettingsCheck has not passed.
	SettingsFailure *remote.Failure
	// FailingWatches names the watches that keep failing, and why.
	FailingWatches string
}

// Session is what the hub of the stored credential last said.
type Session struct {
	Acceptance Acceptance
	// AcceptanceError is why the hub's controller could not carry out an acceptance.
	AcceptanceError string
	// WatchFailure is why the ManagedCluster cannot be followed.
	WatchFailure          *remote.Failure
	HeartbeatFailure      *remote.Failure
	HeartbeatFailingSince time.Time
	// UID is the ManagedCluster's, and DeletedUID that of the last that this session saw deleted.
	UID, DeletedUID string
	// ClockOffset is the local clock minus the hub's.
	ClockOffset time.Duration
	// Renewal is the request for the next credential, if there is one.
	Renewal *auth.Request
}

// Bootstrap is how a bootstrap fares.
type Bootstrap struct {
	// Source is the name of the bootstrap secret, and Digest its digest.
	Source, Digest string
	// Request, once it is set, shows that the hub has taken the bootstrap credential.
	Request *auth.Request
	// Issued is true once the hub has issued a credential, which is stored when it accepts the cluster.
	Issued bool
	// Acceptance is that of the ManagedCluster, as the bootstrap credential found it.
	Acceptance   Acceptance
	Failure      *remote.Failure
	FailingSince time.Time
	Recovery     Recovery
}

// Recovery is a Probe that has passed, if Source is set.
type Recovery struct {
	Source, Digest string
	// ByBootstrap means that only the bootstrap credential was found to work.
	ByBootstrap bool
}

func (b Bootstrap) uses(bootstrap *source.Snapshot) bool {
	return bootstrap != nil && b.Source == bootstrap.Name && b.Digest == bootstrap.Digest
}

func (b Bootstrap) refused() bool { return b.Request != nil && b.Request.Refused }

// waiting reports whether the bootstrap needs nothing but a decision on the hub.
func (b Bootstrap) waiting() bool {
	return b.Failure == nil && !b.refused() && (b.Request != nil || b.Acceptance == Pending)
}

// Acceptance is what a hub makes of the cluster.
type Acceptance int

// The values. Unknown is that of a hub that has not answered.
const (
	Unknown Acceptance = iota
	// Missing is a ManagedCluster that does not exist, or that the agent may not read.
	Missing
	Pending
	Accepted
	Denied
	Deleting
)

// AcceptanceOf reads a ManagedCluster, which may be nil.
func AcceptanceOf(cluster *clusterv1.ManagedCluster) Acceptance {
	if cluster == nil {
		return Missing
	}
	conditions := cluster.Status.Conditions
	switch {
	case cluster.DeletionTimestamp != nil:
		return Deleting
	case cluster.Spec.HubAcceptsClient && meta.IsStatusConditionTrue(conditions, clusterv1.ManagedClusterConditionHubAccepted):
		return Accepted
	// The hub adds the condition at the first acceptance, and may leave it True long after a denial.
	case !cluster.Spec.HubAcceptsClient && meta.FindStatusCondition(conditions, clusterv1.ManagedClusterConditionHubAccepted) != nil:
		return Denied
	}
	return Pending
}

func (f *Facts) several() bool { return len(f.Sources) > 1 }

// find returns the first usable bootstrap kubeconfig that matches.
func (f *Facts) find(match func(*source.Snapshot) bool) *source.Snapshot {
	for i := range f.Sources {
		if b := &f.Sources[i]; b.Kubeconfig != nil && match(b) {
			return b
		}
	}
	return nil
}

func (f *Facts) lasted(since time.Time, d time.Duration) bool { return f.Now.Sub(since) >= d }

// within also looks ahead, since a time far in the future comes from a clock that was wrong.
func (f *Facts) within(t time.Time, d time.Duration) bool { return f.lasted(t, -d) && !f.lasted(t, d) }
