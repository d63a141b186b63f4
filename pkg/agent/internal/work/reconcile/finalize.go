package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
)

// finalizeWork cleans up after a work that is being deleted, and then lets the hub drop it.
func finalizeWork(ctx context.Context, s *scope) error {
	held := hub.Held(s.work)
	if held && !meta.IsStatusConditionTrue(s.work.Status.Conditions, workv1.WorkDeleting) {
		// The write also proves that the deleteOption at hand is the hub's latest.
		if err := reportDeleting(ctx, s, ""); err != nil {
			return err
		}
	}
	if err := s.recall(ctx); err != nil {
		return err
	}
	if held && s.appliedWork.Object == nil {
		// A create that timed out may have gone through, and its event be on the way.
		if err := s.env.cluster.AppliedWorks.Reread(ctx, s.key); err != nil {
			return err
		}
		if err := s.loadAppliedWork(); err != nil {
			return err
		}
	}
	if s.appliedWork.Object != nil {
		if err := s.takeOver(ctx); err != nil {
			return err
		}
		if err := s.withdraw(ctx); err != nil {
			return err
		}
		var waiting string
		var err error
		if len(s.predecessors) > 0 {
			s.wakePredecessors()
			s.reconcileAt(time.Now().Add(spacing))
			waiting = "its objects are being taken over from AppliedManifestWork " + s.predecessors[0].Object.Name
		} else {
			waiting, err = finalizeAppliedWork(ctx, s, pruning{work: s.work})
		}
		if held && waiting != "" {
			err = errors.Join(err, reportDeleting(ctx, s, waiting))
		}
		if err != nil || s.appliedWork.Object != nil {
			return err
		}
	}

	source, err := s.env.works.Source()
	if err != nil {
		return err
	}
	if err := source.Release(ctx, s.work); err != nil {
		return fmt.Errorf("removing the finalizer: %w", err)
	}
	return nil
}

// finalizeAppliedWork removes every listed object and then the AppliedManifestWork, in that order:
// once it is gone, the garbage collector takes whatever still refers to it. It returns what it waits for.
func finalizeAppliedWork(ctx context.Context, s *scope, p pruning) (waiting string, err error) {
	p.finalizing = true
	left, err := p.prune(ctx, s, slices.Collect(maps.Keys(s.appliedWork.Inventory.Entries)))
	if err != nil || len(s.appliedWork.Inventory.Entries) > 0 {
		return cmp.Or(left.obstacle, left.waiting), errors.Join(err, s.saveInventory(ctx, s.work != nil))
	}
	if err := s.appliedWork.Delete(ctx); err != nil || s.appliedWork.Object == nil {
		return "", err
	}
	return fmt.Sprintf("its AppliedManifestWork has the finalizers %q", s.appliedWork.Object.Finalizers), nil
}
