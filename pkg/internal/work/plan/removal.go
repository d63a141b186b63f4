package plan

import (
	"cmp"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

const (
	// handOverCheck is how often to look whether the other work has adopted an object.
	handOverCheck = time.Second
	// MoveTime is how long a dropped object is left, in case the same change gives it to another work.
	MoveTime = 4 * time.Second
)

// Removal is all that the decision on an object that is no longer wanted may depend on.
type Removal struct {
	ID    object.ID
	State State
	// InventoryUID is the object's UID before Live was read.
	InventoryUID types.UID
	Live         Live
	// Err is why the last request for the object failed.
	Err error
	// Current is true if all that the hub did before the last edit of Work is known.
	Current bool
	// Work is nil in an eviction.
	Work *workv1.ManifestWork
	// Recalled is true if Work's spec is from its stored copy, which may be behind what was applied.
	Recalled    bool
	AppliedWork *workv1.AppliedManifestWork
	// Finalizing is true if the AppliedManifestWork goes once its objects have.
	Finalizing bool
	// Interest is the greatest that any manifest has, and Heir the AppliedManifestWork of that
	// manifest's work, if it has one.
	Interest Interest
	Heir     object.Owner
	// CoOwnersInConflict is true if the object matches the expectedOwner of none of its other owners, which would therefore never delete it.
	CoOwnersInConflict bool
	// Successor, unless zero, stands for Work under the current hub, and takes all that is left.
	Successor object.Owner
	// NeededBy describes a wanted object that would be deleted with this one, if there is any.
	NeededBy string
	Policy   RepairPolicy
	Now      time.Time
}

// removalChecks are in order of precedence. Each may rely on those before it having found nothing.
var removalChecks = []func(Removal) *Action{
	unremovable, unseen, gone, checkExpectedOwnerForRemoval, notOwned, kept, bequeathed, terminating, handingOver, needed, mayMove,
}

// ForRemoval returns the next Action for an object that is no longer wanted. None means that the
// work is done with it.
func ForRemoval(r Removal) Action {
	if !r.Current {
		// The object may have been orphaned, or given to another work, since we last heard.
		return Action{Verb: Wait, Reason: NotCurrent, State: r.State}
	}
	// Should its manifest come back, it is applied afresh.
	s := &r.State
	s.Entry.ManifestHash, s.Entry.Residue, s.LastApplied = 0, 0, LastApplied{}
	s.RemovingSince = cmp.Or(s.RemovingSince, new(r.Now))
	action := firstFinding(removalChecks, r, Action{Verb: Delete, Reason: Unwanted})
	action.State = r.State
	return action
}

// unremovable gives up on an object where that can lose nothing and leak nothing, so that no work hangs on it.
func unremovable(r Removal) *Action {
	seen := r.State.LastSeen
	// The garbage collector deletes what the AppliedManifestWork alone still owns, wanted or not.
	spared := seen.Exists && !seen.Sole || r.State.Entry.Orphaned
	// It does not check expectedOwner either.
	unwanted := r.keepReason() == "" && r.Interest <= Observes && r.NeededBy == "" && r.State.Entry.ExpectedOwner == nil
	switch {
	case r.Err == nil:
		return nil
	case r.InventoryUID == "" && !seen.Exists && (!object.Transient(r.Err) || r.overdue()):
		// Nothing says that it was ever made.
		return &Action{Verb: None, Reason: NotOwned}
	case r.Finalizing && object.Unauthorized(r.Err) && (spared || unwanted):
		return &Action{Verb: None, Reason: Abandoned}
	}
	return &Action{Verb: Fail, Reason: Unwanted, Err: r.Err}
}

// unseen spares the read of an object that is simply deleted. If what the watch last told of it is
// out of date, the delete's precondition fails. An object with an expectedOwner is always read.
func unseen(r Removal) *Action {
	seen := r.State.LastSeen
	if r.Live.Read || seen.Known && seen.Sole && r.keepReason() == "" && r.heir().Name == "" && r.State.Entry.ExpectedOwner == nil {
		return nil
	}
	return &Action{Verb: Read, Reason: NotRead}
}

func gone(r Removal) *Action {
	if !r.State.LastSeen.Exists {
		return &Action{Verb: None, Reason: Gone}
	}
	return nil
}

// notOwned leaves alone an object that someone else has made or taken over.
func notOwned(r Removal) *Action {
	if r.State.LastSeen.Owned || r.orphans() || r.reclaims() {
		return nil
	}
	return &Action{Verb: None, Reason: NotOwned}
}

// kept lets go of an object that is to stay.
func kept(r Removal) *Action {
	reason := r.keepReason()
	if reason == "" {
		return nil
	}
	var predecessors []string
	if r.orphans() {
		predecessors = r.Live.Predecessors
	}
	return cmp.Or(r.Live.orphan(reason, predecessors), &Action{Verb: None, Reason: reason})
}

// bequeathed gives an object to the work that wants it but could not adopt it, so that it goes with that.
func bequeathed(r Removal) *Action {
	heir := r.heir()
	if heir.Name == "" {
		return nil
	}
	owners := heir.Set(r.Live.Owner.Set(r.Live.Object.GetOwnerReferences(), false), true)
	action := r.Live.setOwners(HandOver, HandingOver, owners)
	if action == nil {
		return &Action{Verb: None, Reason: HandingOver}
	}
	action.Heir = heir.Name
	return action
}

// terminating holds up the objects of lower ranks. Not for ever, as its finalizer may in turn wait
// for one of them.
func terminating(r Removal) *Action {
	switch {
	case !r.State.LastSeen.Terminating:
		return nil
	case r.overdue():
		return &Action{Verb: Wait, Reason: Terminating}
	}
	return &Action{Verb: Wait, Reason: Terminating, Until: r.State.RemovingSince.Add(r.Policy.Delay)}
}

// handingOver keeps an object that moves to another work from being deleted before that has adopted it.
func handingOver(r Removal) *Action {
	if r.Interest >= Owns {
		return &Action{Verb: Wait, Reason: HandingOver, Until: r.Now.Add(handOverCheck)}
	}
	return nil
}

func needed(r Removal) *Action {
	if r.NeededBy != "" {
		return &Action{Verb: Wait, Reason: Needed}
	}
	return nil
}

func mayMove(r Removal) *Action {
	if until := r.State.RemovingSince.Add(MoveTime); !r.Finalizing && r.Now.Before(until) {
		return &Action{Verb: Wait, Reason: MayMove, Until: until}
	}
	return nil
}

// keepReason returns why the work must simply let go of the object, or "".
func (r Removal) keepReason() Reason {
	// Nobody asked for an eviction, so any use of the object outweighs it.
	evicting := r.Work == nil
	redelivering := r.Finalizing && !evicting && r.Work.DeletionTimestamp == nil && r.Successor.Name == ""
	switch {
	case r.orphans():
		return OrphanedByWork
	case r.State.LastSeen.Owned && !r.State.LastSeen.Sole && !r.CoOwnersInConflict, r.Interest == Orphans, r.Interest == Observes && evicting:
		return Shared
	case r.NeededBy != "" && r.Interest < Owns && (evicting || redelivering):
		return Needed
	}
	return ""
}

// heir returns the AppliedManifestWork that is to own the object in place of this one, or zero.
func (r Removal) heir() object.Owner {
	switch {
	case r.Interest == Owns, r.Interest == Pending && r.overdue():
		return r.Heir
	case r.Interest == Pending:
		return object.Owner{}
	}
	return r.Successor
}

// Doomed reports whether an eviction would delete the object, as far as that was last seen.
func (r Removal) Doomed() bool {
	seen := r.State.LastSeen
	return r.Interest == NoInterest && r.NeededBy == "" && (!seen.Known || seen.Exists && seen.Owned && !seen.Terminating && !seen.OwnerMismatch)
}

// orphans goes by the work as it is now.
func (r Removal) orphans() bool {
	return slices.Contains(r.AppliedWork.Finalizers, metav1.FinalizerOrphanDependents) ||
		r.Work != nil && !manifest.ConfigFor(&r.Work.Spec, r.ID).Owned
}

// reclaims reports whether a work that is being deleted has stopped orphaning an object, too lately
// for its owner reference to be back. An executor was never asked whether it may delete the object.
func (r Removal) reclaims() bool {
	live := r.Live.Object
	if r.Recalled || !r.State.Entry.Orphaned || live.GetUID() != r.InventoryUID || len(r.Live.Owner.Others(live)) > 0 {
		return false
	}
	named := func(m *manifest.Manifest) bool { return m.Kind.Kind == live.GetKind() && m.MayMean(r.ID) }
	return r.Work != nil && r.Work.DeletionTimestamp != nil && r.Work.Spec.Executor == nil && slices.ContainsFunc(manifest.Parse(&r.Work.Spec), named)
}

// overdue reports whether the object has been waited for long enough.
func (r Removal) overdue() bool { return r.Now.Sub(*r.State.RemovingSince) > r.Policy.Delay }

// Rank orders removals, highest first. They go against the apply order, so that a custom resource is
// finalized while its controller and its definition are still there. What is orphaned goes before
// all, lest it be lost to a deletion that hangs. Cluster roles and their bindings go after all, since
// they may be what lets the agent remove the rest.
func (r Removal) Rank() int {
	switch {
	case r.orphans():
		return manifest.Rank("") + 2
	case r.ID.Group == rbacv1.GroupName && r.ID.Namespace == "":
		return 0
	}
	return manifest.Rank(r.ID.Resource) + 1
}

// HoldsUp reports whether the lower ranks have to wait, given the object's last Action.
func (r Removal) HoldsUp(last Action) bool {
	r.State = last.State
	return !r.overdue() && (last.Verb == Fail && Classify(last.Err) == Transient || last.Reason == Terminating)
}

// Dropped returns the inventory's objects that no manifest names any more. A complete work drops none.
func Dropped(listed *inventory.Inventory, manifests []*manifest.Manifest, workComplete bool) []object.ID {
	if workComplete {
		return nil
	}
	wanted := map[object.ID]bool{}
	var unbound []*manifest.Manifest
	for _, m := range manifests {
		wanted[m.Ref.ID()] = true
		if m.Err != nil {
			unbound = append(unbound, m)
		}
	}
	var dropped []object.ID
	for id := range listed.Entries {
		if !wanted[id] && !slices.ContainsFunc(unbound, func(m *manifest.Manifest) bool { return m.MayMean(id) }) {
			dropped = append(dropped, id)
		}
	}
	return dropped
}
