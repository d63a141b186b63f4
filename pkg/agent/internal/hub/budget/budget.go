// Package budget limits an agent's writes to its hub, whatever the transport. What one agent wastes
// there, a whole fleet wastes.
package budget

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/task"
)

// Each object may be written a few times in a row. Beyond that it is probably being fought over, and
// all such objects take turns.
const (
	objectBurst, objectPeriod = 10, time.Minute
	repeatBurst, repeatPeriod = 10, 2 * time.Second
)

// Budget is shared by all of an agent's connections.
type Budget struct {
	all, repeats *rate.Limiter
	objects      task.Allowances
	waiting      atomic.Int32
}

// New returns a Budget of qps writes a second in all. A negative qps means any number.
func New(qps float32, burst int) *Budget {
	limit := rate.Limit(qps)
	if qps < 0 {
		limit = rate.Inf
	}
	return &Budget{
		all: rate.NewLimiter(limit, burst), repeats: rate.NewLimiter(rate.Every(repeatPeriod), repeatBurst),
		objects: task.Allowances{Burst: objectBurst, Period: objectPeriod},
	}
}

// spend waits for a write's turn. object is empty for a write that has a pace of its own.
func (b *Budget) spend(ctx context.Context, object string) error {
	if object != "" && !b.objects.Take(object) && !b.repeats.Allow() {
		klog.FromContext(ctx).V(2).Info("Slowing the writes of an object on the hub", "object", object)
		if err := b.repeats.Wait(ctx); err != nil {
			return err
		}
	}
	if b.all.Allow() {
		return nil
	}
	b.waiting.Add(1)
	defer b.waiting.Add(-1)
	return b.all.Wait(ctx)
}
