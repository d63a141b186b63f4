package reconcile

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/eviction"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// evict deals with an AppliedManifestWork for which the hub has no work.
func evict(ctx context.Context, s *scope, step plan.Step) error {
	if s.name() != "" {
		if err := s.takeOver(ctx); err != nil {
			return err
		}
		if err := s.withdraw(ctx); err != nil {
			return err
		}
	}
	applied := s.appliedWork.Object
	switch {
	case step == plan.Spare && applied.Status.EvictionStartTime != nil:
		return s.appliedWork.SetEvictionStart(ctx, nil)
	case step == plan.Spare:
		return nil
	case step == plan.Evict:
		if due, err := countDown(ctx, s); err != nil || !due {
			return err
		}
		if gone, err := confirmGone(ctx, s); err != nil || !gone {
			return err
		}
	}

	if _, err := finalizeAppliedWork(ctx, s, pruning{}); err != nil || s.appliedWork.Object != nil {
		return err
	}
	s.env.evictions.Cancel(s.key)
	if step == plan.Evict && !s.memory.harmless {
		announceEviction(ctx, s, applied, "WorkEvicted", "has been evicted")
	}
	return nil
}

// countDown starts or continues the grace period, and reports whether it is over.
func countDown(ctx context.Context, s *scope) (bool, error) {
	starting := s.appliedWork.Object.Status.EvictionStartTime == nil
	if starting {
		if err := s.appliedWork.SetEvictionStart(ctx, new(metav1.Now())); err != nil {
			return false, err
		}
	}
	applied := s.appliedWork.Object
	doomed, name := doomedObjects(ctx, s), applied.Spec.ManifestWorkName
	if doomed == 0 {
		name = ""
	}
	progress := s.env.evictions.Count(s.key, name, eviction.Counted(applied))
	if doomed > 0 && (starting || s.memory.harmless) {
		announceEviction(ctx, s, applied, "EvictionPending", fmt.Sprintf(
			"is not on the hub, and %d of its objects will be deleted at %s. To stop that, deliver it again, or annotate ManagedCluster %s with %s=true",
			doomed, progress.Deadline.UTC().Format(time.RFC3339), s.env.agent.ClusterName, names.HoldEviction))
	}
	// What the eviction itself has deleted does not make it harmless.
	if doomed > 0 || !progress.Due || starting {
		s.memory.harmless = doomed == 0
	}
	if progress.Due || progress.Counted == 0 {
		return progress.Due, nil
	}
	return false, s.appliedWork.Annotate(ctx, eviction.Annotation, eviction.FormatCounted(applied, progress.Counted))
}

// doomedObjects counts the objects that the eviction would delete. It changes nothing.
func doomedObjects(ctx context.Context, s *scope) (count int) {
	s.pending.awaitsWorks.Store(true)
	for id := range s.appliedWork.Inventory.Entries {
		if (pruning{finalizing: true}).remover(s, id).doomed(ctx) {
			count++
		}
	}
	return count
}

// confirmGone asks the hub, since the watch may have missed the work's return. If so, the answer
// brings on another reconcile.
func confirmGone(ctx context.Context, s *scope) (bool, error) {
	source, err := s.env.works.Source()
	if err != nil || s.name() == "" {
		return err == nil, err
	}
	return source.ConfirmGone(ctx, s.name())
}

func announceEviction(ctx context.Context, s *scope, applied *workv1.AppliedManifestWork, reason, what string) {
	s.env.recordEvent(ctx, s.appliedWorkReference(), plan.Event{Type: corev1.EventTypeWarning, Reason: reason, Message: "Work " + applied.Spec.ManifestWorkName + " " + what})
}
