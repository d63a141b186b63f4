// Package eviction counts how long a connected hub has gone without asking for a work.
//
// It adds up short intervals between answers from the hub, and never subtracts two times of day. So
// neither an outage, a restart nor a wrong clock can use up a grace period.
package eviction

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
)

const (
	// Off is the grace period from which on nothing is evicted.
	Off = 876000 * time.Hour
	// listed is how many evictions the agent's state names.
	listed = 10
)

// Clock times the pending evictions.
type Clock struct {
	Grace time.Duration
	// Ask fails unless the hub answers and its works are known. It returns whether the hub holds evictions.
	Ask func(context.Context) (held bool, err error)
	// Wake is called when an eviction is due, and when its progress is worth storing.
	Wake func(key string)
	// Publish gets a state in which only the fields about evictions are set.
	Publish func(*agentstate.Work)

	// outdated is true if the published state is.
	outdated atomic.Bool
	changed  task.Signal

	mu      sync.Mutex
	pending map[string]*pending
	held    bool
}

type pending struct {
	// work is empty while the eviction would delete nothing, and so is nobody's concern.
	work    string
	counted time.Duration
	// confirmed is true if the hub's last answer came after the eviction began, and let it go on.
	confirmed bool
}

// Progress is where one eviction stands.
type Progress struct {
	// Counted is rounded down to a step, so that storing it takes few writes.
	Counted  time.Duration
	Deadline time.Time
	Due      bool
}

// Count starts to count for key, from an earlier Progress.Counted, unless it is counting already.
// The eviction is published under the name of its work, unless that is empty.
func (c *Clock) Count(key, work string, counted time.Duration) Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.pending[key]
	if p == nil {
		if c.pending == nil {
			c.pending = map[string]*pending{}
		}
		p = &pending{counted: counted}
		c.pending[key] = p
		c.changed.Fire()
	}
	if p.work != work {
		p.work = work
		c.change()
	}
	return Progress{p.counted.Truncate(c.step()), c.deadline(p), p.confirmed && p.counted >= c.Grace}
}

// Cancel forgets key.
func (c *Clock) Cancel(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending[key] != nil {
		delete(c.pending, key)
		c.change()
	}
}

// Run counts until ctx is done. With nothing pending it makes no request.
func (c *Clock) Run(ctx context.Context) {
	c.outdated.Store(true)
	var repeats logging.Repeats
	tick := min(max(c.Grace/20, 100*time.Millisecond), 10*time.Second)
	// The pause also merges the changes of many works into one write.
	for last := time.Now(); task.Wait(ctx, min(tick, time.Second), nil); {
		if c.busy() {
			held, err := c.Ask(ctx)
			if err != nil && ctx.Err() == nil {
				repeats.Error(ctx, "ask", err, "Evictions wait for the hub")
			}
			// A process that was suspended for an hour was not connected for an hour.
			c.advance(min(time.Since(last), 2*tick+time.Second), held, err == nil)
		}
		last = time.Now()

		changed, next := c.changed.Next(), task.Forever
		c.publish()
		if c.busy() {
			next = tick - min(tick, time.Second)
		}
		task.Wait(ctx, next, changed)
	}
}

func (c *Clock) advance(elapsed time.Duration, held, answered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if answered && held != c.held {
		c.held = held
		c.outdated.Store(true)
	}
	for key, p := range c.pending {
		before := *p
		p.confirmed = answered && !held
		switch {
		case !p.confirmed:
			continue
		case before.confirmed:
			p.counted += elapsed
		default:
			// The deadline has moved by the length of the gap.
			c.outdated.Store(true)
		}
		p.counted = min(p.counted, c.Grace)
		if p.counted == c.Grace && *p != before || p.counted/c.step() != before.counted/c.step() {
			c.Wake(key)
		}
	}
}

func (c *Clock) publish() {
	outdated := c.outdated.Swap(false)
	if !outdated {
		return
	}
	c.mu.Lock()
	state := &agentstate.Work{}
	for _, p := range c.pending {
		if p.work != "" {
			state.Evictions = append(state.Evictions, agentstate.Eviction{Work: p.work, Deadline: metav1.NewTime(c.deadline(p))})
		}
	}
	state.PendingEvictions, state.EvictionHeld = len(state.Evictions), c.held && len(state.Evictions) > 0
	c.mu.Unlock()

	slices.SortFunc(state.Evictions, func(a, b agentstate.Eviction) int {
		return cmp.Or(a.Deadline.Compare(b.Deadline.Time), cmp.Compare(a.Work, b.Work))
	})
	state.Evictions = state.Evictions[:min(len(state.Evictions), listed)]
	c.Publish(state)
}

func (c *Clock) busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending) > 0
}

func (c *Clock) change() {
	c.outdated.Store(true)
	c.changed.Fire()
}

func (c *Clock) step() time.Duration {
	return min(max(c.Grace/10, time.Second), 5*time.Minute)
}

func (c *Clock) deadline(p *pending) time.Time {
	return time.Now().Add(c.Grace - p.counted).Truncate(time.Second)
}
