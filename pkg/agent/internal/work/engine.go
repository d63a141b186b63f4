// Package work is the work agent: it applies a hub's ManifestWorks to the managed cluster, keeps
// them applied, and reports their state. This package only wires the parts; start reading at reconcile.
package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/component-base/featuregate"
	"k8s.io/klog/v2"
	"open-cluster-management.io/api/feature"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/agent/internal/work/appliedwork"
	"example.com/klusterlet/pkg/agent/internal/work/kinds"
	"example.com/klusterlet/pkg/agent/internal/work/reconcile"
	"example.com/klusterlet/pkg/agent/internal/work/store"
	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/agent/internal/work/workcopy"
	"example.com/klusterlet/pkg/agent/internal/work/workstate"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/events"
	agentgates "example.com/klusterlet/pkg/internal/gates"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
	"example.com/klusterlet/pkg/internal/work/rules"
)

// Config says where an Engine runs.
type Config struct {
	// AgentID defaults to the hash of the current hub.
	AgentID string
	// Managed and Management are fenced, and carry QPS and burst.
	Managed, Management *rest.Config
	// Namespace is the pod's, on Management. Events and the agent's state go there.
	Namespace string
	// ManagedNamespace is the agent's on Managed, if that is another. The works' copies go there.
	ManagedNamespace string
	// Holder is process.Term.Holder, which the agent's state names as its writer.
	Holder string
	// Pod is the name of the agent's pod, if it runs in one.
	Pod string
	// UnsupportedFlags is stored as agentstate.Work.UnsupportedFlags.
	UnsupportedFlags string
	// Gates knows those of gates.Work.
	Gates featuregate.FeatureGate
}

// Engine runs for the leader's whole term, and is told which hub is current.
type Engine struct {
	options *Options
	config  Config
	// As in the reference implementation, objects, AppliedManifestWorks and reviews each have a rate limit.
	// The copies share that of the reviews, which is seldom used.
	objects, appliedWorks, reviews *jsonclient.Client
	management                     *typed.Client
	pods                           *jsonclient.Client

	current atomic.Pointer[hub.Current]
	changed task.Signal
}

// NewEngine returns an Engine that has no hub.
func NewEngine(options *Options, config Config) (*Engine, error) {
	objects, errObjects := jsonclient.New(config.Managed)
	appliedWorks, errAppliedWorks := jsonclient.New(config.Managed)
	reviews, errReviews := jsonclient.New(config.Managed)
	management, errManagement := typed.NewForConfig(config.Management)
	pods, errPods := jsonclient.New(config.Management)
	if err := errors.Join(errObjects, errAppliedWorks, errReviews, errManagement, errPods); err != nil {
		return nil, fmt.Errorf("making the work agent's clients: %w", err)
	}
	return &Engine{options: options, config: config, objects: objects, appliedWorks: appliedWorks, reviews: reviews, management: management, pods: pods}, nil
}

// SetHub says whose works to serve, and does not block. While current is nil, the last hub's works
// are kept in repair, after a restart from their stored copies, but nothing is pruned, evicted or reported.
func (e *Engine) SetHub(current *hub.Current) {
	e.current.Store(current)
	e.changed.Fire()
}

// Run serves works until ctx is done, and returns once it has stopped writing.
func (e *Engine) Run(ctx context.Context) {
	state := &workstate.Keeper{ConfigMaps: e.management.ConfigMaps(e.config.Namespace), Holder: e.config.Holder}
	state.Update(func(s *agentstate.Work) { s.UnsupportedFlags = e.config.UnsupportedFlags })
	ctx = watch.WithFailures(ctx, func(failing string) { state.Update(func(s *agentstate.Work) { s.FailingWatches = failing }) })
	cluster := e.newCluster(ctx, state)
	defer cluster.Tracker.Wait()
	defer task.Start(ctx, cluster.AppliedWorks.Run)()
	if !e.takeOver(ctx, cluster) {
		return
	}
	defer task.Start(ctx, cluster.State.Run)()

	// A controller lasts until another hub takes its place, however many sources come and go.
	var controller task.Slot[plan.Agent]
	var source task.Slot[*hub.Current]
	var works *store.Store
	defer controller.Stop()
	defer source.Stop()
	for {
		changed, current := e.changed.Next(), e.current.Load()
		if !source.Holds(current) {
			source.Stop()
		}
		if agent, known := e.agentFor(current, cluster.State.Get().Served); known && !controller.Holds(agent) {
			controller.Stop()
			cluster.State.Update(func(state *agentstate.Work) { state.Served = new(agentstate.Served(agent)) })
			next := reconcile.NewController(e.reconcileOptions(), cluster, agent)
			controller.Ensure(ctx, agent, next.Run)
			works = next.Works()
		}
		if current != nil {
			source.Ensure(ctx, current, func(ctx context.Context) { works.Follow(ctx, current.Works) })
		}
		if !task.Wait(ctx, task.Forever, changed) {
			return
		}
	}
}

