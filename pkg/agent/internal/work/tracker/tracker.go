// Package tracker tells subscribers of changes to the objects that they name. It keeps a few watches for
// each resource, however many namespaces those are in, stores no object, and drops what nobody asked for.
package tracker

import (
	"context"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/object"
)

const (
	// Silence is how long a watch on the managed cluster may say nothing before it is reopened.
	Silence = 7 * time.Minute
	// narrowWatches is how many of a resource's namespaces get a watch of their own, which spares the
	// events of all others. The rest share one for the whole cluster, if RBAC allows that.
	narrowWatches = 2
	// widenEvery is the least time between two tries of a forbidden watch for the whole cluster.
	widenEvery = 5 * time.Second
)

// Event is a change of one object. One without a name only says that anything may have changed.
type Event struct {
	Type                             EventType
	Namespace, Name, ResourceVersion string
	UID                              types.UID
	// JSON is the object as of the event, or nil if the reader has to fetch it.
	JSON []byte
	// Outline is set if the object exists and has several subscribers.
	Outline *object.Outline
}

// EventType says how the tracker knows.
type EventType int

// The types. Only the first two come from a watch.
const (
	Changed EventType = iota
	Deleted
	// Listed and Unlisted say whether the list after a gap has the object, changed or not.
	Listed
	Unlisted
	// Polled is for what may not be listed.
	Polled
)

// Gone reports whether the object does not exist.
func (e Event) Gone() bool { return e.Type == Deleted || e.Type == Unlisted }

func eventFor(obj metav1.Object, t EventType) Event {
	return Event{Type: t, Namespace: obj.GetNamespace(), Name: obj.GetName(), ResourceVersion: obj.GetResourceVersion(), UID: obj.GetUID()}
}

// Tracker holds the watches.
type Tracker struct {
	ctx    context.Context
	client *jsonclient.Client
	poll   time.Duration
	wg     sync.WaitGroup

	// mu also guards each resource, and what each Subscriber follows.
	mu        sync.Mutex
	resources map[schema.GroupVersionResource]*resource
}

type resource struct {
	schema.GroupVersionResource
	// subscribers under a key without a name hear of every object.
	subscribers map[watch.Key][]*Subscriber
	namespaces  map[string]*namespace
	// streams are keyed by namespace, and the whole cluster's by "".
	streams map[string]*stream
	// narrowOnly is true while the watch for the whole cluster is taken to be forbidden, and triedAt is when it last was.
	narrowOnly bool
	triedAt    time.Time
}

// namespace is the stream that serves one, and how many of its keys have subscribers.
type namespace struct {
	stream *stream
	keys   int
}

// New makes a tracker whose watches end with ctx. Where it may not watch, it sends an event every poll.
func New(ctx context.Context, client *jsonclient.Client, poll time.Duration) *Tracker {
	return &Tracker{ctx: ctx, client: client, poll: poll, resources: map[schema.GroupVersionResource]*resource{}}
}

// Wait returns once the tracker's context is done and its watches have ended.
func (t *Tracker) Wait() { t.wg.Wait() }

// Subscriber follows some objects and collections.
type Subscriber struct {
	tracker  *Tracker
	notify   func(object.Ref, Event)
	followed []object.Ref
}

// Subscribe returns a Subscriber that follows nothing yet. notify must not block, nor call the tracker.
func (t *Tracker) Subscribe(notify func(followed object.Ref, e Event)) *Subscriber {
	return &Subscriber{tracker: t, notify: notify}
}

// Follow adds an object or a collection. No change made after it returns is missed.
func (s *Subscriber) Follow(ctx context.Context, ref object.Ref) {
	s.tracker.mu.Lock()
	started := s.add(ref, false).started
	s.tracker.mu.Unlock()
	select {
	case <-started:
	case <-ctx.Done():
	}
}

