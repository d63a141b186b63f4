package reconcile

import (
	"sync"
	"sync/atomic"
	"time"

	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/internal/work/object"
)

const (
	// batchDelay is how long the first event of a burst waits for the rest.
	batchDelay = 20 * time.Millisecond
	// spacing is the least time between two reconciles that a work's objects cause.
	spacing = 500 * time.Millisecond
)

// pendingEvents is what has happened to a work since its last reconcile. It is the only part of a
// workReconciler that other goroutines touch.
type pendingEvents struct {
	// woken asks for a reconcile, whatever it finds. reconnected says that the hub's works are current again.
	woken, reconnected atomic.Bool
	// awaitsWorks asks to be woken when any work comes, goes or is edited.
	awaitsWorks atomic.Bool
	// begun is true once the first reconcile has.
	begun atomic.Bool

	mu sync.Mutex
	// events has the latest event for each key.
	events     map[watchKey]tracker.Event
	quietUntil time.Time
	// gone are the objects that were deleted since a pass last asked.
	gone map[object.Ref]bool
}

// add returns when to reconcile.
func (p *pendingEvents) add(key watchKey, e tracker.Event, now time.Time) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.events == nil {
		p.events = map[watchKey]tracker.Event{}
	}
	p.events[key] = e
	if e.Gone() && !key.awaited {
		if p.gone == nil {
			p.gone = map[object.Ref]bool{}
		}
		p.gone[key.ref] = true
	}
	if at := now.Add(batchDelay); at.After(p.quietUntil) {
		return at
	}
	return p.quietUntil
}

// takeEvents gives none while it is too early, unless the work is reconciled anyway. The echo of a
// report would otherwise bring on the next report.
func (p *pendingEvents) takeEvents(anyway bool, now time.Time) (events map[watchKey]tracker.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if anyway || !now.Before(p.quietUntil) {
		events, p.events = p.events, nil
	}
	return events
}

// takeGone returns the objects that were deleted, with their last events unless those have been taken.
func (p *pendingEvents) takeGone() (gone map[object.Ref]bool, events map[watchKey]tracker.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	gone, p.gone = p.gone, nil
	for ref := range gone {
		if e, found := p.events[watchKey{ref: ref}]; found {
			if events == nil {
				events = map[watchKey]tracker.Event{}
			}
			events[watchKey{ref: ref}] = e
		}
	}
	return gone, events
}

// startQuiet starts the spacing.
func (p *pendingEvents) startQuiet(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.quietUntil = now.Add(spacing)
}

// takeableAt is when the events that wait for the spacing may be taken, or zero.
func (p *pendingEvents) takeableAt() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.events == nil {
		return time.Time{}
	}
	return p.quietUntil
}
