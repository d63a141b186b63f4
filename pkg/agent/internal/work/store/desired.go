package store

import (
	"context"
	"iter"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// desiredObjects says which objects a work's spec may name. They are noted as the spec arrives, so
// that an object that moves from one work to another is not deleted before its new work has adopted it.
type desiredObjects struct {
	spec object.Hash
	// mentions are those of all manifests, sorted. A work that is being deleted has none.
	mentions []object.Hash
}

// attempt is how far the last spec that had its turn has come.
type attempt struct {
	spec object.Hash
	// retrying are the ordinals of the manifests that failed for a reason that may pass.
	retrying []int
}

// SpecHash changes whenever a work is to be applied anew.
func SpecHash(work *workv1.ManifestWork) object.Hash {
	// The hash is stored, so that of a work without expectedOwner must not change.
	if owners, found := work.Annotations[manifest.ExpectedOwnersAnnotation]; found {
		return object.HashJSON(work.UID, work.Generation, work.Spec, owners)
	}
	return object.HashJSON(work.UID, work.Generation, work.Spec)
}

func desiredBy(ctx context.Context, work *workv1.ManifestWork, last desiredObjects) desiredObjects {
	d := desiredObjects{spec: SpecHash(work)}
	if work.DeletionTimestamp != nil {
		return d
	}
	if d.spec == last.spec {
		return last
	}
	// This runs on the watch's goroutine. The work's own reconcile meets the same panic, and reports it.
	_ = task.Recover(ctx, func() error {
		for _, m := range manifest.Parse(&work.Spec) {
			d.mentions = append(d.mentions, m.Mentions()...)
		}
		return nil
	})
	slices.Sort(d.mentions)
	d.mentions = slices.Clone(slices.Compact(d.mentions))
	return d
}

// MarkAttempted notes that a spec's manifests have had their turn, but for those that are being retried.
func (s *Store) MarkAttempted(name string, spec object.Hash, retrying []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.works[name]; e != nil {
		e.attempt = attempt{spec, retrying}
	}
}

// Attempted reports whether a work has had a turn, or needs none because it is being deleted.
func (s *Store) Attempted(name string) bool {
	e := s.lookUp(name)
	return e.deleting || e.attempt.spec != 0
}

// Wants reports whether a spec is still the one to apply.
func (s *Store) Wants(name string, spec object.Hash) bool {
	e := s.lookUp(name)
	return e.desired.spec == spec && !e.deleting
}

// Mention is a work in which a manifest has a mention.
type Mention struct {
	Work *workv1.ManifestWork
	// Attempted reports whether a manifest has had its turn, and is not being retried.
	Attempted func(ordinal int) bool
}

// Mentioning yields the works, but for one, in which a manifest has a mention. Each is unpacked only
// when its turn comes.
func (s *Store) Mentioning(mention object.Hash, except string) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		for _, e := range s.mentioning(mention, except) {
			work, err := e.work.Unpack()
			attempted := func(ordinal int) bool {
				return e.attempt.spec == e.desired.spec && !slices.Contains(e.attempt.retrying, ordinal)
			}
			if err == nil && !yield(Mention{work, attempted}) {
				return
			}
		}
	}
}

func (s *Store) mentioning(mention object.Hash, except string) (entries []entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for name, e := range s.works {
		if _, found := slices.BinarySearch(e.desired.mentions, mention); found && name != except {
			names = append(names, name)
		}
	}
	// A status that names one of them must not change by chance.
	slices.Sort(names)
	for _, name := range names {
		entries = append(entries, *s.works[name])
	}
	return entries
}
