package connection

import (
	"context"
	"sync"

	"example.com/klusterlet/pkg/internal/task"
)

// latest is a value that a worker writes and others read.
type latest[T comparable] struct {
	// changed is called after each change.
	changed func()

	mu    sync.Mutex
	value T
}

func (l *latest[T]) get() T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.value
}

func (l *latest[T]) set(value T) { l.update(func(v *T) { *v = value }) }

func (l *latest[T]) update(edit func(*T)) {
	l.mu.Lock()
	before := l.value
	edit(&l.value)
	same := l.value == before
	l.mu.Unlock()
	if !same {
		l.changed()
	}
}

// worker is a goroutine that a key identifies, and its progress. That is zero while none runs.
type worker[K, T comparable] struct {
	slot     task.Slot[K]
	progress latest[T]
}

// ensure starts run, with first as its progress, unless it was started with this key.
func (w *worker[K, T]) ensure(ctx context.Context, key K, first T, run func(context.Context)) {
	if !w.slot.Holds(key) {
		w.slot.Stop()
		w.progress.set(first)
		w.slot.Ensure(ctx, key, run)
	}
}

func (w *worker[K, T]) stop() {
	w.slot.Stop()
	var none T
	w.progress.set(none)
}
