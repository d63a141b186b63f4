package revision

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/route"
)

// Input is all that a decision may depend on.
type Input struct {
	Now time.Time
	// Started is when this operator began to lead, or its clock was last set. Before that, nobody was looking.
	Started time.Time
	// Wanted is what the Klusterlet asks for, or nil if that is not valid.
	Wanted *Revision
	// Request is a digest of all that a user can change of it. A rollback stands while that does.
	Request  string
	Settings Settings
	// Agents are those of the Record's running revision. They are needed while Record.Observes.
	Agents []Agent
	// Checks has the results for the routes that the last Decision asked about.
	Checks map[route.Route]Check
	// Blind is Record.Blind as it is now, or nil while the agents are not connected.
	Blind *bool
	// Successor is the image of the operator that is about to replace this one, if any.
	Successor string
}

// Settings are a Klusterlet's annotations about its rollouts.
type Settings struct {
	// Off neither holds nor goes back.
	Off bool
	// Timeout is how long new pods have to reach the hub.
	Timeout time.Duration
	// Force lets one change through for each new value.
	Force string
}

// Check is whether the operator reaches the hub by a route.
type Check struct {
	// Failure is empty if it does.
	Failure string
	// Elsewhere is true if, failing that, it reaches the hub that the bootstrap secret leads to.
	Elsewhere bool
	// Heartbeat is the agent's last on the hub, if that was asked for.
	Heartbeat time.Time
}

func (c Check) reaches() bool { return c.Failure == "" || c.Elsewhere }

// Decision is what is to run.
type Decision struct {
	Record Record
	// Reason and Message say why that is not what the Klusterlet asks for. Without them it is, or the Klusterlet is not valid.
	Reason, Message string
	// Routes are to be checked.
	Routes []route.Route
	// Deadline is when time alone may change the decision, or zero.
	Deadline time.Time
}

// KeepsWayBack reports whether all that Good needs must be left in place.
func (r *Record) KeepsWayBack() bool {
	return r.Trial != nil && r.Good != nil && r.Good.ID != r.Trial.Revision.ID
}

// Observes reports whether the next decision needs Input.Agents.
func (r *Record) Observes() bool { return r.Trial != nil || r.Rollback != nil && r.Rollback.Doubtful }

// Decide returns what is to run. It changes neither argument.
func Decide(last Record, in Input) Decision {
	d := &Decision{Record: last}
	r := &d.Record
	if r.Trial != nil {
		r.Trial = new(*r.Trial)
		notAfter(in.Now, &r.Trial.Began, &r.Trial.Replaced, &r.Trial.FailingSince, &r.Trial.ReachedSince)
		d.judgeTrial(in)
	} else if r.Observes() {
		r.Rollback = new(*r.Rollback)
		notAfter(in.Now, &r.Rollback.At)
		d.judgeRollback(in)
	}
	if in.Wanted != nil {
		d.follow(in)
	}
	return *d
}

// follow takes up what the Klusterlet asks for, if it may be.
func (d *Decision) follow(in Input) {
	r, wanted := &d.Record, in.Wanted
	force := in.Settings.Force != "" && in.Settings.Force != r.Forced
	if r.Rollback != nil && (r.Rollback.Request != in.Request || in.Settings.Off || d.onlyWayLeft(in)) {
		r.Rollback = nil
	}
	switch running := r.Running(); {
	case r.Rollback != nil:
		d.Reason = names.ReasonRolledBack
		d.Message = fmt.Sprintf("The change (%s) was undone at %s, because %s. The agents run revision %s, of generation %d; "+
			"fix: correct the Klusterlet, or to try it again as it is, give the annotation %s a new value",
			r.Rollback.Change, r.Rollback.At.UTC().Format(time.RFC3339), r.Rollback.Cause, r.Good.ID, r.Good.Generation, names.RetryRollout)
	case running != nil && running.ID == wanted.ID:
		d.refresh(in, force)
	case running == nil, force, in.Settings.Off, !d.awaitsOperator(in, running) && !d.holds(in, running):
		d.begin(in, force)
	}
}

