// Package ssar finds out whether a Klusterlet's agents can use their hub, by sending
// SelfSubjectAccessReviews with their credentials along their route.
package ssar

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
)

const (
	firstRetry = time.Second
	// healthyPeriod is long because a hub serves thousands of clusters, and our agents report
	// a lost hub themselves, which starts a check at once.
	healthyPeriod = 15 * time.Minute
)

// Checker checks one Target in a goroutine of its own, so that a hub that hangs delays nothing else.
type Checker struct {
	target  Target
	changed func()
	// Stop ends the checks.
	Stop func()

	mu     sync.Mutex
	result []metav1.Condition
}

// checkFunc returns HubConnectionDegraded, and then any conditions with details. It may first call
// early with the same status.
type checkFunc func(ctx context.Context, t Target, early func(metav1.Condition)) []metav1.Condition

// Start checks at once and then from time to time, until ctx is done. It calls changed for each new result.
func Start(ctx context.Context, target Target, changed func()) *Checker {
	return start(ctx, target, changed, check)
}

func start(ctx context.Context, target Target, changed func(), check checkFunc) *Checker {
	ctx, stop := context.WithCancel(ctx)
	c := &Checker{target: target, changed: changed, Stop: stop}
	go c.run(ctx, check)
	return c
}

// Is reports whether the Checker was started for this target.
func (c *Checker) Is(target Target) bool { return reflect.DeepEqual(c.target, target) }

// Conditions returns the last result, HubConnectionDegraded first, or nil before there is one.
func (c *Checker) Conditions() []metav1.Condition {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.result
}

func (c *Checker) run(ctx context.Context, check checkFunc) {
	backoff := task.Backoff{First: firstRetry, Max: 30 * time.Second}
	for failures := 0; ; {
		var result []metav1.Condition
		err := task.Recover(ctx, func() error {
			result = check(ctx, c.target, func(early metav1.Condition) { c.publish(ctx, []metav1.Condition{early}, true) })
			return nil
		})
		if err != nil {
			result = []metav1.Condition{degraded(metav1.ConditionUnknown, names.ReasonInternalError, err.Error())}
		}
		c.publish(ctx, result, false)

		// The jitter shortens the pause, so that the back-off's Max is the longest.
		pause := max(wait.Jitter(backoff.Delay(failures)*4/5, 0.25), firstRetry)
		failures++
		if err == nil && result[0].Status != metav1.ConditionTrue {
			pause, failures = wait.Jitter(healthyPeriod, 0.5), 0
		}
		if !task.Wait(ctx, pause, nil) {
			return
		}
	}
}

// publish takes an early result only in place of none, or of one with another status.
func (c *Checker) publish(ctx context.Context, result []metav1.Condition, early bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	news := c.result == nil || c.result[0].Status != result[0].Status || !early && !slices.Equal(c.result, result)
	if news && ctx.Err() == nil {
		c.result = result
		c.changed()
	}
}