// Survey adds many objects at once. The watches that this starts begin with a list, so a few requests
// show which of thousands of objects are gone.
func (t *Tracker) Survey(objects map[*Subscriber][]object.Ref) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for s, refs := range objects {
		for _, ref := range refs {
			s.add(ref, true)
		}
	}
}

func (s *Subscriber) add(ref object.Ref, list bool) *stream {
	t := s.tracker
	r := t.resources[ref.GroupVersionResource]
	if r == nil {
		r = &resource{
			GroupVersionResource: ref.GroupVersionResource,
			subscribers:          map[watch.Key][]*Subscriber{}, namespaces: map[string]*namespace{}, streams: map[string]*stream{},
		}
		t.resources[ref.GroupVersionResource] = r
	}
	n := r.namespaces[ref.Namespace]
	if n == nil {
		n = &namespace{stream: t.join(r, ref.Namespace, list)}
		r.namespaces[ref.Namespace] = n
	}
	key := watch.Key{Namespace: ref.Namespace, Name: ref.Name}
	if len(r.subscribers[key]) == 0 {
		n.keys++
	}
	if !slices.Contains(r.subscribers[key], s) {
		r.subscribers[key] = append(r.subscribers[key], s)
		s.followed = append(s.followed, ref)
	}
	return n.stream
}

// join returns the stream that is to serve a namespace.
func (t *Tracker) join(r *resource, namespace string, list bool) *stream {
	if !r.narrowOnly && (r.streams[""] != nil || len(r.streams) >= narrowWatches) {
		namespace = ""
	}
	if r.streams[namespace] == nil {
		r.streams[namespace] = t.start(r, namespace, list)
	}
	r.streams[namespace].serves++
	return r.streams[namespace]
}

func (r *resource) leave(s *stream) {
	s.serves--
	if s.serves == 0 {
		s.stop()
		delete(r.streams, s.namespace)
	}
}

// narrow gives each namespace a watch of its own. Each begins with a list, which covers the gap.
func (t *Tracker) narrow(wide *stream) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := wide.resource
	r.narrowOnly = true
	for name, n := range r.namespaces {
		if n.stream == wide && name != "" {
			n.stream = t.join(r, name, true)
			r.leave(wide)
		}
	}
}

// widen undoes narrow if RBAC now allows. It is tried when a namespace has been listed, which is what follows a
// refusal that passes, a new role and any gap. So nothing is polled.
func (t *Tracker) widen(ctx context.Context, r *resource) {
	t.mu.Lock()
	due := r.narrowOnly && r.streams[""] == nil && len(r.streams) > narrowWatches && time.Since(r.triedAt) > widenEvery
	if due {
		r.triedAt = time.Now()
	}
	t.mu.Unlock()
	if !due || t.client.Collection(object.Ref{GroupVersionResource: r.GroupVersionResource}, true).Allowed(ctx) != nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	r.narrowOnly = false
	for _, n := range r.namespaces {
		narrow := n.stream
		n.stream = t.join(r, "", true)
		r.leave(narrow)
	}
}

// Retain drops what keep does not approve, and ends the watches that nobody needs then.
func (s *Subscriber) Retain(keep func(object.Ref) bool) {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	s.followed = slices.DeleteFunc(s.followed, func(ref object.Ref) bool {
		kept := keep(ref)
		if !kept {
			s.drop(ref)
		}
		return !kept
	})
}

func (s *Subscriber) drop(ref object.Ref) {
	r, key := s.tracker.resources[ref.GroupVersionResource], watch.Key{Namespace: ref.Namespace, Name: ref.Name}
	r.subscribers[key] = slices.DeleteFunc(r.subscribers[key], func(other *Subscriber) bool { return other == s })
	if len(r.subscribers[key]) > 0 {
		return
	}
	delete(r.subscribers, key)
	n := r.namespaces[ref.Namespace]
	n.keys--
	if n.keys == 0 {
		r.leave(n.stream)
		delete(r.namespaces, ref.Namespace)
	}
	if len(r.namespaces) == 0 {
		delete(s.tracker.resources, r.GroupVersionResource)
	}
}
