package reconcile

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/object"
)

// begin makes the two writes that come before any object's: the work's finalizer, and the intent.
func begin(ctx context.Context, s *scope) (*applyRun, error) {
	if !hub.Held(s.work) && s.appliedWork.Object == nil && len(s.predecessors) == 0 && s.retries == 0 {
		return beginNew(ctx, s)
	}
	held, err := hold(ctx, s.env, s.work)
	if err != nil {
		return nil, err
	}
	s.work = held
	if err := s.recall(ctx); err != nil {
		return nil, err
	}
	run := newApplyRun(ctx, s, knownStatus(s))
	if err := run.recordIntent(ctx); err != nil {
		return nil, reportRefusal(ctx, s, run, err)
	}
	return run, nil
}

// beginNew makes both writes at once, since a new work's intent can be taken back.
func beginNew(ctx context.Context, s *scope) (*applyRun, error) {
	var holding errgroup.Group
	work := s.work
	holding.Go(func() error {
		return task.Recover(ctx, func() (err error) {
			work, err = hold(ctx, s.env, work)
			return err
		})
	})
	run := newApplyRun(ctx, s, knownStatus(s))
	errIntent := run.recordIntent(ctx)
	if err := holding.Wait(); err != nil {
		if errIntent == nil {
			err = errors.Join(err, s.appliedWork.Delete(ctx))
		}
		return nil, err
	}
	s.work = work
	if errIntent != nil {
		return nil, reportRefusal(ctx, s, run, errIntent)
	}
	return run, nil
}

// hold keeps the hub from dropping the work before its objects are gone.
func hold(ctx context.Context, env *environment, work *workv1.ManifestWork) (*workv1.ManifestWork, error) {
	if hub.Held(work) {
		return work, nil
	}
	source, err := env.works.Source()
	if err != nil {
		return nil, err
	}
	held, err := source.Hold(ctx, work)
	if err != nil {
		return nil, fmt.Errorf("adding the finalizer: %w", err)
	}
	return held, nil
}

// reportRefusal reports that nothing can be applied, unless the cause is likely to pass.
func reportRefusal(ctx context.Context, s *scope, run *applyRun, cause error) error {
	if errors.Is(cause, object.ErrOutdated) || object.Transient(cause) && s.retries < quickRetries {
		return cause
	}
	s.env.works.MarkAttempted(s.name(), s.specHash, nil)
	for _, m := range run.manifests {
		if entry := run.entry(m); !entry.IsApplied() {
			entry.Applied(cause)
		}
	}
	s.memory.status.unsent = run.finish()
	s.gauge.set(workFailed)
	return errors.Join(cause, report(ctx, s))
}
