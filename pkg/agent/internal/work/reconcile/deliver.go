package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/eviction"
	"example.com/klusterlet/pkg/agent/internal/work/status"
	"example.com/klusterlet/pkg/agent/internal/work/store"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// deliver applies a work, prunes what it no longer names, and reports.
func deliver(ctx context.Context, s *scope) error {
	began := time.Now()
	run, err := begin(ctx, s)
	if err != nil {
		return err
	}

	err = run.apply(ctx)
	// What was learnt of the objects is in the status alone, so that is kept whatever happens next.
	s.memory.status.unsent = run.finish()
	if err != nil {
		return errors.Join(err, s.copySaver(run.manifests)(ctx))
	}
	s.memory.appliedSpec = s.specHash
	s.env.works.MarkAttempted(s.name(), s.specHash, run.retrying)
	s.gauge.set(stateOf(s.memory.status.unsent, run))
	if run.edited {
		applyDuration.Observe(time.Since(began).Seconds())
	}

	errPrune := pruneDropped(ctx, s, run)
	err = errors.Join(errPrune, updateClaimSupport(ctx, s), saveAndReport(ctx, s, run))
	s.reconcileAt(s.memory.copy.retryAt)
	s.memory.screen = newScreen(run, time.Now())
	s.wakePredecessors()
	return err
}

// errReplaced ends a reconcile whose work has been edited or deleted meanwhile. The next is queued.
var errReplaced = fmt.Errorf("the work has been edited or deleted: %w", object.ErrOutdated)

func (s *scope) replaced() bool { return !s.env.works.Wants(s.name(), s.specHash) }

// pruneDropped prunes what the work no longer names, and puts any obstacle into the status.
func pruneDropped(ctx context.Context, s *scope, run *applyRun) error {
	left, err := pruning{work: s.work}.prune(ctx, s, plan.Dropped(s.appliedWork.Inventory, run.manifests, run.workComplete))
	if !errors.Is(err, store.ErrOffline) && !errors.Is(err, errReplaced) {
		next := s.memory.status.unsent
		next.Conditions = status.Pruned(next.Conditions, s.work.Generation, left.reason, left.obstacle)
	}
	return err
}

// saveAndReport stores the copy and the inventory while it reports: none needs another.
func saveAndReport(ctx context.Context, s *scope, run *applyRun) (err error) {
	var saving errgroup.Group
	saveCopy := s.copySaver(run.manifests)
	saving.Go(func() error { return task.Recover(ctx, func() error { return saveCopy(ctx) }) })
	saving.Go(func() error {
		return task.Recover(ctx, func() error {
			if err := s.saveInventory(ctx, true); err != nil {
				return err
			}
			return s.appliedWork.Annotate(ctx, eviction.Annotation, "")
		})
	})
	defer func() { err = errors.Join(err, saving.Wait()) }()
	return report(ctx, s)
}

func stateOf(next *workv1.ManifestWorkStatus, run *applyRun) workState {
	switch {
	case status.Complete(next.Conditions):
		return workComplete
	case slices.ContainsFunc(run.manifests, func(m *manifest.Manifest) bool { return !run.entry(m).IsApplied() }):
		return workFailed
	}
	return workApplied
}
