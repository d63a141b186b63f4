package revision

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// DefaultTimeout leaves a minute of the five for which a hub goes without a heartbeat, even if the last was a minute old.
	DefaultTimeout = 3 * time.Minute
	// steadyTime is how long new pods must stay up once they have reached the hub. It is also the least time
	// that they get after an outage of the hub. Neither is more than a third of the timeout.
	steadyTime = time.Minute
	// crashLoop is how many restarts show that pods keep crashing.
	crashLoop = 3
	// mostDoublings bounds the wait for a good revision that cannot reach the hub either.
	mostDoublings = 4
)

// Agent is what is seen of one of the running revision's Deployments.
type Agent struct {
	Deployment string
	// Replaced is true once the pods of earlier revisions have stopped.
	Replaced bool
	// Stuck is true if a new pod has more to wait for than an image that is on its way.
	Stuck   bool
	Contact Contact
	// Problem says why there is no contact, if that is known.
	Problem string
	// Restarts is the most that a container of the trial's pods has had, and LastExit says how it ended.
	Restarts int32
	LastExit string
	// Rebooted is true if that was with its node.
	Rebooted bool
	// Ours is true of an image that is known not to exit for want of a hub.
	Ours bool
	// Election is how long its pods may take to find a lease vacant.
	Election time.Duration
}

// Contact is how far an agent's own pods have come.
type Contact int

// The values.
const (
	NoContact Contact = iota
	// Waiting is for a person on the hub, who has to approve a CSR or accept the cluster.
	Waiting
	Reached
)

func (s Settings) steady() time.Duration { return min(steadyTime, s.Timeout/3) }

// judgeTrial confirms the trial, ends it, or goes on with it.
func (d *Decision) judgeTrial(in Input) {
	r, t := &d.Record, d.Record.Trial
	if len(in.Agents) == 0 {
		return
	}
	replaced, reached, restarts := true, true, int32(0)
	for _, a := range in.Agents {
		replaced, reached, restarts = replaced && a.Replaced, reached && a.Contact == Reached, restarts+a.Restarts
	}
	if replaced && t.Replaced.IsZero() {
		t.Replaced, t.FailingSince = stamp(in.Now), metav1.Time{}
	}
	switch {
	case !replaced || !reached:
		t.ReachedSince = metav1.Time{}
	case t.ReachedSince.IsZero(), restarts != t.Restarts:
		t.ReachedSince, t.Restarts = stamp(in.Now), restarts
	}

	if r.KeepsWayBack() && !t.Forced && !in.Settings.Off {
		if rollback := d.failure(in); rollback != nil {
			rollback.Request, rollback.At, rollback.Change = t.Request, stamp(in.Now), t.Revision.changeFrom(r.Good)
			r.note(&t.Revision, RolledBack, in.Now)
			r.Trial, r.Rollback = nil, rollback
			d.Routes, d.Deadline = nil, in.Now
			return
		}
	}
	if t.ReachedSince.IsZero() {
		return
	}
	if steady := t.ReachedSince.Add(in.Settings.steady()); in.Now.Before(steady) {
		d.dueAt(steady)
	} else {
		d.confirm(in)
	}
}

func (d *Decision) confirm(in Input) {
	r := &d.Record
	r.note(&r.Trial.Revision, Confirmed, in.Now)
	r.Good, r.Trial, r.Lifted = &r.Trial.Revision, nil, 0
}

// failure runs the trial's clock, and returns why to go back, or nil.
func (d *Decision) failure(in Input) *Rollback {
	r, t := &d.Record, d.Record.Trial
	waiting := slices.ContainsFunc(in.Agents, func(a Agent) bool { return a.Contact == Waiting })
	exposed := slices.DeleteFunc(slices.Clone(in.Agents), func(a Agent) bool { return waiting || a.Contact == Reached || !a.Replaced && !a.Stuck })
	if len(exposed) == 0 {
		t.FailingSince = metav1.Time{}
	} else if t.FailingSince.IsZero() {
		t.FailingSince = stamp(in.Now)
	}
	check, checked := in.Checks[r.Good.Route()]
	hubDown := checked && !check.reaches() && !r.Blind
	worst := slices.MaxFunc(in.Agents, func(a, b Agent) int { return cmp.Compare(a.Restarts, b.Restarts) })
	if worst.Rebooted || (hubDown || t.HubDown) && !worst.Ours {
		t.Excused = worst.Restarts
	}
	crashing := worst.Restarts-t.Excused >= crashLoop
	if len(exposed) == 0 && !crashing {
		t.HubDown = false
		return nil
	}

	d.Routes = append(d.Routes, r.Good.Route())
	if crashing && (checked || worst.Ours) {
		return &Rollback{Cause: "its pods kept crashing: " + worst.LastExit}
	}
	if len(exposed) == 0 {
		return nil
	}

	// After a time in which the hub was down, or nobody looked, the pods get time to connect.
	timeout, excused := in.patience(exposed), in.Started
	if hubDown || t.HubDown {
		excused = in.Now
	}
	t.HubDown = hubDown || t.HubDown && !checked
	if earliest := stamp(excused.Add(in.Settings.steady() - timeout)); earliest.After(t.FailingSince.Time) {
		t.FailingSince = earliest
	}
	if deadline := t.FailingSince.Add(timeout); in.Now.Before(deadline) {
		d.dueAt(deadline)
	} else if checked {
		return &Rollback{Cause: fmt.Sprintf("its pods did not reach the hub within %s: %s", timeout, firstProblem(exposed)), Doubtful: true}
	}
	return nil
}

// patience is how long some agents have to reach the hub.
func (in Input) patience(agents []Agent) time.Duration {
	timeout := in.Settings.Timeout
	for _, a := range agents {
		timeout = max(timeout, a.Election)
	}
	return timeout
}

// judgeRollback takes a rollback back if the good revision could not reach the hub either: as soon as it does,
// and otherwise ever less often, since either revision may be the only one that can.
func (d *Decision) judgeRollback(in Input) {
	r := &d.Record
	if len(in.Agents) == 0 {
		return
	}
	since, patience := slices.MaxFunc([]time.Time{r.Rollback.At.Time, in.Started}, time.Time.Compare), in.patience(in.Agents)
	giveUp := since.Add(patience << min(r.Lifted+1, mostDoublings))
	switch reached := firstProblem(in.Agents) == ""; {
	case reached && !in.Now.After(since.Add(patience)):
		r.Rollback.Doubtful, r.Lifted = false, 0
	case reached, !in.Now.Before(giveUp):
		r.Rollback, r.Lifted = nil, r.Lifted+1
	default:
		d.dueAt(giveUp)
	}
}
