package reconcile

import (
	"io"
	"time"

	"k8s.io/client-go/tools/record"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/agent/internal/work/appliedwork"
	"example.com/klusterlet/pkg/agent/internal/work/kinds"
	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/agent/internal/work/workstate"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
	"example.com/klusterlet/pkg/internal/work/rules"
)

// Options are the same for all works, and never change.
type Options struct {
	Workers int
	// Repair holds unless a work's annotation says otherwise.
	Repair                            plan.RepairPolicy
	StatusSyncInterval, EvictionGrace time.Duration
	// OfflineAfter is how long the hub may say nothing before the agent goes by its copies.
	OfflineAfter time.Duration
	Feedback     rules.FeedbackOptions
	CacheReviews bool
	// CheckExpectedOwner is the gate ManifestWorkExpectedOwner.
	CheckExpectedOwner bool
	// ApplyLog receives the apply logs, unless it is nil. It must be safe for concurrent use.
	ApplyLog io.Writer
	// GetHubClusterName returns the hub_cluster_name of the apply logs.
	GetHubClusterName func() string
	// CountApplies enables the counters of the gate ManifestWorkApplyMetrics.
	CountApplies bool
}

// reportInterval is the least time between two reports. Feedback that is watched does not wait for it.
func (o Options) reportInterval(watched bool) time.Duration {
	if watched {
		return 0
	}
	return o.StatusSyncInterval
}

// Cluster is the way to the managed cluster. It is the same for every hub, and safe for concurrent use.
type Cluster struct {
	Objects, Reviews *jsonclient.Client
	AppliedWorks     *appliedwork.Client
	// CopyNamespace holds the works' stored copies.
	CopyNamespace string
	Kinds         *kinds.Mapper
	Tracker       *tracker.Tracker
	Events        record.EventRecorder
	State         *workstate.Keeper
	// Throttled returns how many requests to the cluster are waiting for a rate limit.
	Throttled func() int

	// locks keeps two works from writing one object at once.
	locks task.Locks[object.ID]
}
