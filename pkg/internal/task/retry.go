package task

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
)

// RequestTimeout bounds one request, or a few that belong together.
const RequestTimeout = 30 * time.Second

// LongestRetryAfter bounds the wait that a server may ask for, so that a wrong proxy cannot strand a site.
const LongestRetryAfter = time.Minute

// Backoff is a delay that doubles from First to Max.
type Backoff struct {
	First, Max time.Duration
	steps      int
}

// Delay returns the delay after n doublings. It draws no random number, so pure code may call it.
func (b Backoff) Delay(n int) time.Duration {
	delay := b.First
	for ; n > 0 && delay < b.Max; n-- {
		delay *= 2
	}
	return min(delay, b.Max)
}

// Step returns the next delay. It is drawn from the upper half of Delay, which spreads out a fleet
// that lost its hub at the same moment.
func (b *Backoff) Step() time.Duration {
	b.steps++
	return wait.Jitter(b.Delay(b.steps-1)/2, 1)
}

// StepAfter is Step, but no less than the failure asks for by Retry-After.
func (b *Backoff) StepAfter(err error) time.Duration {
	seconds, _ := apierrors.SuggestsClientDelay(err)
	return max(b.Step(), wait.Jitter(min(time.Duration(seconds)*time.Second, LongestRetryAfter), 0.25))
}

// Reset makes the next Step the first.
func (b *Backoff) Reset() { b.steps = 0 }

// Retry calls try, under RequestTimeout, until it succeeds, and reports whether it did.
func Retry(ctx context.Context, backoff Backoff, try func(context.Context) error, failed func(error)) bool {
	for {
		err := Bounded(ctx, try)
		if err == nil {
			return true
		}
		if ctx.Err() != nil {
			return false
		}
		failed(err)
		Wait(ctx, backoff.StepAfter(err), nil)
		if ctx.Err() != nil {
			return false
		}
	}
}

// Bounded calls try under RequestTimeout.
func Bounded(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	return try(ctx)
}

// Earliest returns the earliest of some deadlines, where zero means never.
func Earliest(deadlines ...time.Time) (earliest time.Time) {
	for _, t := range deadlines {
		if earliest.IsZero() || !t.IsZero() && t.Before(earliest) {
			earliest = t
		}
	}
	return earliest
}

// Due reports whether a deadline has come, where zero means never.
func Due(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }
