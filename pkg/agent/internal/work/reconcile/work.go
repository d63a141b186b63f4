package reconcile

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/work/queue"
	"example.com/klusterlet/pkg/agent/internal/work/store"
	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// workReconciler is one work from one reconcile to the next. It keeps no manifest and no object, and
// nothing that is needed after a restart.
type workReconciler struct {
	env        *environment
	key        string
	pending    *pendingEvents
	subscriber *tracker.Subscriber

	memory *memory
	// last is what the last reconcile ended with.
	last  outcome
	retry plan.Retry
	gauge gauge
}

// reconcile does what the work needs, if anything, and reports whether nothing is left of it.
func (w *workReconciler) reconcile(ctx context.Context) (gone bool) {
	s := &scope{env: w.env, key: w.key, pending: w.pending, memory: w.memory, watches: newWatches(w.subscriber), gauge: &w.gauge, retries: w.retry.Failures}
	ctx = klog.NewContext(ctx, klog.FromContext(ctx).WithValues("work", s.name()))
	skipped := false
	err := task.Recover(ctx, func() error {
		skipped = !w.takeChanges(ctx, time.Now())
		if skipped {
			return nil
		}
		w.pending.awaitsWorks.Store(false)
		w.memory.screen = nil
		return takeStep(ctx, s)
	})
	if skipped || ctx.Err() != nil {
		return false
	}

	backoff := task.Backoff{First: plan.FirstRetry / 2, Max: plan.LongestRetry}
	if errors.Is(err, task.ErrPanic) {
		// The same work will most likely panic again, and each time logs a stack.
		backoff.Max = w.env.options.Repair.Delay
		err = errors.Join(err, task.Recover(ctx, func() error { return reportPanic(ctx, s, err) }))
	}
	w.last = s.outcome()
	if err != nil {
		w.retry.Fail(backoff, time.Now(), rand.Float64())
		if !errors.Is(err, object.ErrOutdated) && !errors.Is(err, store.ErrOffline) {
			w.env.repeats.Error(ctx, w.key, err, "Cannot finish with a work; retrying")
		}
		return false
	}
	w.retry = plan.Retry{}
	w.env.repeats.Clear(w.key)
	s.watches.dropUnused(w.memory.follows)
	return s.work == nil && s.appliedWork.Object == nil
}

// takeChanges hands the pending events to their objects, and reports whether anything calls for a
// reconcile. The echo of our own writes does not.
func (w *workReconciler) takeChanges(ctx context.Context, now time.Time) bool {
	woken, reconnected := w.pending.woken.Swap(false), w.pending.reconnected.Swap(false)
	workVersion, appliedVersion := w.env.works.Version(w.env.agent.WorkName(w.key)), w.env.cluster.AppliedWorks.Version(w.key)
	changed := workVersion != w.last.workVersion || appliedVersion != w.last.appliedVersion
	gone := workVersion == "" && appliedVersion == ""
	retrying := !w.retry.At.IsZero() && (reconnected || task.Due(w.retry.At, now))
	due := woken || changed || gone || retrying || task.Due(w.last.deadline, now) || task.Due(w.memory.nextReview, now)

	objects, relevant := w.memory.handleEvents(w.pending.takeEvents(due, now), now)
	for i := 0; i < len(objects) && !due && !relevant; i++ {
		at := w.memory.screen.dueAt(ctx, objects[i], &w.memory.status.pace, now)
		w.last.deadline, relevant = task.Earliest(w.last.deadline, at), task.Due(at, now)
	}
	if screen := w.memory.screen; screen != nil && task.Due(screen.until, now) {
		w.memory.screen = nil
	}
	if relevant || len(objects) > 0 {
		w.pending.startQuiet(now)
	}
	return due || relevant
}

// takeStep reads the work and its AppliedManifestWork, and does what the planner says.
func takeStep(ctx context.Context, s *scope) error {
	if err := s.load(); err != nil {
		return err
	}
	step := plan.ForWork(s.workInput())
	s.gauge.follow(s.work)
	if s.work != nil || step == plan.Ignore || step == plan.Supersede {
		s.env.evictions.Cancel(s.key)
	}
	switch step {
	case plan.AwaitHub:
		return store.ErrOffline
	case plan.Deliver:
		return deliver(ctx, s)
	case plan.Redeliver:
		if _, err := finalizeAppliedWork(ctx, s, pruning{work: s.work}); err != nil || s.appliedWork.Object != nil {
			return err
		}
		if err := s.loadAppliedWork(); err != nil {
			return err
		}
		return deliver(ctx, s)
	case plan.FinalizeWork:
		return finalizeWork(ctx, s)
	case plan.Supersede:
		return supersede(ctx, s)
	case plan.FinalizeAppliedWork, plan.Evict, plan.Spare:
		return evict(ctx, s, step)
	}
	return nil
}

// nextReconciles returns, for each lane, when to reconcile even without a change. Zero means never.
func (w *workReconciler) nextReconciles() (next [queue.Lanes]time.Time) {
	next[queue.Change] = task.Earliest(w.last.deadline, w.pending.takeableAt())
	// One change of roles brings on reviews in every work.
	next[queue.Background] = w.memory.nextReview
	if w.retry.Failures <= quickRetries {
		next[queue.Edit] = w.retry.At
	} else {
		next[queue.Background] = task.Earliest(w.memory.nextReview, w.retry.At)
	}
	if screen := w.memory.screen; screen != nil {
		next[queue.Background] = task.Earliest(next[queue.Background], screen.until)
	}
	return next
}

func (w *workReconciler) close() {
	w.gauge.set("")
	w.subscriber.Retain(func(object.Ref) bool { return false })
}
