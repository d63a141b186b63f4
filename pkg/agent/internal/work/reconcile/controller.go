// Package reconcile takes a work from the watch to the write. It observes, asks package plan what to
// do, carries that out and reports. It decides nothing about an object itself.
//
// Read it from the top: the Controller queues a work; its workReconciler picks the step; deliver,
// finalizeWork or evict takes it; and objectReconciler and objectRemover each handle one object.
// The reconciles of one work never overlap, so its status and its inventory each have one writer.
package reconcile

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/work/eviction"
	"example.com/klusterlet/pkg/agent/internal/work/queue"
	"example.com/klusterlet/pkg/agent/internal/work/store"
	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// Controller reconciles the works of one hub, and evicts those of all others. A work's key is the
// name of its AppliedManifestWork.
type Controller struct {
	env   *environment
	queue *queue.Queue

	mu          sync.Mutex
	reconcilers map[string]*workReconciler
	// unsorted holds the specs of the works that came without a status, until it is known which are applied. It is nil from then on.
	unsorted map[string]object.Hash
}

// NewController returns a Controller whose Works are empty.
func NewController(options Options, cluster *Cluster, agent plan.Agent) *Controller {
	c := &Controller{reconcilers: map[string]*workReconciler{}, unsorted: map[string]object.Hash{}}
	c.queue = queue.New(options.Workers, c.throttled)
	c.env = &environment{
		options: options, cluster: cluster, agent: agent, wake: c.wake,
		works:     store.New(store.Listener{Changed: c.workChanged, Current: c.reconnected, Applied: c.anyApplied}),
		evictions: &eviction.Clock{Grace: options.EvictionGrace, Ask: c.evictionHeld, Wake: c.wake, Publish: c.publishEvictions},
	}
	return c
}

func (c *Controller) anyApplied() bool {
	select {
	case <-c.env.cluster.AppliedWorks.Synced():
		return slices.ContainsFunc(c.env.cluster.AppliedWorks.Names(), func(key string) bool { return c.env.agent.WorkName(key) != "" })
	default:
		return true
	}
}

// Works is the store to fill.
func (c *Controller) Works() *store.Store { return c.env.works }

// Run reconciles until ctx is done, and returns once it has stopped writing. It starts when both
// the AppliedManifestWorks and the works are known, the latter from the hub or from their copies.
func (c *Controller) Run(ctx context.Context) {
	klog.FromContext(ctx).Info("Serving works", "cluster", c.env.agent.ClusterName, "hubHash", c.env.agent.HubHash)
	exposeCounters(c.env.options)
	defer task.Start(ctx, outages{c.env}.run)()
	task.Wait(ctx, task.Forever, c.env.works.Readied())
	task.Wait(ctx, task.Forever, c.env.cluster.AppliedWorks.Synced())
	if ctx.Err() != nil {
		return
	}
	c.sortByInventory()
	c.survey()
	c.env.cluster.AppliedWorks.Notify(c.appliedWorkChanged)
	defer c.env.cluster.AppliedWorks.Notify(func(string, bool) {})
	stopClock := task.Start(ctx, c.env.evictions.Run)
	c.queue.Run(ctx, c.reconcile)
	stopClock()
	pendingEvictions.Set(0)

	c.mu.Lock()
	reconcilers := c.reconcilers
	c.reconcilers = map[string]*workReconciler{}
	c.mu.Unlock()
	for _, w := range reconcilers {
		w.close()
	}
}

// survey follows all that was delivered before. Checking it work by work takes minutes at the rate
// limit, and a deleted object must not wait for its turn.
func (c *Controller) survey() {
	delivered := map[*tracker.Subscriber][]object.Ref{}
	for _, key := range c.env.cluster.AppliedWorks.Names() {
		name := c.env.agent.WorkName(key)
		if c.env.works.Version(name) == "" {
			continue
		}
		subscriber := c.reconcilerFor(key).subscriber
		for id, entry := range (otherWorks{env: c.env}).appliedWork(name).Inventory.Entries {
			if entry.UID != "" {
				delivered[subscriber] = append(delivered[subscriber], entry.Ref(id))
			}
		}
	}
	c.env.cluster.Tracker.Survey(delivered)
}

