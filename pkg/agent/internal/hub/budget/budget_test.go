package budget

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// writesIn has each object written as often as the budget allows, and counts.
func writesIn(t *testing.T, b *Budget, d time.Duration, objects ...string) int {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	var writes atomic.Int32
	var writers sync.WaitGroup
	for _, object := range objects {
		writers.Go(func() {
			for b.spend(ctx, object) == nil {
				writes.Add(1)
			}
		})
	}
	writers.Wait()
	return int(writes.Load())
}

func TestFightsShareOneBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(50, 100)
		writesIn(t, b, time.Minute, "a", "b", "c")
		if writes := writesIn(t, b, 10*time.Minute, "a", "b", "c"); writes < 300 || writes > 340 {
			t.Errorf("three fights made %d writes in ten minutes, want one in two seconds and one a minute for each", writes)
		}
		began := time.Now()
		if err := b.spend(t.Context(), "bystander"); err != nil || time.Since(began) > 0 {
			t.Errorf("another object waited for %s: %v", time.Since(began), err)
		}
	})
}

func TestAllWritesShareTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		objects := []string{"", ""}
		for i := range 100 {
			objects = append(objects, fmt.Sprint(i))
		}
		if writes := writesIn(t, New(50, 100), 10*time.Second, objects...); writes < 590 || writes > 600 {
			t.Errorf("%d writes in ten seconds, want the burst and 50 a second", writes)
		}
	})
}
