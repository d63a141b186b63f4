package status

import (
	"testing"
	"time"
)

func TestPace(t *testing.T) {
	for _, c := range []struct {
		name            string
		size, sent      int
		interval, pause time.Duration
	}{
		{"a small work is not held back", 4 << 10, 100, 0, 0},
		{"but by its interval", 4 << 10, 1, time.Minute, time.Minute},
		{"a large one has one report in hand", 1 << 20, 1, 0, 0},
		{"and then waits for its size", 1 << 20, 2, 0, 16 * time.Second},
		{"however many could not wait", 1 << 20, 50, 0, 16 * time.Second},
	} {
		var p Pace
		now := time.Now()
		for range c.sent {
			p.Sent(c.size, now)
		}
		if got := max(0, p.Next(c.interval).Sub(now)); got != c.pause {
			t.Errorf("%s: got %s, want %s", c.name, got, c.pause)
		}
	}
}
