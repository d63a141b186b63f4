// Package queue is the work queue of the operator's controllers. Each key has its own state and
// back-off, and its failure or panic touches no other.
package queue

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/cluster"
)

// gather lets a burst of changes share one pass, and slows a fight with another controller.
const gather = 25 * time.Millisecond

// Reconcile makes one pass over one key, and returns when the next is due. With 0 and no error
// nothing is kept of the key. It is never called twice at a time.
type Reconcile func(context.Context) (time.Duration, error)

// Queue holds the keys that are due.
type Queue struct {
	// kind is what the keys name, for the log.
	kind  string
	due   workqueue.TypedDelayingInterface[string]
	items sync.Map // of *item, by key
}

type item struct {
	reconcile Reconcile
	backoff   task.Backoff
	repeats   logging.Repeats
}

// New returns a Queue, which must be Run.
func New(kind string) *Queue {
	return &Queue{kind: kind, due: workqueue.NewTypedDelayingQueue[string]()}
}

// Add asks for a pass.
func (q *Queue) Add(key string) { q.due.AddAfter(key, gather) }

// Run returns once ctx is done and all passes have ended. It calls start for a key that nothing is
// kept of. A negative number of workers is no limit.
func (q *Queue) Run(ctx context.Context, workers int, start func(key string) Reconcile) {
	context.AfterFunc(ctx, q.due.ShutDown)
	var passes errgroup.Group
	passes.SetLimit(workers)
	for key, stopped := q.due.Get(); !stopped && ctx.Err() == nil; key, stopped = q.due.Get() {
		kept, found := q.items.Load(key)
		if !found {
			kept = &item{reconcile: start(key), backoff: task.Backoff{First: 100 * time.Millisecond, Max: 30 * time.Second}}
			q.items.Store(key, kept)
		}
		passes.Go(func() error {
			defer q.due.Done(key)
			q.process(klog.NewContext(ctx, klog.FromContext(ctx).WithValues(q.kind, key)), key, kept.(*item))
			return nil
		})
	}
	_ = passes.Wait() // A pass returns no error.
}

func (q *Queue) process(ctx context.Context, key string, it *item) {
	var again time.Duration
	err := task.Recover(ctx, func() (err error) {
		again, err = it.reconcile(ctx)
		return err
	})
	switch {
	case ctx.Err() != nil:
	case err != nil:
		if !cluster.Raced(err) {
			it.repeats.Error(ctx, key, err, "Reconciling failed, and will be tried again")
		}
		q.due.AddAfter(key, it.backoff.Step())
	case again == 0:
		q.items.Delete(key)
	default:
		it.repeats.Clear(key)
		it.backoff.Reset()
		q.due.AddAfter(key, wait.Jitter(again, 0.05))
	}
}
