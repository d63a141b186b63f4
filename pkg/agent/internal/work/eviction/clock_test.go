package eviction

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/klusterlet/pkg/internal/agentstate"
)

func TestOnlyConnectedTimeCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down, held atomic.Bool
		var asked atomic.Int32
		var state atomic.Pointer[agentstate.Work]
		c := &Clock{
			Grace: time.Hour, Wake: func(string) {},
			Ask: func(context.Context) (bool, error) {
				if asked.Add(1); down.Load() {
					return false, errors.New("down")
				}
				return held.Load(), nil
			},
			Publish: state.Store,
		}
		go c.Run(t.Context())
		if time.Sleep(time.Hour); asked.Load() > 0 {
			t.Error("asked the hub with nothing pending")
		}

		c.Count("key", "work", 10*time.Minute)
		time.Sleep(21 * time.Minute)
		for _, stop := range []*atomic.Bool{&down, &held} {
			stop.Store(true)
			time.Sleep(24 * time.Hour)
			if p := c.Count("key", "work", 0); p.Due || p.Counted != 30*time.Minute {
				t.Errorf("after a day's stop: %+v", p)
			}
			stop.Store(false)
		}
		time.Sleep(27 * time.Minute)
		if left := time.Until(state.Load().Evictions[0].Deadline.Time); c.Count("key", "work", 0).Due || left < time.Minute || left > 3*time.Minute {
			t.Errorf("two minutes early, the published deadline is in %s", left)
		}
		if time.Sleep(3 * time.Minute); !c.Count("key", "work", 0).Due {
			t.Error("not due after the grace period")
		}
	})
}
