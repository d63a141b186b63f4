package jsonclient

import (
	"context"
	"sync/atomic"

	"k8s.io/client-go/util/flowcontrol"
)

type yieldingKey struct{}

// Yielding marks requests that nothing is waiting for. They get at most half of the rate and of the
// burst, and one place in the line, so that thousands of them do not delay another request.
func Yielding(ctx context.Context) context.Context {
	return context.WithValue(ctx, yieldingKey{}, true)
}

type limiter struct {
	flowcontrol.RateLimiter
	waiting atomic.Int32
	// half and place are what a yielding request needs first.
	half  flowcontrol.RateLimiter
	place chan struct{}
}

func newLimiter(qps float32, burst int) *limiter {
	return &limiter{
		RateLimiter: flowcontrol.NewTokenBucketRateLimiter(qps, burst),
		half:        flowcontrol.NewTokenBucketRateLimiter(qps/2, max(1, burst/2)), place: make(chan struct{}, 1),
	}
}

func (l *limiter) Wait(ctx context.Context) error {
	if ctx.Value(yieldingKey{}) != nil {
		select {
		case l.place <- struct{}{}:
			defer func() { <-l.place }()
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := l.half.Wait(ctx); err != nil {
			return err
		}
	}
	l.waiting.Add(1)
	defer l.waiting.Add(-1)
	return l.RateLimiter.Wait(ctx)
}
