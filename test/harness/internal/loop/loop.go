// Package loop is the small controller loop behind the test hub and the local node.
package loop

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Reconcile acts on one key. A positive duration asks for another call after that long.
type Reconcile func(context.Context, client.ObjectKey) (time.Duration, error)

// Source is a kind to watch in all namespaces.
type Source struct {
	Item client.Object
	List client.ObjectList
	// Key gives the key to reconcile when an object changes. The default is the object's own.
	Key func(client.Object) client.ObjectKey
}

// Run reconciles one key at a time until ctx is done. Failures are retried within a second, without
// a word: specs stop API servers on purpose.
func Run(ctx context.Context, c client.WithWatch, reconcile Reconcile, sources ...Source) {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[client.ObjectKey](5*time.Millisecond, time.Second))
	context.AfterFunc(ctx, queue.ShutDown)
	var informers sync.WaitGroup
	defer informers.Wait()
	for _, source := range sources {
		informers.Go(func() { source.watch(ctx, c, queue.Add) })
	}
	for {
		key, stopped := queue.Get()
		if stopped {
			return
		}
		if after, err := reconcile(ctx, key); err != nil {
			queue.AddRateLimited(key)
		} else if queue.Forget(key); after > 0 {
			queue.AddAfter(key, after)
		}
		queue.Done(key)
	}
}

func (s Source) watch(ctx context.Context, c client.WithWatch, enqueue func(client.ObjectKey)) {
	if s.Key == nil {
		s.Key = client.ObjectKeyFromObject
	}
	changed := func(item any) {
		if tombstone, ok := item.(cache.DeletedFinalStateUnknown); ok {
			item = tombstone.Obj
		}
		enqueue(s.Key(item.(client.Object)))
	}
	newList := func() client.ObjectList { return s.List.DeepCopyObject().(client.ObjectList) }
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: s.Item,
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
				list := newList()
				return list, c.List(ctx, list)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return c.Watch(ctx, newList(), &client.ListOptions{Raw: &options})
			},
		},
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: changed, UpdateFunc: func(_, item any) { changed(item) }, DeleteFunc: changed},
	})
	informer.RunWithContext(ctx)
}
