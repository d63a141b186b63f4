package watch

import (
	"reflect"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"example.com/klusterlet/pkg/internal/task"
)

// Key names an object.
type Key = types.NamespacedName

// Status says how far a Cache can be trusted.
type Status struct {
	// Synced is true once a list has been read to its end.
	Synced bool
	// Current is true from the end of a list until the watch that follows it breaks.
	Current bool
	// Err is why the last list or watch failed. It stands until a watch is open again.
	Err error
}

// Event is a change of one object's value.
type Event[V any] struct {
	Key Key
	// Old is the value before, if Existed, and New the value after, unless Deleted.
	Old, New         V
	Existed, Deleted bool
	// Object is what the server sent. It is nil for a deletion that was inferred, and not seen.
	Object metav1.Object
}

// Options are the settings of a Cache. All are optional. The two callbacks are called one at a time,
// and may read the Cache but not write it.
type Options[V any] struct {
	// Subject names the objects in the log, and in a lasting failure. Without it, errors are left to the reader of Status.
	Subject string
	// Silence is as in Stream.
	Silence time.Duration
	// Resync, if set, is how often the Cache is compared with a list. One that differs starts over, so
	// a watch that a proxy has dropped hides a change for no longer than that.
	Resync time.Duration
	// Refused returns the longest wait for the next try, when 403 or 404 has been the answer for some time.
	Refused func(age time.Duration) time.Duration
	// OnEvent is told of each change of a value. An object that reduces to the value that it had is no change.
	OnEvent func(Event[V])
	// OnChange is called after each Event, and after each change of Status.
	OnChange func()
}

// Cache holds a V for each object of a Collection. While the server is away it keeps what it last saw.
type Cache[V any] struct {
	collection Collection
	options    Options[V]
	reduce     func(metav1.Object) V
	refresh    task.Signal
	synced     chan struct{}

	// writing is held from a change until its callbacks have returned, so that they come in order.
	writing sync.Mutex
	// writes counts the changes, under writing.
	writes uint64

	mu      sync.RWMutex
	entries map[Key]entry[V]
	status  Status
	// position is the resource version up to which the whole collection is known.
	position string
}

type entry[V any] struct {
	value   V
	uid     types.UID
	version string
	// gone marks an object that we know is deleted, though the watch has yet to say so.
	gone bool
	// written is Cache.writes when the entry was stored.
	written uint64
	// reread is the version that Reread found, until the watch or a list replaces the entry.
	reread string
}

// NewCache returns a Cache that keeps what reduce makes of each object. It is empty until Run.
func NewCache[O metav1.Object, V any](collection Collection, reduce func(O) V, options Options[V]) *Cache[V] {
	return &Cache[V]{
		collection: collection, options: options, synced: make(chan struct{}), entries: map[Key]entry[V]{},
		reduce: func(object metav1.Object) V {
			object.SetManagedFields(nil)
			return reduce(object.(O))
		},
	}
}

// Whole is the reduction that keeps the object.
func Whole[O metav1.Object](object O) O { return object }

// Status returns the present Status.
func (c *Cache[V]) Status() Status {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.status
}

// Synced returns a channel that is closed once Status.Synced is true.
func (c *Cache[V]) Synced() <-chan struct{} { return c.synced }

// Get returns one object's value, which must not be changed.
func (c *Cache[V]) Get(namespace, name string) (value V, found bool) {
	e, known := c.entry(Key{Namespace: namespace, Name: name})
	return e.value, known && !e.gone
}

// All yields each value. The loop's body must not call the Cache.
func (c *Cache[V]) All(yield func(Key, V) bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for key, e := range c.entries {
		if !e.gone && !yield(key, e.value) {
			return
		}
	}
}

func (c *Cache[V]) entry(key Key) (entry[V], bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	e, known := c.entries[key]
	return e, known
}

func keyOf(object metav1.Object) Key {
	return Key{Namespace: object.GetNamespace(), Name: object.GetName()}
}

func (c *Cache[V]) entryFor(object metav1.Object) *entry[V] {
	return &entry[V]{uid: object.GetUID(), version: object.GetResourceVersion(), value: c.reduce(object)}
}

// store replaces an entry, or drops it if next is nil, and tells of the change. The caller holds writing.
func (c *Cache[V]) store(key Key, next *entry[V], object metav1.Object) {
	old, known := c.entry(key)
	event := Event[V]{Key: key, Old: old.value, Existed: known && !old.gone, Deleted: next == nil || next.gone, Object: object}
	c.writes++
	c.mu.Lock()
	if next == nil {
		delete(c.entries, key)
	} else {
		next.written, event.New = c.writes, next.value
		c.entries[key] = *next
	}
	c.mu.Unlock()

	// A deletion that is seen is news even if it was inferred before.
	if event.Deleted && !event.Existed && object == nil || !event.Deleted && event.Existed && reflect.DeepEqual(event.Old, event.New) {
		return
	}
	if c.options.OnEvent != nil {
		c.options.OnEvent(event)
	}
	c.notify()
}

func (c *Cache[V]) notify() {
	if c.options.OnChange != nil {
		c.options.OnChange()
	}
}
