package plan

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/rules"
)

// State is what is remembered of one object. Only Entry outlives the process. There may be tens of
// thousands, so what few of them need is behind pointers.
type State struct {
	Entry       inventory.Entry
	LastApplied LastApplied
	LastSeen    LastSeen
	Drift       *Drift
	Failure     *Failure
	// RemovingSince is when the agent first tried to remove the object.
	RemovingSince *time.Time
}

// LastApplied is what the object was last given, beyond Entry.ManifestHash.
type LastApplied struct {
	// ApplyHash is that of the manifest when it was last applied, and ObserveHash when it was last reconciled.
	ApplyHash, ObserveHash object.Hash
}

// LastSeen is the little that is kept of the live object.
type LastSeen struct {
	// Known is false if the rest may be out of date.
	Known, Exists bool
	// ResourceVersion and Finished outlive the object.
	ResourceVersion string
	// Finished is true of a Job or Pod that ended, or may have while nobody watched.
	Finished bool
	// Terminating does not say since when, as the server's clock need not agree with ours.
	Terminating bool
	// Owned is true if this work owns the object, and Sole if no other does as well.
	Owned, Sole bool
	// OwnerMismatch is true if the object does not match Entry.ExpectedOwner.
	OwnerMismatch bool
}

// Reported is what the hub's status says of a manifest, as of the work's generation.
type Reported struct{ Applied, Complete bool }

// Recall returns the State of a manifest that this process has not met. It starts from what the
// inventory and the hub say was applied, so that neither a restart nor a takeover rewrites anything.
// predecessors are the object's entries in the inventories of the same work under other hubs.
func Recall(m *manifest.Manifest, entry inventory.Entry, predecessors []inventory.Entry, reported Reported) State {
	if entry.UID == "" && m.RunsOnce() {
		// What ran for one hub must not run again for the next.
		for _, earlier := range predecessors {
			if earlier.Annotated && earlier.UID != "" && earlier.ManifestHash == m.ManifestHash && (entry.UID == "" || !entry.Complete) {
				entry = earlier
			}
		}
	}
	entry.ManifestHash = keyed(m, entry.ManifestHash)
	s := State{Entry: entry, LastSeen: LastSeen{Finished: entry.UID != "" && rules.Runs(m.Kind)}}
	switch {
	case entry.Annotated && entry.UID != "":
	case (reported.Applied || reported.Complete) && (!entry.Annotated || entry.ManifestHash == m.ManifestHash):
		s.Entry.ManifestHash = m.ManifestHash
	default:
		s.Entry.ManifestHash = 0
	}
	// An entry without a UID is new, and then the hub may speak of another cluster or an earlier life.
	if reported.Applied && s.Entry.ManifestHash == m.ManifestHash && entry.UID != "" {
		s.LastApplied.ApplyHash = m.ApplyHash
	}
	return s
}

// keyed replaces the plain digest of a Secret that the first release stored, even if the manifest
// has changed since and now fails.
func keyed(m *manifest.Manifest, stored object.Hash) object.Hash {
	const anotherManifest = 1
	switch {
	case !m.IsSecret(), stored == 0:
		return stored
	case stored == m.ManifestHash, stored == object.HashOf(m.Raw):
		return m.ManifestHash
	}
	return anotherManifest
}

