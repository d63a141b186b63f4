// Package clock tells a hub's time from the dates of its answers.
package clock

import (
	"sync"
	"time"
)

const (
	// noise is the most that the Date header of a prompt answer is off by.
	noise = 3 * time.Second
	// offsetThatMatters is well above that, and below the five lease periods at which a hub with
	// short leases objects.
	offsetThatMatters = 10 * time.Second
)

var started = time.Now()

// Moment is a reading of both local clocks. Only wall can be set.
type Moment struct {
	wall      time.Time
	monotonic time.Duration
}

// Present reads them.
func Present() Moment {
	now := time.Now()
	return Moment{wall: now.Round(0), monotonic: now.Sub(started)}
}

// Hub carries the hub's time forward on the monotonic clock, so that setting the local clock does
// not move it. The monotonic clock stands still during a suspend, which the next answer makes up for.
type Hub struct {
	mu sync.Mutex
	// date is the hub's time at received, or zero before its first answer.
	date     time.Time
	received time.Duration
	reported time.Duration
}

// Observe takes the date of an answer that has just arrived.
func (c *Hub) Observe(sent Moment, date time.Time) { c.observe(sent, Present(), date) }

// ClockOffset implements hub.Cluster.
func (c *Hub) ClockOffset() time.Duration { return c.offset(Present()) }

// Now implements hub.Cluster.
func (c *Hub) Now() time.Time {
	now := Present()
	return now.wall.Add(-c.offset(now))
}

func (c *Hub) observe(sent, received Moment, date time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A slow answer was dated at any time on its way, so it counts only if it rules the estimate out.
	took, age := received.monotonic-sent.monotonic, c.estimate(received).Sub(date)
	if took <= noise || age < -noise || age > took+noise {
		c.date, c.received = date, received.monotonic
	}
}

func (c *Hub) estimate(now Moment) time.Time {
	if c.date.IsZero() {
		return now.wall
	}
	return c.date.Add(now.monotonic - c.received)
}

// offset keeps its last value through noise, because it is reported, and each change of it is a write.
func (c *Hub) offset(now Moment) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch offset := now.wall.Sub(c.estimate(now)).Round(time.Second); {
	case (offset - c.reported).Abs() <= noise:
	case offset.Abs() < offsetThatMatters:
		c.reported = 0
	default:
		c.reported = offset
	}
	return c.reported
}
