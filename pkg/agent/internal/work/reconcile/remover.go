package reconcile

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// objectRemover is one reconcile of one object that is no longer wanted.
type objectRemover struct {
	scope   *scope
	tracked *trackedObject
	in      plan.Removal
}

// deleteOrOrphan asks the planner and carries out its answer, until that is None, Wait or Fail.
func (r *objectRemover) deleteOrOrphan(ctx context.Context) plan.Action {
	state := &r.tracked.state
	unlock := r.scope.env.cluster.locks.Lock(r.in.ID)
	defer unlock()

	r.takeEvent()
	for races := 0; races < maxRaces; {
		r.gather()
		action := plan.ForRemoval(r.in)
		*state = action.State
		if action.Final() {
			return action
		}
		err := r.carryOut(ctx, action)
		if err == nil {
			continue
		}
		state.LastSeen.Known, r.in.Live.Read = false, false
		raced := object.Raced(err, r.tracked.ref) || apierrors.IsNotFound(err) || errors.Is(err, object.ErrOutdated)
		if raced && action.Verb != plan.Read {
			races++
		} else {
			r.in.Err = err // The planner says what that means.
		}
	}
	return plan.Action{Verb: plan.Fail, Err: plan.ErrBusy, State: *state}
}

// doomed reports whether an eviction would delete the object. One that cannot be read counts.
func (r *objectRemover) doomed(ctx context.Context) bool {
	r.takeEvent()
	r.gather()
	// Another work's interest depends on the live annotations if that work has an expectedOwner.
	interestUnverified := r.in.Interest != plan.NoInterest && r.getOtherWorks().hasExpectedOwner(r.in.ID)
	if interestUnverified || r.in.Doomed() && !r.in.State.LastSeen.Known {
		_ = r.carryOut(ctx, plan.Action{Verb: plan.Read})
		r.gather()
	}
	return r.in.Doomed()
}

func (r *objectRemover) takeEvent() {
	switch event, state := r.tracked.takeEvent(), &r.tracked.state; {
	case event == nil:
	case event.Type == tracker.Deleted && event.UID == state.Entry.UID:
		r.see(nil)
	default:
		state.LastSeen.Known = false
	}
}

func (r *objectRemover) getOtherWorks() otherWorks {
	others := otherWorks{env: r.scope.env}
	if r.in.Finalizing {
		others.except = r.scope.name()
	}
	return others
}

// gather brings up to date what the planner is told of the object and of the hub's works.
func (r *objectRemover) gather() {
	s, in, others := r.scope, &r.in, r.getOtherWorks()
	in.State, in.Now = r.tracked.state, time.Now()
	in.Interest, in.Heir = others.interestIn(in.ID, in.State.Entry.UID, in.Live.Object)
	in.CoOwnersInConflict = others.areCoOwnersInConflict(in.ID, in.Live)
	if manifest.ContentsMention(in.ID) != 0 {
		s.pending.awaitsWorks.Store(true)
		in.NeededBy = others.neededBy(in.ID)
	}
	source, offline := s.env.works.Source()
	in.Current = offline == nil && source.Settled(s.name())
}

func (r *objectRemover) carryOut(ctx context.Context, action plan.Action) (err error) {
	o := r.tracked
	var live *object.Object
	switch action.Verb {
	case plan.Read:
		o.state.LastSeen.Known = false
		live, err = r.read(ctx)
	case plan.Orphan, plan.HandOver:
		live, err = r.letGo(ctx, action)
		r.in.Live.OwnersWritten = err == nil
	case plan.Delete:
		live, err = r.scope.applier().Delete(ctx, o.ref, o.state.Entry.UID, o.state.LastSeen.ResourceVersion)
	}
	if err == nil {
		r.see(live)
	}
	return err
}

// letGo writes the owner references. A work that leaves an object to others takes its own labels and
// annotations along, which they could not tell from anyone else's. After an OwnerConflict it removes none.
func (r *objectRemover) letGo(ctx context.Context, action plan.Action) (*object.Object, error) {
	s, ref, live := r.scope, r.tracked.ref, r.in.Live.Object
	var leftovers desired.Keys
	if s.work != nil && r.in.Interest > plan.Observes && action.Reason != plan.OwnerConflict {
		history, err := s.history(ctx, r.in.ID)
		if err != nil {
			return nil, err
		}
		leftovers = desired.Leftovers(live, history)
	}
	if action.Verb == plan.HandOver {
		heir := otherWorks{env: s.env}.appliedWork(s.env.agent.WorkName(action.Heir))
		if err := heir.Inherit(ctx, ref, live.GetUID(), r.tracked.state.Entry.ExpectedOwner); err != nil {
			return nil, err
		}
	}
	return s.applier().SetOwners(ctx, ref, live, action.Owners, leftovers)
}

func (r *objectRemover) see(live *object.Object) {
	r.in.Live.Object, r.in.Live.Read = live, true
	r.tracked.state.SeeForRemoval(live, r.in.Live.Owner)
	r.tracked.outline = 0
}

// read fetches the object, in another version if the inventory's is no longer served.
func (r *objectRemover) read(ctx context.Context) (*object.Object, error) {
	s, ref := r.scope, &r.tracked.ref
	s.watches.follow(ctx, *ref)
	live, err := s.applier().Get(ctx, *ref)
	if !apierrors.IsNotFound(err) {
		return live, err
	}
	version, err := s.env.cluster.Kinds.ServedVersion(ctx, ref.GroupResource())
	if err != nil || version == "" {
		return nil, err
	}
	ref.Version = version
	s.watches.follow(ctx, *ref)
	return s.applier().Get(ctx, *ref)
}
