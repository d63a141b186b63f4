package plan

import (
	"errors"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/object"
)

const ownerKey = "example.test/owner"

var (
	matchingAnnotations = map[string]string{ownerKey: "a"}
	foreignAnnotations  = map[string]string{ownerKey: "b"}
	emptyAnnotations    = map[string]string{ownerKey: ""}
)

func newExpectedOwner(policy object.AdoptionPolicy) *object.ExpectedOwner {
	return &object.ExpectedOwner{AnnotationKey: ownerKey, Value: "a", AdoptionPolicy: policy}
}

func TestExpectedOwnerOnApply(t *testing.T) {
	const none, adopt = object.AdoptionPolicyNone, object.AdoptIfUnannotated
	setStrategy := func(strategy workv1.UpdateStrategyType) func(*Input) {
		return func(in *Input) { in.Manifest.Strategy.Type = strategy }
	}
	failEarlier := func(err error) func(*Input) {
		return func(in *Input) {
			in.State.Fail(in.Manifest, err, policy, start, 0)
			in.State.Reconciled(in.Manifest)
		}
	}
	for _, c := range []struct {
		name           string
		policy         object.AdoptionPolicy
		annotations    map[string]string
		modify         func(*Input)
		expectedVerb   Verb
		expectedReason Reason
	}{
		{"matching value", none, matchingAnnotations, nil, Update, ManifestChanged},
		{"no object", none, nil, func(in *Input) { in.Live.Object = nil }, Create, Missing},
		{"no annotation", none, nil, nil, Fail, OwnerConflict},
		{"other value", none, foreignAnnotations, nil, Fail, OwnerConflict},
		{"CreateOnly", none, foreignAnnotations, setStrategy(workv1.UpdateStrategyTypeCreateOnly), Fail, OwnerConflict},
		{"ServerSideApply", none, foreignAnnotations, setStrategy(workv1.UpdateStrategyTypeServerSideApply), Fail, OwnerConflict},
		{"ReadOnly", adopt, nil, setStrategy(workv1.UpdateStrategyTypeReadOnly), Fail, OwnerConflict},
		{"orphaned", none, nil, func(in *Input) { in.Manifest.Owned = false; ownedBy(in.Live.Object, ours.Name) }, Fail, OwnerConflict},
		{"resolved conflict", none, matchingAnnotations, failEarlier(ErrOwnerConflict), Update, ManifestChanged},
		{"adoption", adopt, nil, nil, Adopt, Unannotated},
		{"adoption of a replacement", adopt, nil, func(in *Input) { in.State.Entry.UID = "earlier-uid" }, Adopt, Unannotated},
		{"adoption of another value", adopt, foreignAnnotations, nil, Fail, OwnerConflict},
		{"adoption of an empty value", adopt, emptyAnnotations, nil, Fail, OwnerConflict},
		{"adoption of a tracked UID", adopt, nil, func(in *Input) { in.State.Entry.UID = "object-uid" }, Fail, OwnerConflict},
		{"adoption of an owned object", adopt, nil, func(in *Input) { ownedBy(in.Live.Object, ours.Name) }, Fail, OwnerConflict},
		{"adoption undone by admission", adopt, nil, func(in *Input) { in.Live.OwnersWritten = true }, Fail, OwnerConflict},
		{"adoption by a complete work", adopt, nil, func(in *Input) { in.WorkComplete = true }, Fail, OwnerConflict},
		{"adoption denied to the executor", adopt, nil, func(in *Input) { in.Permissions.Write = ErrDenied }, Fail, ExecutorRefused},
		{"adoption in back-off", adopt, nil, failEarlier(apierrors.NewBadRequest("rejected")), Wait, RetryNotDue},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := bound(workWith(t, configMap, ""))
			in := Input{Manifest: m, Live: Live{Read: true, Object: liveOf(t, m), Owner: ours}, Policy: policy, Now: start}
			ownedBy(in.Live.Object)
			in.Live.Object.SetAnnotations(c.annotations)
			m.ExpectedOwner = newExpectedOwner(c.policy)
			in.State.Entry.ExpectedOwner = m.ExpectedOwner
			if c.modify != nil {
				c.modify(&in)
			}
			in.State.See(in.Live.Object, ours)
			action := ForManifest(in)
			if action.Verb != c.expectedVerb || action.Reason != c.expectedReason {
				t.Fatalf("ForManifest() = %s %s, expected %s %s", action.Verb, action.Reason, c.expectedVerb, c.expectedReason)
			}
			if errors.Is(action.Err, ErrOwnerConflict) != (c.expectedReason == OwnerConflict) {
				t.Errorf("unexpected Err: %v", action.Err)
			}
			if value := action.Annotations[ownerKey]; (value != nil && *value == "a") != (c.expectedVerb == Adopt) {
				t.Errorf("unexpected Annotations: %v", action.Annotations)
			}
		})
	}
}

