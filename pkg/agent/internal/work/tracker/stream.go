package tracker

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/object"
)

// stream is the watch on a resource in one namespace, or in all if that is empty.
type stream struct {
	tracker   *Tracker
	resource  *resource
	namespace string
	source    watch.Collection
	// started is closed once no change can be missed.
	started chan struct{}
	stop    context.CancelFunc
	// serves counts its namespaces, under the tracker's lock.
	serves int
	// refusedSince is zero while the watch is allowed. Only the stream's goroutine uses it.
	refusedSince time.Time
}

// start starts a stream: with a list, or else from the present.
func (t *Tracker) start(r *resource, namespace string, list bool) *stream {
	ctx, stop := context.WithCancel(t.ctx)
	ref := object.Ref{GroupVersionResource: r.GroupVersionResource, Namespace: namespace}
	ctx = klog.NewContext(ctx, klog.FromContext(ctx).WithValues("collection", ref.String()))
	s := &stream{tracker: t, resource: r, namespace: namespace, source: t.client.Collection(ref, true), started: make(chan struct{}), stop: stop}
	t.wg.Go(func() {
		var version string
		if !list {
			// If this fails, the stream starts with a list after all.
			version, _ = s.source.Version(ctx)
		}
		close(s.started)
		watch.Stream{
			Collection: s.source, Subject: r.GroupResource().String(), Silence: Silence, Sync: s.catchUp, Event: s.dispatch,
			Opened: func() { s.refusedSince = time.Time{} },
			Failed: func(err error) time.Duration { return s.failed(ctx, err) },
		}.Run(jsonclient.Yielding(ctx), version)
	})
	return s
}

func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)
}

// failed returns the pause. What may be listed but not watched is polled by those lists.
func (s *stream) failed(ctx context.Context, err error) time.Duration {
	if !refused(err) {
		return 0
	}
	if s.namespace == "" && apierrors.IsForbidden(err) {
		s.tracker.narrow(s)
	}
	if s.refusedSince.IsZero() && ctx.Err() == nil {
		s.refusedSince = time.Now()
		klog.FromContext(ctx).Info("Polling what cannot be watched", "reason", err.Error())
	}
	return s.tracker.poll
}

func (s *stream) dispatch(obj metav1.Object, deleted bool) {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	e := eventFor(obj, Changed)
	s.notify(watch.Key{Namespace: s.namespace}, e)
	key := watch.Key{Namespace: e.Namespace, Name: e.Name}
	e.JSON = obj.(*jsonclient.Raw).JSON
	if deleted {
		e.Type = Deleted
	} else if len(s.resource.subscribers[key]) > 1 {
		if decoded, err := object.Decode(e.JSON); err == nil {
			e.Outline = object.OutlineOf(decoded)
		}
	}
	s.notify(key, e)
}

// catchUp lists. While that is refused it has the subscribers poll, and asks again ever less often.
func (s *stream) catchUp(ctx context.Context) (string, error) {
	outage := watch.NewOutage(ctx, s.resource.GroupResource().String())
	defer outage.End()
	for {
		version, err := s.list(ctx)
		if err == nil {
			s.tracker.widen(ctx, s.resource)
		}
		if !refused(err) {
			return version, err
		}
		poll := s.failed(ctx, err)
		for next := time.Now().Add(watch.Patiently(time.Since(s.refusedSince))); time.Now().Before(next); {
			outage.Failed(err)
			s.notifyAll(nil, Polled)
			if !task.Wait(ctx, poll, nil) {
				return "", ctx.Err()
			}
		}
	}
}

// list tells each subscriber the current version of its object.
func (s *stream) list(ctx context.Context) (version string, err error) {
	listed := map[watch.Key]Event{}
	if s.followsNames() {
		version, err = s.source.Each(ctx, func(obj metav1.Object) {
			s.tracker.mu.Lock()
			defer s.tracker.mu.Unlock()
			if key := (watch.Key{Namespace: obj.GetNamespace(), Name: obj.GetName()}); s.resource.subscribers[key] != nil {
				listed[key] = eventFor(obj, Listed)
			}
		})
	} else {
		version, err = s.source.Version(ctx)
	}
	if err == nil {
		s.notifyAll(listed, Unlisted)
	}
	return version, err
}

func (s *stream) followsNames() bool {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	return len(s.resource.subscribers) > 1 || s.resource.subscribers[watch.Key{Namespace: s.namespace}] == nil
}

// notifyAll gives each subscriber its event, or else an empty one of a type.
func (s *stream) notifyAll(events map[watch.Key]Event, otherwise EventType) {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	for key := range s.resource.subscribers {
		e, found := events[key]
		if !found {
			e.Type = otherwise
		}
		s.notify(key, e)
	}
}

// notify leaves out the namespaces that another stream serves.
func (s *stream) notify(key watch.Key, e Event) {
	if n := s.resource.namespaces[key.Namespace]; n == nil || n.stream != s {
		return
	}
	for _, subscriber := range s.resource.subscribers[key] {
		subscriber.notify(object.Ref{GroupVersionResource: s.resource.GroupVersionResource, Namespace: key.Namespace, Name: key.Name}, e)
	}
}