func (c *Controller) reconcile(ctx context.Context, key string) {
	w := c.reconcilerFor(key)
	w.pending.begun.Store(true)
	gone := w.reconcile(ctx)
	if gone {
		w.close()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.reconcilers, key)
		return
	}
	for lane, at := range w.nextReconciles() {
		if !at.IsZero() {
			c.queue.AddAt(key, queue.Lane(lane), at)
		}
	}
}

func (c *Controller) reconcilerFor(key string) *workReconciler {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reconcilers[key] == nil {
		pending := &pendingEvents{}
		subscriber := c.env.cluster.Tracker.Subscribe(func(followed object.Ref, e tracker.Event) {
			// The first reconcile reads every object, and only one that is gone brings it forward.
			if !pending.begun.Load() && !e.Gone() {
				return
			}
			c.queue.AddAt(key, queue.Change, pending.add(keyFor(followed, e), e, time.Now()))
		})
		c.reconcilers[key] = &workReconciler{env: c.env, key: key, pending: pending, subscriber: subscriber, memory: newMemory()}
	}
	return c.reconcilers[key]
}

func (c *Controller) workChanged(name string, work *workv1.ManifestWork, change store.Change) {
	lane := queue.Edit
	switch {
	case change == store.Touched:
		lane = queue.Change
	case change == store.Added && (alreadyReported(work) || c.sortLater(work)):
		// What an earlier agent has applied only needs checking, and must not delay what is new.
		lane = queue.Background
	}
	c.queue.Add(c.env.agent.AppliedName(name), lane)
	if change != store.Touched || work == nil {
		c.wakeAwaiting()
	}
}

// sortLater takes a work whose status cannot say whether it is new, if it comes before the start.
func (c *Controller) sortLater(work *workv1.ManifestWork) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unsorted == nil || work.DeletionTimestamp != nil || !metav1.HasAnnotation(work.ObjectMeta, hub.StatusUnknown) {
		return false
	}
	c.unsorted[work.Name] = store.SpecHash(work)
	return true
}

// sortByInventory brings forward those of such works that are new or edited.
func (c *Controller) sortByInventory() {
	c.mu.Lock()
	unsorted := c.unsorted
	c.unsorted = nil
	c.mu.Unlock()
	for name, spec := range unsorted {
		if (otherWorks{env: c.env}).appliedWork(name).Inventory.Spec != c.env.mark(spec) {
			c.queue.Add(c.env.agent.AppliedName(name), queue.Edit)
		}
	}
}

// wakeAwaiting reconciles the works whose removals depend on what other works want. It lets a burst
// of changes pass first.
func (c *Controller) wakeAwaiting() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, w := range c.reconcilers {
		if w.pending.awaitsWorks.Load() {
			w.pending.woken.Store(true)
			c.queue.AddAt(key, queue.Background, time.Now().Add(spacing))
		}
	}
}

func alreadyReported(work *workv1.ManifestWork) bool {
	applied := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied)
	return work.DeletionTimestamp == nil && applied != nil && applied.ObservedGeneration == work.Generation
}

func (c *Controller) appliedWorkChanged(key string, deleting bool) {
	lane := queue.Background
	if deleting {
		lane = queue.Change
	}
	c.queue.Add(key, lane)
}

func (c *Controller) wake(key string) {
	c.reconcilerFor(key).pending.woken.Store(true)
	c.queue.Add(key, queue.Background)
}

// reconnected resumes whatever waited for the hub.
func (c *Controller) reconnected() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, w := range c.reconcilers {
		w.pending.reconnected.Store(true)
		c.queue.Add(key, queue.Background)
	}
}

func (c *Controller) throttled() int {
	waiting := c.env.cluster.Throttled()
	if source, err := c.env.works.Source(); err == nil {
		waiting += source.Throttled()
	}
	return waiting
}

func (c *Controller) evictionHeld(ctx context.Context) (bool, error) {
	source, err := c.env.works.Source()
	if err != nil {
		return false, err
	}
	return source.EvictionHeld(ctx)
}

func (c *Controller) publishEvictions(evictions *agentstate.Work) {
	pendingEvictions.Set(float64(evictions.PendingEvictions))
	c.env.cluster.State.Update(func(state *agentstate.Work) {
		state.PendingEvictions, state.Evictions, state.EvictionHeld = evictions.PendingEvictions, evictions.Evictions, evictions.EvictionHeld
	})
}
