package watch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
)

// Run keeps the Cache current until ctx is done.
func (c *Cache[V]) Run(ctx context.Context) {
	for ctx.Err() == nil {
		refresh := c.refresh.Next()
		stop := task.Start(ctx, c.follow, c.resync)
		task.Wait(ctx, task.Forever, refresh)
		stop()
	}
}

// Refresh makes the Cache list again now, without waiting for a back-off.
func (c *Cache[V]) Refresh() { c.refresh.Fire() }

func (c *Cache[V]) resync(ctx context.Context) {
	for c.options.Resync > 0 && task.Wait(ctx, wait.Jitter(c.options.Resync, 0.05), nil) {
		// A Cache that is not current is about to list anyway.
		if !c.Status().Current {
			continue
		}
		if err := task.Recover(ctx, func() error { return c.compare(ctx) }); err != nil {
			c.Refresh()
		}
	}
}

// compare fails unless the server lists the very versions that the Cache holds. An entry may be newer
// than a list from the server's cache. To be newer than any other list, it may be from before a restore.
func (c *Cache[V]) compare(ctx context.Context) error {
	listed := map[Key]string{}
	version, err := c.collection.Each(ctx, func(object metav1.Object) { listed[keyOf(object)] = object.GetResourceVersion() })
	if err != nil {
		return err
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	for key, e := range c.entries {
		ahead := c.collection.ServerCache && Older(version, e.version)
		if !ahead && listed[key] != e.version {
			return ErrGap
		}
		delete(listed, key)
	}
	if len(listed) > 0 {
		return ErrGap
	}
	return nil
}

func (c *Cache[V]) follow(ctx context.Context) {
	var repeats logging.Repeats
	var refusedSince time.Time
	Stream{
		Collection: c.collection, Subject: c.options.Subject, Silence: c.options.Silence, Sync: c.relist, Event: c.observe,
		Opened: func() {
			refusedSince = time.Time{}
			repeats.Clear("")
			c.setStatus(Status{Synced: true, Current: true})
		},
		Failed: func(err error) time.Duration {
			status := c.Status()
			if errors.Is(err, ErrGap) {
				// If the server has a fault, the list that follows will name it.
				klog.FromContext(ctx).V(4).Info("Watch ended", "objects", c.options.Subject, "reason", err)
				c.setStatus(Status{Synced: status.Synced, Err: status.Err})
				return 0
			}
			c.setStatus(Status{Synced: status.Synced, Err: err})
			if c.options.Subject != "" {
				repeats.Error(ctx, "", err, "Cannot watch; retrying", "objects", c.options.Subject)
			}
			if c.options.Refused == nil || !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
				return 0
			}
			refusedSince = cmp.Or(refusedSince, time.Now())
			return wait.Jitter(c.options.Refused(time.Since(refusedSince))/2, 1)
		},
	}.Run(ctx, "")
}

// Patiently is a value for Options.Refused, for a permission or a resource that may never come.
func Patiently(age time.Duration) time.Duration {
	return min(max(age, 500*time.Millisecond), 2*time.Minute)
}

// relist lets the list win even where it looks older, as after a restore, but not over a write that
// was assumed since it began.
func (c *Cache[V]) relist(ctx context.Context) (string, error) {
	c.writing.Lock()
	began, position := c.writes, c.position
	c.writing.Unlock()

	version, err := c.collection.each(ctx, position, func(object metav1.Object) {
		c.writing.Lock()
		defer c.writing.Unlock()
		if old, _ := c.entry(keyOf(object)); old.written <= began {
			c.store(keyOf(object), c.entryFor(object), object)
		}
	})
	if err != nil {
		return "", err
	}
	c.dropUnlisted(began, version)
	c.setStatus(Status{Synced: true, Current: true, Err: c.Status().Err})
	return version, nil
}

func (c *Cache[V]) dropUnlisted(began uint64, version string) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	c.position = version
	entries := maps.Clone(c.entries)
	c.mu.Unlock()
	for key, e := range entries {
		if e.written <= began {
			c.store(key, nil, nil)
		}
	}
}

// observe takes an event of the watch, unless the Cache knows better already.
func (c *Cache[V]) observe(object metav1.Object, deleted bool) {
	c.writing.Lock()
	defer c.writing.Unlock()
	key, version := keyOf(object), object.GetResourceVersion()
	old, known := c.entry(key)
	same := old.uid == object.GetUID()
	switch {
	case deleted && known && same:
		c.store(key, nil, object)
	case deleted, same && old.gone, version == old.version, Older(version, old.version):
	default:
		c.store(key, c.entryFor(object), object)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.position = version
}

func (c *Cache[V]) setStatus(status Status) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	before := c.status
	c.status = status
	c.mu.Unlock()
	if status.Synced && !before.Synced {
		close(c.synced)
	}
	if status.Synced != before.Synced || status.Current != before.Current || status.Err != nil || before.Err != nil {
		c.notify()
	}
}