// agentFor returns who the agent is to the current hub, or else was to the last.
func (e *Engine) agentFor(current *hub.Current, last *agentstate.Served) (agent plan.Agent, known bool) {
	switch {
	case current != nil:
		return plan.NewAgent(e.config.AgentID, current.Address, current.ClusterName), true
	case last != nil:
		return plan.Agent(*last), last.ID == cmp.Or(e.config.AgentID, last.HubHash)
	}
	return plan.Agent{}, false
}

// takeOver picks up the last leader's state and copies. It is false if ctx ended first.
func (e *Engine) takeOver(ctx context.Context, cluster *reconcile.Cluster) bool {
	logger := klog.FromContext(ctx)
	var repeats logging.Repeats
	var pod *workstate.Pod
	read := task.Retry(ctx, task.Backoff{First: plan.FirstRetry, Max: plan.LongestRetry}, func(ctx context.Context) (err error) {
		if err := cluster.State.Load(ctx); err != nil && object.Transient(err) {
			return err
		}
		if e.config.Pod != "" {
			pod, err = workstate.ReadPod(ctx, e.pods, e.config.Namespace, e.config.Pod)
		}
		return err
	}, func(err error) { repeats.Error(ctx, "", err, "Cannot take over the work agent's state; retrying") })

	if last := cluster.State.Get(); last.Served != nil && last.CopyNamespace != "" && last.CopyNamespace != cluster.CopyNamespace {
		copies := workcopy.Client{Client: e.reviews, Namespace: cluster.CopyNamespace, AgentID: last.Served.ID}
		// The hub is not served meanwhile, so the tries are few.
		backoff := wait.Backoff{Duration: time.Second, Factor: 2, Steps: 4}
		passing := func(err error) bool { return ctx.Err() == nil && object.Transient(err) }
		if err := retry.OnError(backoff, passing, func() error { return copies.MoveFrom(ctx, last.CopyNamespace) }); err != nil {
			logger.Error(err, "Cannot move all stored copies; the rest are made anew from the hub", "from", last.CopyNamespace)
		}
	}
	cluster.State.Update(func(state *agentstate.Work) {
		state.Contact, state.CopyNamespace = agentstate.ContactNone, cluster.CopyNamespace
		if _, known := e.agentFor(nil, state.Served); !known {
			state.Offline = nil
		}
		if pod != nil && workstate.NoteLeader(state, *pod, time.Now()) {
			logger.Info("Another agent may have run since the works' copies were stored, so they count only once the hub has confirmed them")
		}
	})
	return read && ctx.Err() == nil
}

func (e *Engine) newCluster(ctx context.Context, state *workstate.Keeper) *reconcile.Cluster {
	return &reconcile.Cluster{
		Objects: e.objects, Reviews: e.reviews, AppliedWorks: appliedwork.NewClient(e.appliedWorks), Kinds: kinds.NewMapper(e.objects),
		CopyNamespace: cmp.Or(e.config.ManagedNamespace, e.config.Namespace),
		Tracker:       tracker.New(ctx, e.objects, max(e.options.PollInterval, e.options.StatusSyncInterval)),
		Events:        events.NewRecorder(ctx, events.NewSink(ctx, e.management, e.config.Namespace), "work-agent"),
		Throttled:     func() int { return e.objects.Throttled() + e.appliedWorks.Throttled() + e.reviews.Throttled() },
		State:         state,
	}
}

func (e *Engine) reconcileOptions() reconcile.Options {
	o, gates := e.options.forReconcile(), e.config.Gates
	o.Feedback.Raw, o.CacheReviews = gates.Enabled(feature.RawFeedbackJsonString), gates.Enabled(feature.ExecutorValidatingCaches)
	o.CountApplies, o.CheckExpectedOwner = gates.Enabled(feature.ManifestWorkApplyMetrics), gates.Enabled(agentgates.ManifestWorkExpectedOwner)
	if gates.Enabled(feature.ManifestWorkApplyLogs) {
		o.ApplyLog, o.GetHubClusterName = e.options.ApplyLog, e.getHubClusterName
	}
	return o
}

// getHubClusterName returns --hub-cluster-name, or else the current hub's KubeconfigClusterName.
func (e *Engine) getHubClusterName() string {
	if current := e.current.Load(); current != nil && e.options.HubClusterName == "" {
		return current.KubeconfigClusterName
	}
	return e.options.HubClusterName
}

func (o *Options) forReconcile() reconcile.Options {
	return reconcile.Options{
		Workers: o.Workers, StatusSyncInterval: o.StatusSyncInterval, EvictionGrace: o.EvictionGracePeriod, OfflineAfter: o.OfflineAfter,
		Repair: plan.RepairPolicy{Delay: o.RepairDelay}.In(o.DriftRepair), Feedback: rules.FeedbackOptions{MaxLength: o.MaxJSONRawLength},
	}
}
