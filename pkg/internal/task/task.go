// Package task starts, stops, wakes and retries goroutines, and contains their panics.
package task

import (
	"context"
	"math"
	"sync"
	"time"
)

// Slot runs at most one goroutine, which a key identifies. The zero value is empty.
// One goroutine must own the Slot.
type Slot[K comparable] struct {
	key  K
	stop func()
}

// Ensure starts run unless it was started with this key. Its predecessor has ended by then.
func (s *Slot[K]) Ensure(ctx context.Context, key K, run func(context.Context)) {
	if s.Holds(key) {
		return
	}
	s.Stop()
	s.key, s.stop = key, Start(ctx, run)
}

// Holds reports whether the Slot was last started with key, and not stopped since.
func (s *Slot[K]) Holds(key K) bool { return s.stop != nil && s.key == key }

// Stop ends the goroutine, if any, and waits for it.
func (s *Slot[K]) Stop() {
	if s.stop != nil {
		s.stop()
		s.stop = nil
	}
}

// Start calls each function in a goroutine. stop cancels them and waits.
func Start(ctx context.Context, runs ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	for _, run := range runs {
		group.Go(func() { run(ctx) })
	}
	return func() {
		cancel()
		group.Wait()
	}
}

// Signal wakes any number of goroutines. The zero value is ready for use.
type Signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next returns a channel that the next Fire closes. Call it before reading the state that the
// Signal stands for, so that no change falls between the read and the wait.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Fire wakes those who wait.
func (s *Signal) Fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Relay returns a function for Start, which calls f at once and after each Fire.
func (s *Signal) Relay(f func()) func(context.Context) {
	return func(ctx context.Context) {
		for ctx.Err() == nil {
			next := s.Next()
			f()
			Wait(ctx, Forever, next)
		}
	}
}

// Until returns a context that ends once done is true, which is asked at once and at each signal.
func Until(ctx context.Context, changed *Signal, done func() bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	return ctx, Start(ctx, func(ctx context.Context) {
		defer cancel()
		for woken := changed.Next(); !done() && Wait(ctx, Forever, woken); {
			woken = changed.Next()
		}
	})
}

// Forever is the time to Wait when only a signal can bring news.
const Forever = time.Duration(math.MaxInt64)

// Wait returns after d, or when woken, which may be nil. It reports whether ctx is still alive.
func Wait(ctx context.Context, d time.Duration, woken <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	case <-woken:
	}
	return ctx.Err() == nil
}
