package plan

import (
	"cmp"
	"time"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/desired"
)

// manifestChecks are in order of precedence. Each may rely on those before it having found nothing.
var manifestChecks = []func(*decision) *Action{
	notRead,
	notInCopy,
	checkExpectedOwner,
	retryNotDue,
	orphanedByWork,
	executorRefused,
	readOnly,

	// There is no object.
	alreadyRan,
	missingFromCompleteWork,
	deleted,
	missing,

	// There is one.
	completed,
	delivered,
	manifestChanged,
	ownerRemoved,
	edited,
}

// ForManifest returns the next Action for a manifest's object.
func ForManifest(in Input) Action {
	d := &decision{in: in, state: in.State}
	if in.State.Drift != nil {
		d.state.Drift = new(*in.State.Drift)
		d.state.Drift.adoptAt = time.Time{}
	}
	action := firstFinding(manifestChecks, d, Action{Verb: None, Reason: UpToDate})
	action.State, action.Events = d.state, d.events
	return action
}

// Undisturbed reports whether a new state of an existing object calls for nothing that is not under way,
// and returns the State that has seen it.
func Undisturbed(in Input) (State, bool) {
	before := in.State
	if before.Drift != nil {
		in.State.Drift = new(*before.Drift)
	}
	in.State.See(in.Live.Object, in.Live.Owner)
	events := in.State.SeePause(in.Live.Object)
	action := ForManifest(in)
	after := action.State
	idle := (action.Verb == None || action.Verb == Wait) && len(events)+len(action.Events) == 0
	stillFailing := before.Failure == nil || action.Reason == RetryNotDue
	same := after.Entry == before.Entry && after.Deadline().Equal(before.Deadline()) && after.Drift.sameReport(before.Drift)
	return after, idle && stillFailing && same && before.RemovingSince == nil
}

// notRead spares the read of an object that was never seen, since the attempt to create it will tell.
func notRead(d *decision) *Action {
	strategy := d.in.Manifest.Strategy.Type
	creates := strategy == workv1.UpdateStrategyTypeUpdate || strategy == workv1.UpdateStrategyTypeCreateOnly
	untouched := d.state.Entry.UID == "" && d.state.Failure == nil && d.state.LastApplied.ObserveHash == 0
	if d.in.Live.Read || creates && untouched && !d.complete() && d.in.Permissions.Write == nil {
		return nil
	}
	return &Action{Verb: Read, Reason: NotRead}
}

// notInCopy lets a copy do no more than keep what was applied.
func notInCopy(d *decision) *Action {
	if d.in.FromCopy && !d.state.Applied(d.in.Manifest) {
		return &Action{Verb: None, Reason: NotInCopy}
	}
	return nil
}

// retryNotDue keeps a manifest that failed to its back-off, however busy its object is.
func retryNotDue(d *decision) *Action {
	m, failure := d.in.Manifest, d.state.Failure
	if !failure.blocks(d.in.Now) || d.state.Applied(m) || d.in.Live.JustDeleted {
		return nil
	}
	if failure.tried != m.ApplyHash || d.state.LastApplied.ObserveHash != m.ObserveHash {
		return nil
	}
	return &Action{Verb: Wait, Reason: RetryNotDue, Until: failure.Retry.At}
}

// orphanedByWork needs nothing else to succeed first, or the object would go with the work.
func orphanedByWork(d *decision) *Action {
	if live := d.in.Live; live.Object != nil && !d.in.Manifest.Owned {
		return live.orphan(OrphanedByWork, live.Predecessors)
	}
	return nil
}

func executorRefused(d *decision) *Action {
	if err := d.in.Permissions.Write; err != nil {
		return &Action{Verb: Fail, Reason: ExecutorRefused, Err: err}
	}
	return nil
}

func readOnly(d *decision) *Action {
	if !d.in.Manifest.ReadOnly() {
		return nil
	}
	if d.in.Live.Object == nil {
		d.state.Entry.UID = ""
	}
	d.state.markApplied(d.in.Manifest)
	return &Action{Verb: None, Reason: ReadOnly}
}

// hasRun reports whether an object that is to run once has existed.
func (d *decision) hasRun() bool {
	return d.in.Manifest.RunsOnce() && (d.state.Entry.UID != "" || d.in.Complete)
}

// alreadyRan leaves an object that is to run once deleted, until its manifest changes.
func alreadyRan(d *decision) *Action {
	if d.in.Live.Object != nil || !d.hasRun() || !d.sameManifest() {
		return nil
	}
	d.state.markApplied(d.in.Manifest)
	d.state.Entry.Complete = d.state.Entry.Complete || d.in.Complete
	return &Action{Verb: None, Reason: AlreadyRan}
}

func missingFromCompleteWork(d *decision) *Action {
	if d.in.Live.Object != nil || !d.in.WorkComplete || d.hasRun() {
		return nil
	}
	d.state.Drift = nil
	return &Action{Verb: None, Reason: Complete}
}

func missing(d *decision) *Action {
	if d.in.Live.Object == nil {
		return &Action{Verb: Create, Reason: Missing}
	}
	return nil
}

// completed changes nothing but ownership. That still follows the work, to a new hub for one, but
// only of what a work delivered.
func completed(d *decision) *Action {
	if !d.complete() || !d.in.WorkComplete && !d.sameManifest() {
		return nil
	}
	d.state.Drift = nil
	adopt := inherit(d.in)
	if d.state.Entry.ManifestHash != 0 && d.in.Manifest.Owned {
		adopt = d.in.Live.adopt(Complete)
	}
	return cmp.Or(adopt, &Action{Verb: None, Reason: Complete})
}

// delivered counts a manifest as applied without a write, if its strategy has nothing to add, or if
// only the strategy changed while repair is paused. The later checks then look for drift.
func delivered(d *decision) *Action {
	m := d.in.Manifest
	if d.state.Applied(m) {
		return nil
	}
	stands, err := desired.Delivered(m, d.in.Live.Object)
	if err != nil {
		return &Action{Verb: Fail, Reason: BadManifest, Err: err}
	}
	// A restart forgets by which strategy it was applied, and that must not undo an edit that is to stay.
	spared := d.state.Drift.paused(d.in.Now) || d.in.Policy.Report && d.state.LastApplied.ApplyHash == 0
	if !stands && (!d.sameManifest() || !spared) {
		return nil
	}
	if adopt := d.in.Live.adopt(Delivered); adopt != nil && m.Owned {
		return adopt
	}
	d.state.Entry.ManifestHash, d.state.LastApplied.ApplyHash, d.state.Entry.Residue = m.ManifestHash, m.ApplyHash, 0
	return nil
}

func manifestChanged(d *decision) *Action {
	if !d.state.Applied(d.in.Manifest) {
		return &Action{Verb: Update, Reason: ManifestChanged}
	}
	return nil
}

// inherit adopts an object whose manifest is not applied, if another work owns it, or this one did
// under another hub. That one will leave the object to this work, with which it must then go.
func inherit(in Input) *Action {
	if in.Manifest.Owned && len(in.Live.Owner.Others(in.Live.Object)) > 0 {
		return in.Live.adopt(Inherited)
	}
	return nil
}
