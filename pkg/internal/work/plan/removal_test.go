package plan

import (
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

func TestForRemoval(t *testing.T) {
	type change = func(*Removal)
	seen := func(edit func(*object.Object)) change {
		return func(r *Removal) {
			edit(r.Live.Object)
			r.State.See(r.Live.Object, ours)
		}
	}
	owners := func(names ...string) change { return seen(func(live *object.Object) { ownedBy(live, names...) }) }
	interest := func(i Interest) change { return func(r *Removal) { r.Interest = i } }
	readFails := func(err error) change { return func(r *Removal) { r.Err = err } }
	terminating := seen(func(live *object.Object) { live.SetDeletionTimestamp(new(metav1.NewTime(start))) })
	unread := func(r *Removal) { r.Live = Live{Owner: ours} }
	overdue := func(r *Removal) { r.Now = r.Now.Add(policy.Delay + 1) }
	evicting := func(r *Removal) { r.Work = nil }
	finalizing := func(r *Removal) { r.Finalizing, r.Work.DeletionTimestamp = true, new(metav1.NewTime(start)) }
	justDropped := func(r *Removal) { r.Now = start.Add(time.Second) }
	heir := func(r *Removal) { r.Heir = owner("hub-other") }
	needed := func(r *Removal) { r.NeededBy = "a claim" }
	neverSeen := func(r *Removal) { r.InventoryUID, r.State.LastSeen = "", LastSeen{} }
	unauthorized := readFails(apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New(`User "a" cannot get resource "a"`)))
	orphaning := func(r *Removal) { r.Work = workWith(t, configMap, orphanAll) }
	wasOrphaned := func(r *Removal) { r.State.Entry.Orphaned, r.Work.DeletionTimestamp = true, new(metav1.NewTime(start)) }

	for _, c := range []struct {
		name    string
		changes []change
		verb    Verb
		reason  Reason
		owners  []string
		holdsUp bool
	}{
		{name: "the work's own", verb: Delete, reason: Unwanted},
		{name: "which needs no read", changes: []change{unread}, verb: Delete, reason: Unwanted},
		{name: "unless it has changed", changes: []change{unread, func(r *Removal) { r.State.LastSeen.Known = false }}, verb: Read, reason: NotRead},
		{name: "or is to stay", changes: []change{unread, interest(Orphans)}, verb: Read, reason: NotRead},
		{name: "nothing on an old list", changes: []change{func(r *Removal) { r.Current = false }}, verb: Wait, reason: NotCurrent},
		{name: "gone", changes: []change{func(r *Removal) { r.State.See(nil, ours) }}, verb: None, reason: Gone},
		{name: "a failed read is no absence", changes: []change{readFails(io.EOF)}, verb: Fail, reason: Unwanted, holdsUp: true},
		{name: "nor is a refused one", changes: []change{readFails(errForbidden)}, verb: Fail, reason: Unwanted},
		{name: "unless it was never made", changes: []change{readFails(errForbidden), neverSeen}, verb: None, reason: NotOwned},
		{name: "or cannot be read for long", changes: []change{readFails(io.EOF), neverSeen, overdue}, verb: None, reason: NotOwned},
		{name: "with no permission, a prune fails", changes: []change{unauthorized}, verb: Fail, reason: Unwanted},
		{name: "but a deletion goes on", changes: []change{unauthorized, finalizing}, verb: None, reason: Abandoned},
		{name: "unless that would lose an orphan", changes: []change{unauthorized, orphaning, finalizing}, verb: Fail, reason: Unwanted},
		{name: "or another work's object", changes: []change{unauthorized, interest(Owns), finalizing}, verb: Fail, reason: Unwanted},
		{name: "just dropped", changes: []change{justDropped}, verb: Wait, reason: MayMove},
		{name: "which a deletion does not wait for", changes: []change{justDropped, finalizing}, verb: Delete, reason: Unwanted},
		{name: "holding a wanted object", changes: []change{needed, finalizing}, verb: Wait, reason: Needed},
		{name: "which an eviction lets go", changes: []change{needed, evicting}, verb: Orphan, reason: Needed},
		{name: "wanted by a work that fails", changes: []change{interest(Owns), heir}, verb: HandOver, reason: HandingOver, owners: []string{"hub-other"}},
		{name: "and has nothing to own it with", changes: []change{interest(Owns), overdue}, verb: Wait, reason: HandingOver},
		{name: "left by another hub", verb: HandOver, reason: HandingOver, owners: []string{"new-app"},
			changes: []change{needed, func(r *Removal) { r.Finalizing, r.Successor = true, owner("new-app") }}},
		{name: "someone else's", changes: []change{owners()}, verb: None, reason: NotOwned},
		{name: "shared", changes: []change{owners("hub-app", "hub-other")}, verb: Orphan, reason: Shared, owners: []string{"hub-other"}},
		{name: "applied by a work that orphans", changes: []change{interest(Orphans)}, verb: Orphan, reason: Shared},
		{name: "only observed by another", changes: []change{interest(Observes)}, verb: Delete, reason: Unwanted},
		{name: "which outweighs an eviction", changes: []change{interest(Observes), evicting}, verb: Orphan, reason: Shared},
		{name: "about to be adopted", changes: []change{interest(Pending)}, verb: Wait, reason: HandingOver},
		{name: "and never is", changes: []change{interest(Pending), heir, overdue}, verb: HandOver, reason: HandingOver, owners: []string{"hub-other"}},
		{name: "terminating", changes: []change{terminating}, verb: Wait, reason: Terminating, holdsUp: true},
		{name: "for too long", changes: []change{terminating, overdue}, verb: Wait, reason: Terminating},
		{name: "orphaned by the work", changes: []change{orphaning}, verb: Orphan, reason: OrphanedByWork},
		{name: "and by its predecessor", verb: Orphan, reason: OrphanedByWork, owners: []string{"hub-other"},
			changes: []change{orphaning, owners("old-app", "hub-other"), func(r *Removal) { r.Live.Predecessors = []string{"old-app"} }}},
		{name: "by kubectl delete --cascade=orphan", verb: Orphan, reason: OrphanedByWork,
			changes: []change{evicting, func(r *Removal) { r.AppliedWork.Finalizers = []string{metav1.FinalizerOrphanDependents} }}},
		{name: "no longer orphaned at the last moment", changes: []change{owners(), wasOrphaned}, verb: Delete, reason: Unwanted},
		{name: "but replaced since", changes: []change{owners(), wasOrphaned, func(r *Removal) { r.InventoryUID = "older" }}, verb: None, reason: NotOwned},
		{name: "but only by its stored copy", changes: []change{owners(), wasOrphaned, func(r *Removal) { r.Recalled = true }}, verb: None, reason: NotOwned},
		{name: "but under an executor", verb: None, reason: NotOwned,
			changes: []change{owners(), wasOrphaned, func(r *Removal) { r.Work.Spec.Executor = &workv1.ManifestWorkExecutor{} }}},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := settled(t, configMap, "")
			in.State.RemovingSince = &start
			r := Removal{
				ID: in.Manifest.Ref.ID(), State: in.State, InventoryUID: in.State.Entry.UID, Live: in.Live,
				Work: workWith(t, configMap, ""), AppliedWork: &workv1.AppliedManifestWork{}, Current: true, Policy: policy, Now: start.Add(MoveTime),
			}
			for _, change := range c.changes {
				change(&r)
			}
			got := ForRemoval(r)
			if got.Verb != c.verb || got.Reason != c.reason || !slices.Equal(ownersIn(got), c.owners) || r.HoldsUp(got) != c.holdsUp {
				t.Errorf("got %s for %s with owners %q, holding up: %t", got.Verb, got.Reason, ownersIn(got), r.HoldsUp(got))
			}
		})
	}
}

func TestAManifestThatCannotBeBoundDropsNothing(t *testing.T) {
	wanted := bound(workWith(t, configMap, ""))
	typo := manifest.Parse(&workWith(t, `{apiVersion: v1, kind: Secert, metadata: {name: b, namespace: ns}}`, "").Spec)[0]
	typo.Err = &manifest.UnservedError{Kind: typo.Kind}
	mistyped, dropped := object.ID{Resource: "secrets", Namespace: "ns", Name: "b"}, object.ID{Resource: "secrets", Namespace: "ns", Name: "c"}
	listed := &inventory.Inventory{Entries: map[object.ID]inventory.Entry{wanted.Ref.ID(): {}, mistyped: {}, dropped: {}}}
	if got := Dropped(listed, []*manifest.Manifest{wanted, typo}, false); !slices.Equal(got, []object.ID{dropped}) {
		t.Errorf("dropped %v", got)
	}
	if got := Dropped(listed, nil, true); got != nil {
		t.Errorf("a complete work dropped %v", got)
	}
}
