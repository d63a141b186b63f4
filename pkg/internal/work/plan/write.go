package plan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/object"
)

// AfterRefusal returns what is left to do when the server has refused an Action. The result's Err is
// the refusal, unless the result makes up for it.
func AfterRefusal(in Input, refused Action, err error) Action {
	next := &Action{Verb: Fail, Reason: refused.Reason}
	var immutable *ImmutableError
	switch {
	case errors.As(err, &immutable) && immutable.allowsRecreate():
		return Action{Verb: Recreate, Reason: refused.Reason, State: in.State}
	case !refused.Force && conflictsOnlyWithUpdateStrategy(err):
		return Action{Verb: refused.Verb, Reason: refused.Reason, Force: true, State: in.State}
	case refused.Reason == ManifestChanged && !object.Raced(err, in.Manifest.Ref):
		next = cmp.Or(inherit(in), next)
	}
	next.Err, next.State = err, in.State
	return *next
}

// conflictsOnlyWithUpdateStrategy reports conflicts with nobody but the agent itself, from before the
// work changed its strategy. The server names an API version for updates, and none for applies.
func conflictsOnlyWithUpdateStrategy(err error) bool {
	foreign := func(c metav1.StatusCause) bool {
		return c.Type == metav1.CauseTypeFieldManagerConflict && !strings.HasPrefix(c.Message, `conflict with "`+workv1.DefaultFieldManager+`" using `)
	}
	return apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) && !slices.ContainsFunc(object.Details(err).Causes, foreign)
}

// Written returns the State once a Create, Update, Repair or Recreate has given the object in.Live has.
func Written(in Input, reason Reason) State {
	s := in.State
	// A selector that fails here fails the next comparison too, which reports it.
	difference, _ := desired.Compare(in.Manifest, in.Live.Object)
	s.Entry.Residue = difference.Hash
	if s.Drift != nil {
		s.Drift = new(*s.Drift)
	}
	s.markApplied(in.Manifest)
	if reason == Deleted || reason == Edited {
		s.Drift.repaired(in.State.Drift.Conflict, in.Policy, in.Now)
	}
	return s
}

// AfterWrite returns what is left to do when a write has given the object in.Live has. A server-side
// apply cannot remove an owner reference that another field manager has a share in.
func AfterWrite(in Input, written Action) Action {
	next := &Action{Verb: None, Reason: written.Reason}
	switch m := in.Manifest; {
	case m.ServerSide() && m.Owned:
		next = cmp.Or(in.Live.adopt(written.Reason), next)
	case m.ServerSide():
		next = cmp.Or(in.Live.orphan(OrphanedByWork, nil), next)
	}
	next.State = in.State
	return *next
}
