package plan

import (
	"cmp"
	"time"

	"k8s.io/utils/ptr"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

// freeRepairs is how many repairs in a row are taken for chance, and not for a fight.
const freeRepairs = 3

// Drift is an object's departure from its manifest, and the history of its repairs.
type Drift struct {
	// Cause is Deleted or Edited, or empty while there is nothing to repair.
	Cause Reason
	// Conflict tells the hub of a fight.
	Conflict string

	since, repairAt time.Time
	// policy is what repairAt was worked out by. repairAt is zero if the object is not to be repaired.
	policy RepairPolicy
	editor string
	// confirmed is the difference that a dry run has shown to be an edit, and edits is where.
	confirmed object.Hash
	edits     []merge.Path
	// rivalLeft is true if the last other work has let go of the object, and may have left its content.
	rivalLeft bool
	// adoptAt is when a removed owner reference is put back, if that has to wait.
	adoptAt time.Time

	// pause is the value of the annotation that gave pausedUntil.
	pause       string
	pausedUntil time.Time
	// repairs counts the writes of content, and adoptions those of the owner reference alone.
	repairs, adoptions streak
}

// Report says how the object departs from its manifest, without any value. Both are empty if it does not.
func (d *Drift) Report() (reason, message string) {
	if d == nil {
		return "", ""
	}
	when := "; repairing at " + d.repairAt.UTC().Format(time.RFC3339)
	if d.repairAt.IsZero() {
		when = "; not repairing, since drift-repair is report"
	}
	switch {
	case d.Conflict != "":
		return "Contested", d.Conflict
	case d.Cause == Deleted:
		return "Deleted", "It was deleted" + when
	case d.Cause == Edited:
		return "Edited", cmp.Or(d.editor, "another work") + " changed " + describe(d.edits) + when
	}
	return "", ""
}

func (d *Drift) sameReport(other *Drift) bool {
	_, a := d.Report()
	_, b := other.Report()
	return a == b
}

func (d *Drift) paused(now time.Time) bool { return d != nil && now.Before(d.pausedUntil) }

func (d *Drift) afterPause(t time.Time) time.Time {
	if d.paused(t) {
		return d.pausedUntil
	}
	return t
}

// withoutRival returns a copy for which any fight with another work is over.
func (d *Drift) withoutRival() *Drift {
	next := ptr.Deref(d, Drift{})
	next.rivalLeft, next.repairs = true, streak{}
	return &next
}

// schedule works out when to repair. A delayed repair leaves people the time to look at what they did.
func (d *Drift) schedule(cause Reason, delayed bool, policy RepairPolicy, now time.Time) {
	if d.Cause != cause {
		d.Cause, d.since, d.editor = cause, now, ""
	}
	delay := d.repairs.delay(d.since, policy)
	if delayed {
		delay = policy.Delay
	}
	d.repairAt, d.policy = d.afterPause(d.since.Add(delay)), policy
	if !d.repairs.fighting() {
		d.Conflict = ""
	}
}

// repaired counts a repair. A fight is over if nobody strikes back within the policy's delay.
func (d *Drift) repaired(conflict string, policy RepairPolicy, now time.Time) {
	d.repairs.add(now)
	if conflict != "" {
		d.Conflict, d.repairAt = conflict, now.Add(policy.Delay)
	}
}

// settle notes that the object is as it should be.
func (d *Drift) settle(now time.Time) {
	if d != nil && (d.Cause != "" || !now.Before(d.repairAt)) {
		d.end()
	}
}

func (d *Drift) end() {
	if d != nil {
		d.Cause, d.Conflict, d.repairAt, d.editor = "", "", time.Time{}, ""
		d.confirmed, d.edits, d.rivalLeft = 0, nil, false
	}
}

// streak counts repairs that were undone before long.
type streak struct {
	count int
	last  time.Time
}

func (s *streak) add(now time.Time) { s.count, s.last = s.count+1, now }

func (s *streak) fighting() bool { return s.count >= freeRepairs }

// delay returns how long to leave a change that was made at t. A change after a long peace ends the streak.
func (s *streak) delay(t time.Time, policy RepairPolicy) time.Duration {
	if t.Sub(s.last) > policy.Delay {
		s.count = 0
	}
	if !s.fighting() {
		return 0
	}
	return task.Backoff{First: 2 * time.Second, Max: policy.Delay}.Delay(s.count - freeRepairs)
}
