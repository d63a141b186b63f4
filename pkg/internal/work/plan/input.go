package plan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Input is all that the decision on one manifest may depend on.
type Input struct {
	Manifest *manifest.Manifest
	// State has the inventory entry, and what was last applied.
	State       State
	Live        Live
	Permissions Permissions
	// Complete is true if a rule has found the object complete, and WorkComplete if the whole work is.
	Complete, WorkComplete bool
	// FromCopy is true if the manifest is from the work's stored copy, and the hub has not confirmed it.
	FromCopy bool
	Policy   RepairPolicy
	Now      time.Time
}

// Live is the object on the cluster, and who the work is there.
type Live struct {
	// Read is false until the object has been fetched, or has come with an event.
	Read bool
	// Object is nil if there is none.
	Object *object.Object
	// JustDeleted is true if the watch has just told of its deletion.
	JustDeleted bool
	// OwnersWritten is true if its owner references have just been written. What the server made of
	// them stands, since some drop them.
	OwnersWritten bool

	Owner object.Owner
	// Predecessors name the AppliedManifestWorks that stood for the same work under other hubs.
	Predecessors []string
}

// Permissions is what the work's executor may do with one manifest. The zero value allows everything.
type Permissions struct {
	// Write and Read are nil where allowed. Read is for feedback and condition rules.
	Write, Read error
}

// RepairPolicy says when edits are undone.
type RepairPolicy struct {
	// Report leaves edits for good.
	Immediate, Report bool
	// Delay is how long an edit stands unless Immediate, and the longest that anything is put off.
	Delay time.Duration
}

// In returns the policy in one of names.DriftRepairModes. Any other mode changes nothing.
func (p RepairPolicy) In(mode string) RepairPolicy {
	if slices.Contains(names.DriftRepairModes, mode) {
		p.Immediate, p.Report = mode == names.DriftRepairImmediate, mode == names.DriftRepairReport
	}
	return p
}

// adopt returns the Action that makes the work an owner, or nil if it is one.
func (l Live) adopt(reason Reason) *Action {
	return l.setOwners(Adopt, reason, l.Owner.Set(l.Object.GetOwnerReferences(), true))
}

// orphan returns the Action that lets go of the object, or nil if there is nothing to let go. The
// predecessors let go with the work, or their eviction would delete what the work has orphaned.
func (l Live) orphan(reason Reason, predecessors []string) *Action {
	owners := slices.DeleteFunc(l.Owner.Set(l.Object.GetOwnerReferences(), false), func(r metav1.OwnerReference) bool {
		return object.IsWork(r) && slices.Contains(predecessors, r.Name)
	})
	return l.setOwners(Orphan, reason, owners)
}

func (l Live) setOwners(verb Verb, reason Reason, owners []metav1.OwnerReference) *Action {
	if l.OwnersWritten || object.SameOwners(owners, l.Object) {
		return nil
	}
	return &Action{Verb: verb, Reason: reason, Owners: owners}
}

// decision is one run of the checks. They may change State, which is the decision's own copy.
type decision struct {
	in     Input
	state  State
	events []Event
}

// complete reports whether completion forbids changes to the object.
func (d *decision) complete() bool { return d.in.Complete || d.in.WorkComplete }

// sameManifest reports whether the object was last given this manifest, by whichever strategy.
func (d *decision) sameManifest() bool {
	return d.state.Entry.ManifestHash == d.in.Manifest.ManifestHash
}
