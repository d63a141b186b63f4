package clock

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

var epoch = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

// at is a Moment some time after epoch, on a machine whose clock is ahead.
func at(after, ahead time.Duration) Moment {
	return Moment{wall: epoch.Add(after + ahead), monotonic: after}
}

func TestOffset(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for name, e := range map[string]struct{ last, took, measured, want time.Duration }{
		"in step":             {measured: time.Second},
		"a little":            {measured: 8 * time.Second},
		"years ahead":         {measured: 3 * year, want: 3 * year},
		"behind":              {measured: -time.Hour, want: -time.Hour},
		"noise":               {last: time.Hour, measured: time.Hour + 2*time.Second, want: time.Hour},
		"slow answer":         {took: 20 * time.Second, measured: 20 * time.Second},
		"slow answer, behind": {took: 20 * time.Second, measured: -time.Hour, want: -time.Hour},
		"corrected":           {last: time.Hour},
	} {
		var c Hub
		first, now := at(0, e.last), at(time.Minute, e.last)
		c.observe(first, first, epoch)
		c.offset(first)
		c.observe(at(time.Minute-e.took, e.last), now, now.wall.Add(-e.measured))
		if got := c.offset(now); got != e.want {
			t.Errorf("%s: got %s, want %s", name, got, e.want)
		}
	}
}

func TestOffsetFollowsAStepBeforeTheNextAnswer(t *testing.T) {
	g := NewWithT(t)
	var c Hub
	g.Expect(c.offset(at(0, time.Hour))).To(BeZero())
	c.observe(at(0, time.Hour), at(0, time.Hour), epoch)
	g.Expect(c.offset(at(time.Minute, time.Hour))).To(Equal(time.Hour))
	g.Expect(c.offset(at(2*time.Minute, 0))).To(BeZero())
	g.Expect(c.offset(at(3*time.Minute, -time.Hour))).To(Equal(-time.Hour))
}

func TestAnAnswerMakesUpForASuspend(t *testing.T) {
	for _, took := range []time.Duration{0, 5 * time.Second} {
		var c Hub
		c.observe(at(0, 0), at(0, 0), epoch)
		woken := at(time.Minute, time.Hour)
		c.offset(woken)
		c.observe(at(time.Minute-took, time.Hour), woken, woken.wall)
		NewWithT(t).Expect(c.offset(woken)).To(BeZero())
	}
}
