package plan

import (
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/ignore"
	"example.com/klusterlet/pkg/internal/work/merge"
)

// deleted restores an object at once, unless it is a finished Job or Pod, or keeps being deleted.
func deleted(d *decision) *Action {
	if d.in.Live.Object != nil || d.state.Entry.UID == "" || !d.sameManifest() {
		return nil
	}
	d.state.LastApplied.ApplyHash = d.in.Manifest.ApplyHash
	drift := d.state.drift()
	fresh := drift.Cause != Deleted
	drift.schedule(Deleted, d.state.LastSeen.Finished, d.in.Policy, d.in.Now)
	if fresh && drift.repairs.fighting() {
		drift.Conflict = "Something keeps deleting this object, so its repair backs off"
		d.warn("RepairBackOff", drift.Conflict+d.when())
	}
	return d.repairWhenDue(Action{Verb: Create, Reason: Deleted})
}

// ownerRemoved puts back the owner reference. Where that has to wait, the content is still checked.
func ownerRemoved(d *decision) *Action {
	m, live := d.in.Manifest, d.in.Live
	if !m.Owned || live.Owner.Owns(live.Object) {
		return nil
	}
	drift := d.state.drift()
	at := drift.afterPause(drift.adoptions.last.Add(drift.adoptions.delay(d.in.Now, d.in.Policy)))
	if d.in.Now.Before(at) && d.state.LastApplied.ObserveHash == m.ObserveHash {
		drift.adoptAt = at
		return nil
	}
	adopt := live.adopt(OwnerRemoved)
	if adopt != nil {
		drift.adoptions.add(d.in.Now)
	}
	return adopt
}

// edited undoes an edit in due time. Some differences are the server's doing, so only one that a
// dry run would remove counts.
func edited(d *decision) *Action {
	difference, err := desired.Compare(d.in.Manifest, d.in.Live.Object)
	var selector *ignore.Error
	switch {
	case errors.As(err, &selector):
		// An OnSpokeChange selector is not needed to apply, so works out there have bad ones. Not
		// knowing what it spares, we repair nothing.
		d.state.Drift.settle(d.in.Now)
		return &Action{Verb: None, Reason: BadSelector, Err: err}
	case err != nil:
		return &Action{Verb: Fail, Reason: BadManifest, Err: err}
	case difference.Hash == 0, difference.Hash == d.state.Entry.Residue:
		d.state.Drift.settle(d.in.Now)
		return nil
	case d.state.Drift == nil, d.state.Drift.confirmed != difference.Hash:
		return &Action{Verb: DryRun, Reason: Edited, Difference: difference}
	}
	drift := d.state.Drift
	if d.in.FromCopy && merge.AgentWrote(d.in.Live.Object, drift.edits) {
		drift.Cause, drift.repairAt = "", time.Time{}
		return &Action{Verb: None, Reason: NewerThanCopy}
	}
	difference.Paths = drift.edits
	manager := merge.Editor(d.in.Live.Object, drift.edits)
	// What another work has left behind is nobody's edit to look at.
	leftBehind := drift.rivalLeft && manager == ""
	drift.schedule(Edited, !d.in.Policy.Immediate && !leftBehind, d.in.Policy, d.in.Now)
	stands := d.in.Policy.Report && !leftBehind
	if stands {
		drift.repairAt, drift.repairs, drift.Conflict = time.Time{}, streak{}, ""
	}
	if !leftBehind {
		d.announceEditor(editorOf(d.in.Live, manager), describe(drift.edits))
	}
	if stands {
		return &Action{Verb: Wait, Reason: Edited, Difference: difference}
	}
	return d.repairWhenDue(Action{Verb: Repair, Reason: Edited, Difference: difference})
}

func (d *decision) repairWhenDue(repair Action) *Action {
	switch failure := d.state.Failure; {
	case d.in.Now.Before(d.state.Drift.repairAt):
		repair.Verb, repair.Until = Wait, d.state.Drift.repairAt
	case failure.blocks(d.in.Now) && failure.Unapplied:
		repair.Verb, repair.Reason, repair.Until = Wait, RetryNotDue, failure.Retry.At
	}
	return &repair
}

// announceEditor tells once of each editor.
func (d *decision) announceEditor(editor, fields string) {
	drift := d.state.Drift
	if editor == drift.editor {
		return
	}
	drift.editor = editor
	d.warn("ObjectEdited", fmt.Sprintf("%s changed %s%s", editor, fields, d.when()))
	if drift.repairs.fighting() {
		drift.Conflict = fmt.Sprintf("Repair backs off, because %s keeps changing %s: to leave that to it, use ServerSideApply with ignoreFields", editor, fields)
		d.warn("RepairBackOff", drift.Conflict)
	}
}

func (d *decision) warn(reason, message string) {
	d.events = append(d.events, Event{corev1.EventTypeWarning, reason, message})
}

func (d *decision) when() string {
	switch at := d.state.Drift.repairAt; {
	case at.IsZero():
		return "; not repairing"
	case d.in.Now.Before(at):
		return "; repairing at " + at.UTC().Format(time.RFC3339)
	}
	return "; repairing now"
}

func editorOf(live Live, manager string) string {
	if manager != "" {
		return fmt.Sprintf("field manager %q", manager)
	}
	if others := live.Owner.Others(live.Object); len(others) > 0 {
		_, work, _ := strings.Cut(others[0], "-")
		return fmt.Sprintf("field manager \"work-agent\", for work %q,", work)
	}
	// The server records who sets a field, but not who removes one.
	return "an unknown field manager"
}

func describe(paths []merge.Path) string {
	const shown = 5
	var fields []string
	for _, path := range paths[:min(len(paths), shown)] {
		fields = append(fields, path.String())
	}
	if len(paths) > shown {
		fields = append(fields, fmt.Sprintf("and %d more", len(paths)-shown))
	}
	return strings.Join(fields, ", ")
}
