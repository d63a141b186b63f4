// Package queue schedules reconciles of keys, one at a time for each key.
//
// It differs from client-go's workqueue in two ways. Each lane has its own workers, so that a
// backlog of one kind of work delays no other. And a reconcile that is stuck on a slow server gives up
// its worker.
package queue

import (
	"context"
	"sync"
	"time"
)

// Lane says why a key is queued. A key waits in the first of the lanes that asked for it.
type Lane int

// The lanes.
const (
	// Edit is for what the hub's users did.
	Edit Lane = iota
	// Change is for what happened on the managed cluster.
	Change
	// Background is for resyncs and retries.
	Background
	// Lanes is their number.
	Lanes
)

const (
	// patience is how long a reconcile may last before it gives up its worker.
	patience = 500 * time.Millisecond
	// stalledPerWorker bounds the reconciles in flight when every request hangs.
	stalledPerWorker = 10
	// longestTimer bounds how late a reconcile comes when the wall clock is stepped.
	longestTimer = time.Minute
)

// Queue holds the keys that await a reconcile.
type Queue struct {
	limits     [Lanes]int
	maxStalled int
	throttled  func() int
	wg         sync.WaitGroup

	mu      sync.Mutex
	start   func(key string, lane Lane) // nil unless running
	wanted  map[string]Lane
	active  map[string]bool
	waiting [Lanes][]string
	running [Lanes]int
	stalled int
	timers  map[timerKey]*timer
}

type timerKey struct {
	key  string
	lane Lane
}

type timer struct {
	*time.Timer
	at time.Time
}

// New makes a queue. Background gets few workers, so that it leaves the rate limiter's line short.
// throttled returns how many requests are waiting for that.
func New(workers int, throttled func() int) *Queue {
	return &Queue{
		limits: [Lanes]int{workers, workers, max(1, workers/5)}, maxStalled: stalledPerWorker * workers, throttled: throttled,
		wanted: map[string]Lane{}, active: map[string]bool{}, timers: map[timerKey]*timer{},
	}
}

// Add asks for a reconcile that starts after this call.
func (q *Queue) Add(key string, lane Lane) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if current, ok := q.wanted[key]; ok && current <= lane {
		return
	}
	q.wanted[key] = lane
	if !q.active[key] {
		q.waiting[lane] = append(q.waiting[lane], key)
		q.dispatch()
	}
}

// AddAt asks for a reconcile at a time. Of several times for one key and lane, the earliest counts.
// For a distant time the reconcile comes early, and has to ask again.
func (q *Queue) AddAt(key string, lane Lane, at time.Time) {
	// Timers run on the monotonic clock, so the times that stand for them must compare by it too.
	now := time.Now()
	at = now.Add(min(at.Sub(now), longestTimer))
	q.mu.Lock()
	defer q.mu.Unlock()
	k := timerKey{key, lane}
	if old := q.timers[k]; old != nil {
		if !old.at.After(at) {
			return
		}
		old.Stop()
	}
	t := &timer{at: at}
	t.Timer = time.AfterFunc(time.Until(at), func() {
		q.mu.Lock()
		if q.timers[k] == t {
			delete(q.timers, k)
		}
		q.mu.Unlock()
		q.Add(key, lane)
	})
	q.timers[k] = t
}

// Run reconciles until ctx is done, and waits for those under way.
func (q *Queue) Run(ctx context.Context, reconcile func(ctx context.Context, key string)) {
	q.mu.Lock()
	q.start = func(key string, lane Lane) {
		w := &worker{lane: lane}
		w.timer = time.AfterFunc(patience, func() { q.relieve(w) })
		q.wg.Go(func() {
			reconcile(ctx, key)
			q.finish(key, w)
		})
	}
	q.dispatch()
	q.mu.Unlock()

	<-ctx.Done()
	q.mu.Lock()
	q.start = nil
	q.mu.Unlock()
	q.wg.Wait()

	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range q.timers {
		t.Stop()
	}
}

func (q *Queue) dispatch() {
	for lane := Edit; lane < Lanes && q.start != nil; lane++ {
		for len(q.waiting[lane]) > 0 && q.running[lane] < q.limits[lane] {
			key := q.waiting[lane][0]
			q.waiting[lane] = q.waiting[lane][1:]
			// A key that moved to an earlier lane left its old place behind.
			if wanted, ok := q.wanted[key]; !ok || wanted != lane || q.active[key] {
				continue
			}
			delete(q.wanted, key)
			q.active[key] = true
			q.running[lane]++
			q.start(key, lane)
		}
	}
}

func (q *Queue) finish(key string, w *worker) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if w.released {
		q.stalled--
	} else {
		q.running[w.lane]--
	}
	w.done = true
	w.timer.Stop()
	delete(q.active, key)
	if lane, ok := q.wanted[key]; ok {
		q.waiting[lane] = append(q.waiting[lane], key)
	}
	q.dispatch()
}

// worker is one of a lane's places, unless it has been released to the next key.
type worker struct {
	lane           Lane
	timer          *time.Timer
	released, done bool
}

// relieve takes the worker from a reconcile that has outlasted its patience. Not so while most
// reconciles wait for the rate limit, since more of them would only lengthen the line there.
func (q *Queue) relieve(w *worker) {
	throttled := q.throttled()
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case w.done:
	case q.stalled >= q.maxStalled, 2*throttled >= q.running[Edit]+q.running[Change]+q.running[Background]:
		w.timer.Reset(patience)
	default:
		w.released = true
		q.running[w.lane]--
		q.stalled++
		q.dispatch()
	}
}
