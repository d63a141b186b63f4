package queue

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// run starts a queue with one worker. A reconcile lasts until release is closed, and waits for the
// rate limit if its key is "busy".
func run(t *testing.T, release <-chan struct{}) (q *Queue, expect func(keys ...string)) {
	var throttled atomic.Int32
	q = New(1, func() int { return int(throttled.Load()) })
	var mu sync.Mutex
	var started []string
	go q.Run(t.Context(), func(_ context.Context, key string) {
		mu.Lock()
		started = append(started, key)
		mu.Unlock()
		if key == "busy" {
			throttled.Add(1)
			defer throttled.Add(-1)
		}
		<-release
	})
	return q, func(keys ...string) {
		t.Helper()
		synctest.Wait()
		mu.Lock()
		defer mu.Unlock()
		if slices.Sort(started); !slices.Equal(started, keys) {
			t.Errorf("started %q, want %q", started, keys)
		}
	}
}

func TestAnEditGoesBeforeItsResync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		q, expect := run(t, release)
		for _, key := range []string{"a", "b", "c"} {
			q.Add(key, Background)
		}
		expect("a")
		q.Add("c", Edit)
		q.Add("a", Change)
		expect("a", "c")
		close(release)
		expect("a", "a", "b", "c")
	})
}

func TestAStalledReconcileGivesUpItsWorkerButAThrottledOneDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		q, expect := run(t, release)
		for _, key := range []string{"slow", "busy", "last"} {
			q.Add(key, Edit)
		}
		expect("slow")
		time.Sleep(time.Hour)
		expect("busy", "slow")
	})
}

func TestADistantTimeIsLookedAtAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		close(release)
		q, expect := run(t, release)
		q.AddAt("a", Change, time.Now().AddDate(10, 0, 0).Round(0))
		time.Sleep(time.Second)
		expect()
		time.Sleep(time.Hour)
		expect("a")
	})
}