// onlyWayLeft reports whether a route that was undone has become the one that works, as after a change of the network.
func (d *Decision) onlyWayLeft(in Input) bool {
	old, next := d.Record.Good.Route(), in.Wanted.Route()
	if old == next {
		return false
	}
	d.Routes = append(d.Routes, old, next)
	nextCheck, known := in.Checks[next]
	return known && nextCheck.reaches() && !in.Checks[old].reaches()
}

// awaitsOperator leaves an image that the operator gets too for its new pod to roll out. If that does nothing, nobody could go back.
func (d *Decision) awaitsOperator(in Input, running *Revision) bool {
	if !slices.Contains(in.Wanted.images(), in.Successor) || slices.Contains(running.images(), in.Successor) {
		return false
	}
	d.Reason, d.Message = names.ReasonChecking, "The agents get image "+in.Successor+" once the operator runs it"
	return true
}

// refresh takes the settings that do not change the pods.
func (d *Decision) refresh(in Input, force bool) {
	r, wanted := &d.Record, *in.Wanted
	wanted.Generation = r.Running().Generation
	if force {
		// It is spent even if there is nothing to force, or it would let some later change through.
		r.Forced = in.Settings.Force
	}
	if r.Trial == nil {
		r.Good = &wanted
		return
	}
	r.Trial.Revision, r.Trial.Request, r.Trial.Forced = wanted, in.Request, r.Trial.Forced || force
}

// holds reports whether the wanted route is not known to work, while the running one may.
func (d *Decision) holds(in Input, running *Revision) bool {
	old, next := running.Route(), in.Wanted.Route()
	if old == next {
		return false
	}
	oldCheck, oldKnown := in.Checks[old]
	nextCheck, nextKnown := in.Checks[next]
	// The hub that is served must stay in reach until another has accepted the cluster.
	if nextKnown && nextCheck.Failure == "" || oldKnown && oldCheck.Failure != "" && (!oldCheck.Elsewhere || nextCheck.Elsewhere) {
		return false
	}
	d.Routes = append(d.Routes, old, next)
	settings := strings.Join(next.Differences(old), " and ")
	if !oldKnown || !nextKnown {
		d.Reason, d.Message = names.ReasonChecking, "Checking that the hub can be reached with the new "+settings
		return true
	}
	d.Record.note(in.Wanted, Held, in.Now)
	d.Reason = names.ReasonHeld
	d.Message = fmt.Sprintf("The change is held, because the hub can be reached now and not with the new %s: %s. "+
		"It goes ahead once that works or the present settings stop working. To force it, give the annotation %s a new value",
		settings, nextCheck.Failure, names.ForceRollout)
	return true
}

// begin rolls out the wanted revision.
func (d *Decision) begin(in Input, force bool) {
	r := &d.Record
	next := &Trial{Revision: *in.Wanted, Request: in.Request, Began: stamp(in.Now), Forced: force}
	switch last := r.Trial; {
	case last == nil:
	case r.Good == nil && !last.ReachedSince.IsZero():
		// A way back that has had less than its minute is better than none.
		d.confirm(in)
	default:
		next.Forced = force || last.Forced && last.Request == in.Request
		r.note(&last.Revision, Superseded, in.Now)
	}
	if force {
		r.Forced = in.Settings.Force
	}
	if in.Blind != nil {
		r.Blind = *in.Blind
	}
	r.Trial = next
	r.note(in.Wanted, OnTrial, in.Now)
	// What was worked out for the last trial is void, and this one has yet to be seen.
	d.Routes, d.Deadline = nil, in.Now
}

func (d *Decision) dueAt(t time.Time) { d.Deadline = task.Earliest(d.Deadline, t) }

// firstProblem says why the first of some agents does not serve the hub.
func firstProblem(agents []Agent) string {
	for _, a := range agents {
		if a.Contact == NoContact {
			return a.Deployment + ": " + cmp.Or(a.Problem, "its pods run, and none has reached the hub")
		}
	}
	return ""
}
