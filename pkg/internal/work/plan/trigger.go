package plan

import (
	"time"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/manifest"
)

// Trigger is why a manifest is reconciled. Most of a work's manifests have none, and cost nothing.
type Trigger string

// The triggers.
const (
	NoTrigger      Trigger = ""
	ObjectChanged  Trigger = "ObjectChanged"
	ConfigChanged  Trigger = "ConfigChanged"
	NeverReported  Trigger = "NeverReported"
	SpecEdited     Trigger = "SpecEdited"
	DeadlinePassed Trigger = "DeadlinePassed"
	ReviewDue      Trigger = "ReviewDue"
	ModeChanged    Trigger = "ModeChanged"
)

// Changes is what has happened since a manifest was last reconciled.
type Changes struct {
	// Event is true if the watch has told of the object, and SpecEdited if the work's spec is new.
	Event, SpecEdited bool
	// Unreported is true if the work's status does not say whether the object exists.
	Unreported bool
	// ReviewDue is true if the executor's permissions may have changed.
	ReviewDue bool
}

// TriggerFor returns the first reason to reconcile a manifest.
func TriggerFor(m *manifest.Manifest, s State, changes Changes, policy RepairPolicy, now time.Time) Trigger {
	switch {
	case changes.Event:
		return ObjectChanged
	case s.LastApplied.ObserveHash != m.ObserveHash:
		return ConfigChanged
	case changes.Unreported:
		return NeverReported
	case changes.SpecEdited && !s.Applied(m):
		return SpecEdited
	case task.Due(s.Deadline(), now):
		return DeadlinePassed
	case changes.ReviewDue:
		return ReviewDue
	case s.Drift != nil && s.Drift.Cause != "" && s.Drift.policy != policy:
		return ModeChanged
	}
	return NoTrigger
}

// Deadline is when the object is to be reconciled even without a change, or zero.
func (s *State) Deadline() time.Time {
	switch {
	case s.Failure != nil:
		return s.Failure.Retry.At
	case s.Drift != nil:
		return task.Earliest(s.Drift.repairAt, s.Drift.adoptAt)
	}
	return time.Time{}
}
