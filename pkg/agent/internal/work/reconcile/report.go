package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/status"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/object"
)

// sentStatus is how far the hub has been told.
type sentStatus struct {
	// onHub is the hash of the status last seen on the hub.
	onHub object.Hash
	pace  status.Pace
	// unsent is the status that the hub has yet to get. It has news of a manifest whose feedback is
	// watched, if prompt, and was built without the hub's, if fromCopy.
	unsent           *workv1.ManifestWorkStatus
	prompt, fromCopy bool
	// whole is the status that was last sent, if manifests had to be left out of it.
	whole *workv1.ManifestWorkStatus
	// size is the work's with its status, and limit what the hub has been found to store, if that is less than usual.
	size, limit int
}

// knownStatus returns the status that the next is built on.
func knownStatus(s *scope) *workv1.ManifestWorkStatus {
	sent, onHub := &s.memory.status, object.HashJSON(s.work.Status)
	switch {
	case sent.fromCopy && !s.fromCopy() && sent.unsent != nil:
		// What the copy could not settle is now applied as after an edit.
		sent.unsent, s.memory.appliedSpec = status.Rebase(sent.unsent, &s.work.Status), 0
	case sent.unsent == nil && onHub != sent.onHub:
		// Someone else wrote the status, or the hub was restored. It no longer says what the objects were.
		sent.whole = nil
		s.memory.observeAll()
	}
	sent.onHub, sent.fromCopy = onHub, s.fromCopy()
	return cmp.Or(sent.unsent, sent.whole, &s.work.Status)
}

// report sends the unsent status, if it differs from the hub's and its time has come. A change of
// Applied does not wait.
func report(ctx context.Context, s *scope) error {
	sent := &s.memory.status
	next := fit(s, sent.unsent)
	if current, _ := s.env.works.Current(); !current {
		// A busy object must cost no more without a hub than with one.
		sent.pace.Sent(sent.size, time.Now())
	}
	if s.fromCopy() {
		return nil
	}
	if !equality.Semantic.DeepEqual(next, &s.work.Status) {
		urgent := !equality.Semantic.DeepEqual(
			meta.FindStatusCondition(next.Conditions, workv1.WorkApplied), meta.FindStatusCondition(s.work.Status.Conditions, workv1.WorkApplied))
		if at := sent.pace.Next(s.env.options.reportInterval(sent.prompt)); !urgent && time.Now().Before(at) {
			s.reconcileAt(at)
			return nil
		}
		if err := updateStatus(ctx, s, next); err != nil {
			return err
		}
	}
	sent.whole = nil
	if status.Truncated(next) {
		sent.whole = sent.unsent
	}
	sent.unsent, sent.prompt = nil, false
	return nil
}

func fit(s *scope, whole *workv1.ManifestWorkStatus) (fitted *workv1.ManifestWorkStatus) {
	sent := &s.memory.status
	fitted, sent.size = status.Fit(s.work, whole, cmp.Or(sent.limit, status.LargestWork))
	return fitted
}

// progress paces the reports of a reconcile that takes long.
type progress struct {
	last time.Time
	sent int
}

// due is true ever less often.
func (p *progress) due() bool {
	return time.Since(p.last) >= task.Backoff{First: 4 * time.Second, Max: time.Minute}.Delay(p.sent)
}

// report tells the hub how far the manifests have come. The last report makes up for one that fails.
func (p *progress) report(ctx context.Context, s *scope, entries []workv1.ManifestCondition) {
	// A work that stands applied is only being checked, though its status may lack some manifests.
	if conditions := status.Progress(s.work, entries); conditions != nil && !s.fromCopy() && !status.Applied(s.work) {
		_ = updateStatus(ctx, s, fit(s, &workv1.ManifestWorkStatus{Conditions: conditions, ResourceStatus: workv1.ManifestResourceStatus{Manifests: entries}}))
	}
	p.last, p.sent = time.Now(), p.sent+1
}

func reportDeleting(ctx context.Context, s *scope, waiting string) error {
	conditions := status.Deleting(s.work, waiting)
	if s.env.options.CheckExpectedOwner {
		return reportConditions(ctx, s, status.RenewClaimSupport(conditions, s.work.Generation))
	}
	return reportConditions(ctx, s, status.RemoveClaimSupport(conditions))
}

// reportPanic fails the work, and drops what the panic may have left half changed.
func reportPanic(ctx context.Context, s *scope, cause error) error {
	*s.memory = *newMemory()
	switch {
	case s.work == nil:
		return nil
	case s.work.DeletionTimestamp != nil:
		return reportDeleting(ctx, s, cause.Error())
	}
	s.gauge.set(workFailed)
	return reportConditions(ctx, s, status.Failed(s.work, cause))
}

func reportConditions(ctx context.Context, s *scope, conditions []metav1.Condition) error {
	if equality.Semantic.DeepEqual(conditions, s.work.Status.Conditions) {
		return nil
	}
	next := &workv1.ManifestWorkStatus{Conditions: conditions, ResourceStatus: s.work.Status.ResourceStatus}
	if s.memory.status.limit != 0 {
		next = fit(s, next)
	}
	return updateStatus(ctx, s, next)
}

func updateStatus(ctx context.Context, s *scope, next *workv1.ManifestWorkStatus) error {
	source, err := s.env.works.Source()
	if err != nil {
		return err
	}
	if s.fromCopy() {
		return object.ErrOutdated
	}
	sent := &s.memory.status
	work, err := source.UpdateStatus(ctx, s.work, next)
	if object.TooLarge(err) {
		// The retry leaves out more, and in the end all but the work's own conditions.
		sent.limit = max(1, min(sent.size, cmp.Or(sent.limit, status.LargestWork))*3/4)
	}
	if err != nil {
		return fmt.Errorf("reporting to the hub: %w", err)
	}
	s.work, sent.onHub = work, object.HashJSON(work.Status)
	sent.pace.Sent(sent.size, time.Now())
	return nil
}
