package reconcile

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"example.com/klusterlet/pkg/agent/internal/work/status"
	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

const (
	// screenFrom is the size in bytes from which a work costs more to unpack than to keep for a while.
	screenFrom = 32 << 10
	// screenFor is how long it is kept after the last event.
	screenFor = time.Minute
)

// screen judges a large work's events at the cost of their own manifests. It makes no request and
// reports nothing: it only tells whether, and how soon, the whole work has to be reconciled.
type screen struct {
	until     time.Time
	manifests map[object.ID]screened
	// input has what is the same for all manifests.
	input   plan.Input
	options Options
}

// screened is a manifest, and its status after the last reconcile.
type screened struct {
	manifest *manifest.Manifest
	entry    status.Entry
}

// newScreen returns nil for a work that is small.
func newScreen(run *applyRun, now time.Time) *screen {
	s := run.scope
	if s.memory.status.size < screenFrom {
		return nil
	}
	next := &screen{until: now.Add(screenFor), manifests: map[object.ID]screened{}, options: s.env.options, input: plan.Input{
		Live: s.unread(), WorkComplete: status.Complete(run.conditions()), FromCopy: s.fromCopy(), Policy: s.repairPolicy(),
	}}
	for _, m := range run.manifests {
		if m.Err == nil && m.Repeats == nil {
			next.manifests[m.Ref.ID()] = screened{m, run.entry(m)}
		}
	}
	return next
}

// dueAt returns when an object's event calls for a reconcile. If never, it returns zero and takes the event.
func (s *screen) dueAt(ctx context.Context, o *trackedObject, pace *status.Pace, now time.Time) time.Time {
	if s == nil || o.event.Type != tracker.Changed {
		return now
	}
	s.until = now.Add(screenFor)
	known, found := s.manifests[o.ref.ID()]
	live, err := object.Decode(o.event.JSON)
	if !found || err != nil {
		return now
	}
	in := s.input
	in.Manifest, in.State, in.Permissions, in.Complete, in.Now = known.manifest, o.state, o.permissions(), known.entry.IsComplete(), now
	in.Live.Object, in.Live.Read = live, true
	state, undisturbed := plan.Undisturbed(in)
	if !undisturbed {
		return now
	}

	entry := status.Entry{ManifestCondition: known.entry.DeepCopy(), Generation: known.entry.Generation}
	entry.Observe(ctx, in.Manifest, live, in.Permissions.Read, s.options.Feedback)
	switch {
	case entry.IsComplete() != in.Complete:
		return now
	case equality.Semantic.DeepEqual(entry.ManifestCondition, known.entry.ManifestCondition):
		o.state, o.event, o.outline = state, nil, 0
		return time.Time{}
	}
	at := pace.Next(s.options.reportInterval(in.Manifest.Watched))
	if at.Before(now) {
		return now
	}
	return at
}
