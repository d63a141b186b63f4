package reconcile

import (
	"context"
)

// successorName returns the name of this hub's work that takes the place of another hub's
// AppliedManifestWork, or "".
func (s *scope) successorName() string {
	applied := s.appliedWork.Object
	if applied == nil || s.name() != "" || s.env.works.Version(applied.Spec.ManifestWorkName) == "" {
		return ""
	}
	return applied.Spec.ManifestWorkName
}

// supersede gives all objects to the successor, which keeps or prunes them as after any edit.
func supersede(ctx context.Context, s *scope) error {
	name := s.successorName()
	s.pending.awaitsWorks.Store(true)
	// The successor first learns from this inventory what has run, and then wakes us.
	attempted := s.env.works.Attempted(name)
	successor := otherWorks{env: s.env}.appliedWork(name)
	work, err := s.env.works.Get(name)
	if err != nil || work == nil || !attempted || successor.Object == nil {
		return err
	}
	_, err = finalizeAppliedWork(ctx, s, pruning{work: work, successor: successor.Owner()})
	return err
}

func (s *scope) wakePredecessors() {
	for _, predecessor := range s.predecessors {
		s.env.wake(predecessor.Object.Name)
	}
}
