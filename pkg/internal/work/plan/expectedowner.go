package plan

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/klusterlet/pkg/internal/work/object"
)

// ErrOwnerConflict marks a manifest that is not applied because its object does not match its expectedOwner.
var ErrOwnerConflict = errors.New("the existing object does not match expectedOwner")

// checkExpectedOwner fails a manifest whose object lacks the expected annotation, unless the object may be
// adopted. It precedes every check that writes, and each write has in.Live's resourceVersion as a precondition.
func checkExpectedOwner(d *decision) *Action {
	m, live := d.in.Manifest, d.in.Live
	expected := m.ExpectedOwner
	if live.Object == nil || expected.Matches(live.Object) {
		return nil
	}
	d.state.Drift.end()
	if denied := executorRefused(d); denied != nil {
		return denied
	}
	// The owner reference covers a crash between an adoption and the write of the inventory.
	tracked := live.Object.GetUID() == d.state.Entry.UID || live.Owner.Owns(live.Object) || live.OwnersWritten
	if expected.AllowsAdoption(live.Object) && !tracked && !m.ReadOnly() && !d.in.WorkComplete {
		if failure := d.state.Failure; failure.blocks(d.in.Now) {
			return &Action{Verb: Wait, Reason: RetryNotDue, Until: failure.Retry.At}
		}
		return &Action{
			Verb: Adopt, Reason: Unannotated, Owners: live.Owner.Set(live.Object.GetOwnerReferences(), m.Owned),
			Annotations: map[string]*string{expected.AnnotationKey: &expected.Value},
		}
	}
	// The message omits the live value, which the work's executor may not be allowed to read.
	problem := "is missing"
	if expected.IsAnnotated(live.Object) {
		problem = "has another value"
	}
	err := fmt.Errorf("%w: its annotation %s must be %q, but %s", ErrOwnerConflict, expected.AnnotationKey, expected.Value, problem)
	return &Action{Verb: Fail, Reason: OwnerConflict, Err: err}
}

// checkExpectedOwnerForRemoval preserves an object with another annotation value or UID. It removes only
// this work's owner reference, without which the garbage collector would delete the object.
func checkExpectedOwnerForRemoval(r Removal) *Action {
	if !r.State.LastSeen.OwnerMismatch {
		return nil
	}
	return cmp.Or(r.Live.orphan(OwnerConflict, nil), &Action{Verb: None, Reason: OwnerConflict})
}

// SeeForRemoval is See for an object that is being removed. With an expectedOwner, the tracked UID
// does not change, and another UID is a mismatch.
func (s *State) SeeForRemoval(live *object.Object, owner object.Owner) {
	trackedUID := s.Entry.UID
	s.See(live, owner)
	if live != nil && s.Entry.ExpectedOwner != nil && trackedUID != "" && trackedUID != live.GetUID() {
		s.Entry.UID, s.LastSeen.OwnerMismatch = trackedUID, true
	}
}

// RestrictInterest returns what remains of interest, which is that of a manifest with expected, in the object
// live. A work must not inherit an object that it may not own. live is nil if it has not been read.
func RestrictInterest(interest Interest, expected *object.ExpectedOwner, live *object.Object) (restricted Interest, mayInherit bool) {
	switch {
	case live == nil, expected.Matches(live):
		return interest, true
	case interest == Pending && expected.AllowsAdoption(live):
		return Pending, false
	}
	return NoInterest, false
}
