// Package plan makes every decision about a work and its objects. It makes no request and is handed
// the time, so each decision can be tested in a table, and shown before it is carried out.
//
// ForWork says what a work needs, ForManifest what one of its manifests does, and ForRemoval what
// becomes of an object that is no longer wanted. Each runs a list of small checks, and the first that
// finds something decides. AfterWrite and AfterRefusal say what the server's answer leaves to do.
package plan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/work/desired"
)

// Action is the next thing to do with one object.
type Action struct {
	Verb   Verb
	Reason Reason
	// Force makes a server-side apply override conflicts, even if the work does not ask for that.
	Force bool
	// Until is when a Wait ends. Zero leaves that to a watch.
	Until time.Time
	// Owners are the references that Adopt, Orphan and HandOver leave on the object.
	Owners []metav1.OwnerReference
	// Annotations are those that Adopt sets in the same write.
	Annotations map[string]*string
	// Heir is the AppliedManifestWork to which HandOver gives the object.
	Heir string
	// Difference is how the object departs from its manifest, where that is the Reason.
	Difference desired.Difference
	// Err is why the manifest fails all the same. With None it is only worth a log line.
	Err error
	// Events are for the cluster's users.
	Events []Event
	// State is what to remember of the object, whether or not the action succeeds.
	State State
}

// Final reports whether the Action ends the reconcile of its object. After any other, carry it out
// and ask again with the result.
func (a Action) Final() bool {
	return !slices.Contains([]Verb{Read, DryRun, Adopt, Orphan, HandOver, Delete}, a.Verb)
}

// Applies reports whether the Action gives the object its manifest. Ask AfterWrite or AfterRefusal what follows.
func (a Action) Applies() bool {
	return slices.Contains([]Verb{Create, Update, Repair, Recreate}, a.Verb)
}

// firstFinding runs checks until one returns an Action.
func firstFinding[T any](checks []func(T) *Action, input T, otherwise Action) Action {
	for _, check := range checks {
		if action := check(input); action != nil {
			return *action
		}
	}
	return otherwise
}

// Verb is what an Action does.
type Verb string

// These verbs change nothing.
const (
	None Verb = "None"
	Wait Verb = "Wait"
	// Fail reports that the manifest cannot be applied.
	Fail Verb = "Fail"
	// Read and DryRun fetch what the decision needs.
	Read   Verb = "Read"
	DryRun Verb = "DryRun"
)

// These verbs write.
const (
	Create Verb = "Create"
	Update Verb = "Update"
	// Repair undoes an edit. Unlike Update, it leaves the fields that are ignored OnSpokeChange.
	Repair   Verb = "Repair"
	Recreate Verb = "Recreate"
	// Adopt and Orphan write the owner references and Action.Annotations, and nothing else.
	Adopt  Verb = "Adopt"
	Orphan Verb = "Orphan"
	// HandOver lists the object in another work's inventory, and then makes that its owner.
	HandOver Verb = "HandOver"
	Delete   Verb = "Delete"
)

// Reason is the finding behind an Action.
type Reason string

// The reasons for a manifest's object.
const (
	NotRead         Reason = "NotRead"
	RetryNotDue     Reason = "RetryNotDue"
	OrphanedByWork  Reason = "OrphanedByWork"
	ExecutorRefused Reason = "ExecutorRefused"
	ReadOnly        Reason = "ReadOnly"
	AlreadyRan      Reason = "AlreadyRan"
	Complete        Reason = "Complete"
	Missing         Reason = "Missing"
	ManifestChanged Reason = "ManifestChanged"
	BadManifest     Reason = "BadManifest"
	// Delivered is an existing object to which the strategy has nothing to add.
	Delivered Reason = "Delivered"
	// Inherited is an object that another work will leave to this one.
	Inherited    Reason = "Inherited"
	Deleted      Reason = "Deleted"
	Edited       Reason = "Edited"
	OwnerRemoved Reason = "OwnerRemoved"
	BadSelector  Reason = "BadSelector"
	UpToDate     Reason = "UpToDate"
	// NotInCopy is a manifest that its object had not taken when the work's copy was stored.
	NotInCopy Reason = "NotInCopy"
	// NewerThanCopy is an object to which a work agent has given other content than the copy has.
	NewerThanCopy Reason = "NewerThanCopy"
	// OwnerConflict is an object that does not match its expectedOwner.
	OwnerConflict Reason = "OwnerConflict"
	// Unannotated is an object that is adopted under the policy AdoptIfUnannotated.
	Unannotated Reason = "Unannotated"
)

// The further reasons for an object that is no longer wanted.
const (
	NotCurrent  Reason = "NotCurrent"
	Gone        Reason = "Gone"
	NotOwned    Reason = "NotOwned"
	Shared      Reason = "Shared"
	HandingOver Reason = "HandingOver"
	Terminating Reason = "Terminating"
	// Needed is a Namespace or a CustomResourceDefinition that would take a wanted object with it.
	Needed Reason = "Needed"
	// MayMove is an object that was dropped so lately that its new work may be on the way.
	MayMove Reason = "MayMove"
	// Abandoned is an object that the agent may not remove, and leaves to the garbage collector.
	Abandoned Reason = "Abandoned"
	Unwanted  Reason = "Unwanted"
)

// Event is the content of a Kubernetes event about the object.
type Event struct{ Type, Reason, Message string }
