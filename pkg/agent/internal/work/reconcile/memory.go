package reconcile

import (
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"

	"example.com/klusterlet/pkg/agent/internal/work/executor"
	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// memory is what one reconcile leaves for the next. It holds for one binding, and is dropped with that.
type memory struct {
	binding  binding
	tookOver bool
	// appliedSpec is the hash of the spec that was last applied.
	appliedSpec object.Hash
	// loggedGeneration is the last generation whose first apply was logged or counted.
	loggedGeneration int64
	copy             savedCopy
	// screen is set for a while after a reconcile of a large work.
	screen *screen
	// harmless is true if a pending eviction was last found to delete nothing.
	harmless bool
	objects  map[object.ID]*trackedObject
	status   sentStatus
	kinds    unservedKinds
	// rolesChanged is when a role or binding last did, and nextReview when the executor is next asked about.
	rolesChanged, nextReview time.Time
	// failures keeps a manifest's error from being logged at each retry.
	failures *logging.Repeats
}

// binding is one ManifestWork with one AppliedManifestWork.
type binding struct{ work, appliedWork types.UID }

func newMemory() *memory {
	return &memory{objects: map[object.ID]*trackedObject{}, failures: &logging.Repeats{}}
}

func (m *memory) bind(to binding) {
	if m.binding != to {
		*m = *newMemory()
		m.binding = to
	}
}

func (m *memory) tracks(ref object.Ref) bool {
	o := m.objects[ref.ID()]
	return o != nil && o.ref == ref
}

// observeAll makes every manifest's object be looked at again.
func (m *memory) observeAll() {
	for _, o := range m.objects {
		o.state.LastApplied.ObserveHash = 0
	}
}

// follows reports whether the work is to hear of an object.
func (m *memory) follows(ref object.Ref) bool { return m.tracks(ref) || ref == m.copy.ref }

// handleEvents returns the objects that have news, and whether anything else calls for a reconcile.
func (m *memory) handleEvents(events map[watchKey]tracker.Event, now time.Time) (changed []*trackedObject, relevant bool) {
	for key, e := range events {
		switch {
		case key.awaited:
			relevant = m.handleAwaited(key.ref, e.Type == tracker.Polled, now) || relevant
		case m.tracks(key.ref):
			if o := m.objects[key.ref.ID()]; o.handleEvent(e, m.binding.appliedWork) {
				changed = append(changed, o)
			}
		case key.ref == m.copy.ref:
			relevant = m.copy.handleEvent(e) || relevant
		}
	}
	return changed, relevant
}

// handleAwaited brings forward the retries and reviews that a change in an awaited collection bears on.
// A poll is no sign of a change, and leaves retries to their back-off.
func (m *memory) handleAwaited(change object.Ref, polled bool, now time.Time) (relevant bool) {
	relevant = !polled && m.kinds.handleChange(change, now)
	for _, o := range m.objects {
		if !concerns(change, o.ref) {
			continue
		}
		if change.Group == rbacv1.GroupName && o.review != nil {
			// The review is void at once, so that no feedback is read on it. The next waits for the authorizer.
			o.review.Again = task.Earliest(o.review.Again, now.Add(plan.AuthorizerLag))
			m.rolesChanged, m.nextReview = now, task.Earliest(m.nextReview, o.review.Again)
		}
		failure := o.state.Failure
		if polled || failure == nil || !slices.Contains(retryTriggers(failure.Class), object.Ref{GroupVersionResource: change.GroupVersionResource}) {
			continue
		}
		relevant = true
		if change.Name != "" {
			failure.Retry.Reset(now)
		} else {
			failure.Retry.Probe(now)
		}
	}
	return relevant
}

// trackedObject is one object of a work.
type trackedObject struct {
	ref   object.Ref
	state plan.State
	// event is what its next reconcile must take in.
	event  *tracker.Event
	review *executor.Review
	// outline is the Rest of a shared object, while it is all the same to this work who else owns it.
	outline object.Hash
}

// handleEvent keeps an event unless it tells nothing new, as the echo of our own write does not, nor
// the coming and going of other works. owner is this work's AppliedManifestWork.
func (o *trackedObject) handleEvent(e tracker.Event, owner types.UID) (kept bool) {
	seen := &o.state.LastSeen
	older := e.JSON != nil && watch.Older(e.ResourceVersion, seen.ResourceVersion)
	echo := !e.Gone() && seen.Exists && e.ResourceVersion == seen.ResourceVersion
	// What cannot be read is tried again after its back-off, and not at each poll.
	backingOff := e.Type == tracker.Polled && !seen.Known && o.state.Failure != nil
	upToDate := seen.Known && o.event == nil && o.state.RemovingSince == nil
	switch {
	case older, echo, backingOff:
		return false
	case upToDate && e.Outline != nil && e.Outline.Rest == o.outline && slices.Contains(e.Outline.Works, owner) == seen.Owned:
		seen.ResourceVersion, seen.Sole = e.ResourceVersion, seen.Owned && len(e.Outline.Works) == 1
		return false
	}
	o.event = &e
	return true
}

func (o *trackedObject) takeEvent() (e *tracker.Event) {
	e, o.event = o.event, nil
	return e
}

func (o *trackedObject) permissions() plan.Permissions {
	if o.review == nil {
		return plan.Permissions{}
	}
	return o.review.Permissions
}

func (o *trackedObject) see(live *object.Object, owner object.Owner) {
	o.state.See(live, owner)
	o.outline = 0
}

// noteOutline spares a shared object the reconciles that other works would cause by adopting it.
// Rules may read any field, and a manifest that is not applied, or has drifted, follows the other owners.
func (o *trackedObject) noteOutline(m *manifest.Manifest, live *object.Object, owner object.Owner) {
	if len(owner.Others(live)) > 0 && len(m.Feedback)+len(m.Conditions) == 0 && o.state.Deadline().IsZero() && o.state.Applied(m) {
		o.outline = object.OutlineOf(live).Rest
	}
}
