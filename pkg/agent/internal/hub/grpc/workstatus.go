package grpc

import (
	"cmp"
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// resendDelay lets the engine's own news go first.
const resendDelay = 5 * time.Second

// Hold sends a status, at which the server adds its finalizer, and then conflicts with itself.
func (s *workSource) Hold(ctx context.Context, work *workv1.ManifestWork) (*workv1.ManifestWork, error) {
	return s.update(work, func(work *workv1.ManifestWork) error {
		if work.Labels[sourceLabel] != stockSource {
			return nil
		}
		if err := s.publish(ctx, work, &work.Status); !apierrors.IsConflict(err) {
			return err
		}
		return nil
	}, func(known *knownWork, work *workv1.ManifestWork) {
		known.heldAt = time.Now()
		if !hub.Held(work) {
			work.Finalizers = append(work.Finalizers, workv1.ManifestWorkFinalizer)
		}
	})
}

func (s *workSource) UpdateStatus(ctx context.Context, work *workv1.ManifestWork, status *workv1.ManifestWorkStatus) (*workv1.ManifestWork, error) {
	updated, err := s.update(work, func(work *workv1.ManifestWork) error { return s.report(ctx, work, status) }, func(known *knownWork, work *workv1.ManifestWork) {
		known.resend, work.Status = false, *status
		delete(work.Annotations, hub.StatusUnknown)
	})
	if err == nil && metav1.HasAnnotation(updated.ObjectMeta, hub.SpecUnknown) {
		updated.Spec = work.Spec // The caller may have recalled it.
		manifest.SetExpectedOwners(updated, manifest.GetExpectedOwners(work))
	}
	return updated, err
}

// update sends something about a work, and then notes that in it.
func (s *workSource) update(base *workv1.ManifestWork, send func(*workv1.ManifestWork) error, note func(*knownWork, *workv1.ManifestWork)) (*workv1.ManifestWork, error) {
	defer s.sending.Lock(base.Name)()
	s.mu.Lock()
	_, before := s.lookUp(base)
	s.mu.Unlock()
	if before == nil || before.ResourceVersion != base.ResourceVersion {
		return nil, object.ErrOutdated
	}
	if err := send(before); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	known, work := s.lookUp(base)
	if work == nil {
		return nil, object.ErrOutdated
	}
	overtaken := work.ResourceVersion != before.ResourceVersion
	// The server drops what is sent for an earlier generation, and says nothing.
	if work.Generation == before.Generation {
		note(known, work)
		s.give(known, work)
	}
	if overtaken {
		return nil, object.ErrOutdated
	}
	return work, nil
}

func (s *workSource) Release(ctx context.Context, work *workv1.ManifestWork) error {
	defer s.sending.Lock(work.Name)()
	status := &workv1.ManifestWorkStatus{Conditions: slices.Clone(work.Status.Conditions)}
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: "Deleted", Status: metav1.ConditionTrue, Reason: "ManifestsDeleted", Message: "The manifests are deleted from cluster " + s.link.name,
	})
	if err := s.report(ctx, work, status); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.works[work.Name]; known == nil || known.uid == work.UID {
		s.remove(work.Name)
	}
	return nil
}

// report tries again while the server's cache has yet to see its own last write.
func (s *workSource) report(ctx context.Context, work *workv1.ManifestWork, status *workv1.ManifestWorkStatus) error {
	backoff := task.Backoff{First: 20 * time.Millisecond, Max: time.Second}
	for try := 1; ; try++ {
		if err := s.publish(ctx, work, status); !apierrors.IsConflict(err) || try == 6 || !task.Wait(ctx, backoff.Step(), nil) {
			return err
		}
	}
}

func (s *workSource) publish(ctx context.Context, work *workv1.ManifestWork, status *workv1.ManifestWorkStatus) error {
	e, err := statusEvent(work, status, cmp.Or(s.link.dialer.ClientID, s.link.name))
	if err != nil {
		return err
	}
	return s.link.write(ctx, e)
}

// resendStatuses follows each list. A server that has just started takes a status for a work that it
// does not know yet, and a restored hub has an old one.
func (s *workSource) resendStatuses(ctx context.Context) {
	task.Reconcile(ctx, &s.lists, "Cannot send the works' statuses again", func(ctx context.Context) (time.Duration, error) {
		if !task.Wait(ctx, resendDelay, nil) {
			return 0, nil
		}
		var due []string
		s.mu.Lock()
		for name, known := range s.works {
			if known.resend && !s.listedAt.IsZero() {
				due = append(due, name)
			}
		}
		s.mu.Unlock()
		for _, name := range due {
			if err := s.resend(ctx, name); err != nil {
				return 0, err
			}
		}
		return task.Forever, nil
	})
}

func (s *workSource) resend(ctx context.Context, name string) error {
	defer s.sending.Lock(name)()
	s.mu.Lock()
	known := s.works[name]
	if known == nil || !known.resend {
		s.mu.Unlock()
		return nil
	}
	work, _ := known.work.Unpack() // What was packed here unpacks.
	s.mu.Unlock()
	if !metav1.HasAnnotation(work.ObjectMeta, hub.StatusUnknown) {
		if err := s.report(ctx, work, &work.Status); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	known.resend = false
	return nil
}