func TestExpectedOwnerOnRemoval(t *testing.T) {
	forbidden := apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New(`User "a" cannot get resource "a"`))
	for _, c := range []struct {
		name           string
		trackedUID     types.UID
		annotations    map[string]string
		owners         []string
		modify         func(*Removal)
		expectedVerb   Verb
		expectedOwners []string
	}{
		{"match", "object-uid", matchingAnnotations, []string{ours.Name}, nil, Delete, nil},
		{"match before the UID was stored", "", matchingAnnotations, []string{ours.Name}, nil, Delete, nil},
		{"unread", "object-uid", matchingAnnotations, []string{ours.Name}, func(r *Removal) { r.Live.Read = false }, Read, nil},
		{"no annotation", "object-uid", nil, []string{ours.Name}, nil, Orphan, nil},
		{"other value", "object-uid", foreignAnnotations, []string{ours.Name, "hub-other"}, nil, Orphan, []string{"hub-other"}},
		{"other UID", "earlier-uid", matchingAnnotations, []string{ours.Name}, nil, Orphan, nil},
		{"not owned", "", foreignAnnotations, nil, nil, None, nil},
		{"successor", "object-uid", foreignAnnotations, []string{ours.Name}, func(r *Removal) { r.Successor = owner("next-app") }, Orphan, nil},
		{"forbidden", "object-uid", matchingAnnotations, []string{ours.Name}, func(r *Removal) { r.Err = forbidden }, Fail, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := bound(workWith(t, configMap, ""))
			r := Removal{
				ID: m.Ref.ID(), InventoryUID: c.trackedUID, Live: Live{Read: true, Object: liveOf(t, m), Owner: ours},
				State:       State{Entry: inventory.Entry{UID: c.trackedUID, ExpectedOwner: newExpectedOwner(object.AdoptIfUnannotated)}},
				AppliedWork: &workv1.AppliedManifestWork{}, Current: true, Finalizing: true, Policy: policy, Now: start,
			}
			ownedBy(r.Live.Object, c.owners...)
			r.Live.Object.SetAnnotations(c.annotations)
			// A second read must not start to track the live UID.
			r.State.SeeForRemoval(r.Live.Object, ours)
			r.State.SeeForRemoval(r.Live.Object, ours)
			if c.modify != nil {
				c.modify(&r)
			}
			action := ForRemoval(r)
			if action.Verb != c.expectedVerb || !slices.Equal(ownersIn(action), c.expectedOwners) || action.Annotations != nil {
				t.Errorf("ForRemoval() = %s with owners %v and annotations %v, expected %s with owners %v",
					action.Verb, ownersIn(action), action.Annotations, c.expectedVerb, c.expectedOwners)
			}
			if expected := c.expectedVerb != Orphan && c.expectedVerb != None; r.Doomed() != expected {
				t.Errorf("Doomed() = %t, expected %t", r.Doomed(), expected)
			}
		})
	}
}

func TestRestrictInterest(t *testing.T) {
	for _, c := range []struct {
		interest           Interest
		expectedOwner      *object.ExpectedOwner
		annotations        map[string]string
		expectedInterest   Interest
		expectedMayInherit bool
	}{
		{Owns, nil, foreignAnnotations, Owns, true},
		{Owns, newExpectedOwner(object.AdoptionPolicyNone), matchingAnnotations, Owns, true},
		{Owns, newExpectedOwner(object.AdoptionPolicyNone), foreignAnnotations, NoInterest, false},
		{Pending, newExpectedOwner(object.AdoptionPolicyNone), nil, NoInterest, false},
		{Pending, newExpectedOwner(object.AdoptIfUnannotated), nil, Pending, false},
		{Pending, newExpectedOwner(object.AdoptIfUnannotated), emptyAnnotations, NoInterest, false},
	} {
		live := &object.Object{}
		live.SetAnnotations(c.annotations)
		if interest, mayInherit := RestrictInterest(c.interest, c.expectedOwner, live); interest != c.expectedInterest || mayInherit != c.expectedMayInherit {
			t.Errorf("%+v: RestrictInterest() = %d, %t", c, interest, mayInherit)
		}
	}
}