// See takes in the live object, where nil means that there is none.
func (s *State) See(live *object.Object, owner object.Owner) {
	last := s.LastSeen
	if live == nil {
		s.LastSeen = LastSeen{Known: true, ResourceVersion: last.ResourceVersion, Finished: last.Finished}
		return
	}
	if live.GetUID() != s.Entry.UID {
		last = LastSeen{}
	}
	kind, owned := live.GroupVersionKind(), owner.Owns(live)
	// The inventory must not track the UID of another owner's object.
	mismatch := !s.Entry.ExpectedOwner.Matches(live)
	if !mismatch || owned && s.Entry.UID == "" {
		s.Entry.UID = live.GetUID()
	}
	s.LastSeen = LastSeen{
		Known: true, Exists: true, ResourceVersion: live.GetResourceVersion(),
		Finished: last.Finished, Terminating: live.GetDeletionTimestamp() != nil,
		Owned: owned, Sole: owned && len(owner.Others(live)) == 0, OwnerMismatch: mismatch,
	}
	if last.Owned && !last.Sole && s.LastSeen.Sole {
		s.Drift = s.Drift.withoutRival()
	}
	// A Pod that is deleted while it runs comes to an end too, but that is not finishing.
	if rules.Runs(kind) && (kind.Kind != "Pod" || !last.Terminating) {
		s.LastSeen.Finished, _ = rules.Finished(live)
	}
}

// SeePause takes in the annotation that pauses repair, which binds even once the object is deleted.
func (s *State) SeePause(live *object.Object) []Event {
	value := live.GetAnnotations()[names.PauseRepairUntil]
	if s.Drift == nil && value == "" || s.Drift != nil && s.Drift.pause == value {
		return nil
	}
	until, err := time.Parse(time.RFC3339, value)
	drift := s.drift()
	drift.pause, drift.pausedUntil = value, until
	if err == nil || value == "" {
		return nil
	}
	return []Event{{corev1.EventTypeWarning, "BadPause",
		fmt.Sprintf("Repair is not paused: annotation %s must be a time such as 2030-01-02T15:04:05Z, but is %q", names.PauseRepairUntil, value)}}
}

// SeeDryRun takes in where a repair would remove a difference.
func (s *State) SeeDryRun(difference desired.Difference, edits []merge.Path) {
	if len(edits) == 0 {
		s.Entry.Residue = difference.Hash
		return
	}
	drift := s.drift()
	drift.confirmed, drift.edits = difference.Hash, edits
}

func (s *State) drift() *Drift {
	if s.Drift == nil {
		s.Drift = &Drift{}
	}
	return s.Drift
}

// Applied reports whether the object has been given the manifest as it is now.
func (s *State) Applied(m *manifest.Manifest) bool { return s.LastApplied.ApplyHash == m.ApplyHash }

// ApplyErr returns why the manifest is not applied, if an attempt has failed.
func (s *State) ApplyErr() error {
	if s.Failure == nil || !s.Failure.Unapplied {
		return nil
	}
	return s.Failure.Err
}

// Outdated reports whether the object stands for another manifest than this one, which it is yet to
// take. Its completion then says nothing of the work. A complete work takes none, unless it recreates.
func (s *State) Outdated(m *manifest.Manifest, workComplete bool) bool {
	if s.LastSeen.OwnerMismatch && !workComplete {
		return true
	}
	return s.Entry.ManifestHash != m.ManifestHash && !m.ReadOnly() && (!workComplete || MayRecreate(m) && m.RunsOnce())
}

// Withheld reports whether only the work's completion keeps the manifest from being applied.
func (s *State) Withheld(m *manifest.Manifest, workComplete bool) bool {
	return workComplete && s.ApplyErr() == nil && s.Entry.ManifestHash != m.ManifestHash && !m.ReadOnly()
}

// MayWrite reports whether the next reconcile is likely to write, and so needs current permissions.
func (s *State) MayWrite(m *manifest.Manifest) bool {
	return !s.Applied(m) || s.Failure != nil || s.Drift != nil && s.Drift.Cause != ""
}

// Reconciled notes that the object has been looked at under the manifest's present rules and ownership.
func (s *State) Reconciled(m *manifest.Manifest) {
	s.LastApplied.ObserveHash = m.ObserveHash
	s.Entry.Orphaned = !m.Owned && !m.ReadOnly() && s.Entry.ManifestHash != 0
}

// markApplied notes that the object is as the manifest would have it.
func (s *State) markApplied(m *manifest.Manifest) {
	s.Entry.ManifestHash, s.LastApplied.ApplyHash = m.ManifestHash, m.ApplyHash
	s.Drift.end()
}
