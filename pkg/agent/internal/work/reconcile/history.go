package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/work/status"
	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/agent/internal/work/workcopy"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

const reasonCopyUnusable = "CopyUnusable"

// savedCopy is what is known of a work's stored copy.
type savedCopy struct {
	ref     object.Ref
	version string
	// progress is the hash of how far the work had come when the copy was last saved, or refused.
	progress object.Hash
	// retryAt is set if it was refused.
	retryAt time.Time
}

// handleEvent reports whether someone else has changed or deleted the copy.
func (c *savedCopy) handleEvent(e tracker.Event) bool {
	if e.Type == tracker.Polled || e.ResourceVersion == c.version || watch.Older(e.ResourceVersion, c.version) {
		return false
	}
	c.progress = 0
	return true
}

// fromCopy reports whether the work was restored from its copy, and the hub has not spoken of it since.
func (s *scope) fromCopy() bool { return s.work.ResourceVersion == workcopy.Version }

// storedCopy reads the work's copy, at most once in a reconcile. One that cannot be had for good counts as missing.
func (s *scope) storedCopy(ctx context.Context) (workcopy.Stored, error) {
	if s.copy == nil {
		stored, err := s.env.copies().Load(ctx, s.name())
		if err = s.tolerate(ctx, err); err != nil {
			return stored, err
		}
		s.copy = &stored
	}
	return *s.copy, nil
}

// recall fills in from the work's copy what the hub has not sent: what has completed, and how to delete.
func (s *scope) recall(ctx context.Context) error {
	noStatus, noSpec := metav1.HasAnnotation(s.work.ObjectMeta, hub.StatusUnknown), metav1.HasAnnotation(s.work.ObjectMeta, hub.SpecUnknown)
	if !noSpec && (!noStatus || s.appliedWork.Object == nil && len(s.predecessors) == 0) {
		return nil
	}
	stored, err := s.storedCopy(ctx)
	if stored.Copy == nil || stored.Copy.UID != s.work.UID {
		return err
	}
	if noSpec {
		s.work.Spec = stored.Copy.Spec
		manifest.SetExpectedOwners(s.work, stored.Copy.ExpectedOwners)
	}
	if noStatus {
		s.work.Status = stored.Copy.Status(s.appliedWork.Inventory, metav1.Now().Rfc3339Copy())
	}
	return nil
}

func passing(err error) bool { return object.Transient(err) && !errors.Is(err, workcopy.ErrDamaged) }

// tolerate reports a failure of the copy that no retry would cure, since the work can do without.
func (s *scope) tolerate(ctx context.Context, err error) error {
	if err == nil || passing(err) {
		return err
	}
	s.env.recordEvent(ctx, s.appliedWorkReference(), plan.Event{
		Type: corev1.EventTypeWarning, Reason: reasonCopyUnusable, Message: "Work " + s.name() + " does without its stored copy: " + err.Error(),
	})
	return nil
}

// history returns what this work last gave an object, and what other works want of it.
func (s *scope) history(ctx context.Context, id object.ID) (desired.History, error) {
	stored, err := s.storedCopy(ctx)
	return desired.History{Last: stored.Copy.Last(id), Others: otherWorks{s.env, s.name()}.manifestsFor(id)}, err
}

// historyFor is history before a write. An object that comes from another work was last given that one's manifest.
func (s *scope) historyFor(ctx context.Context, m *manifest.Manifest, live plan.Live, delivered bool) (desired.History, error) {
	history, err := s.history(ctx, m.Ref.ID())
	history.Delivered = delivered || live.Owner.Owns(live.Object)
	// A server-side apply leaves alone what another work still wants.
	if err != nil || history.Last != nil || history.Delivered || m.ServerSide() && history.Shared() {
		return history, err
	}
	if others := live.Owner.Others(live.Object); len(others) == 1 {
		_, work, _ := strings.Cut(others[0], "-")
		stored, err := s.env.copies().Load(ctx, work)
		if err != nil && passing(err) {
			return history, err
		}
		history.Last = stored.Copy.Last(m.Ref.ID())
	}
	return history, nil
}

// takenInCopy reports whether the work is its copy, and that says that the manifest was applied. The status
// that is kept since may not, if the manifest's kind was not served for a while.
func (s *scope) takenInCopy(m *manifest.Manifest) bool {
	return s.fromCopy() && slices.ContainsFunc(s.work.Status.ResourceStatus.Manifests, func(c workv1.ManifestCondition) bool {
		return c.ResourceMeta.Ordinal == m.Meta().Ordinal
	})
}

// copySaver returns a function that stores the spec, and what the objects that have not taken it were given
// before. That function may run beside the report and the saving of the inventory.
func (s *scope) copySaver(manifests []*manifest.Manifest) func(context.Context) error {
	work, owner, saved := s.work, s.appliedWork.Owner(), &s.memory.copy
	progress := workcopy.Progress{Complete: status.Complete(s.memory.status.unsent.Conditions)}
	var ordinals []int
	behind := maps.Clone(s.appliedWork.Inventory.Entries)
	for _, m := range manifests {
		if m.Err != nil && s.takenInCopy(m) {
			return func(context.Context) error { return nil }
		}
		if o := s.memory.objects[m.Ref.ID()]; m.Err == nil && o != nil && o.state.Applied(m) {
			progress.Taken, ordinals = append(progress.Taken, m), append(ordinals, m.Ordinal)
			delete(behind, m.Ref.ID())
		}
	}
	progress.Behind = slices.Collect(maps.Keys(behind))
	hash := object.HashJSON(s.specHash, workcopy.Annotations(work), ordinals, len(behind), progress.Complete)

	return func(ctx context.Context) error {
		if hash == saved.progress && !task.Due(saved.retryAt, time.Now()) {
			return nil
		}
		ref := s.env.copies().Ref(work.Name)
		saved.ref = ref
		s.watches.follow(ctx, ref)
		stored, err := s.storedCopy(ctx)
		if err != nil {
			return err
		}
		version, refusal := s.env.copies().Save(ctx, stored, stored.Copy.Next(work, progress), owner)
		if err := s.tolerate(ctx, refusal); err != nil {
			return err
		}
		*saved = savedCopy{ref: ref, version: version, progress: hash}
		if refusal != nil {
			saved.retryAt = time.Now().Add(s.env.options.Repair.Delay)
		}
		return nil
	}
}

// withdraw keeps a restart without a hub from bringing back the objects of a work that is on its way out.
func (s *scope) withdraw(ctx context.Context) error {
	if s.appliedWork.Inventory.Spec == 0 {
		return nil
	}
	return s.appliedWork.Mark(ctx, workcopy.Withdrawn)
}
