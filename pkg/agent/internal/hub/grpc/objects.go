package grpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
)

// objects holds what a server has sent of one kind, by name.
type objects[V metav1.Object] struct {
	decode func(data []byte) (V, error)
	// only, if set, is the one name that is kept.
	only string
	// changed is called after each change, without the lock.
	changed func()
	news    task.Signal

	mu      sync.Mutex
	entries map[string]entry[V]
	status  watch.Status
	// decodeErr is set if an object could not be decoded since the last list ended.
	decodeErr error
}

type entry[V metav1.Object] struct {
	id    string
	value V
	// data is the object as it was sent, with the fields that V lacks.
	data []byte
	sent time.Time
}

func decodeAs[T any](data []byte) (*T, error) {
	value := new(T)
	return value, json.Unmarshal(data, value)
}

func (o *objects[V]) Status() watch.Status {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.status
}

// Get has no use for the namespace: a stream has one.
func (o *objects[V]) Get(_, name string) (V, bool) {
	e, found := o.entry(name)
	return e.value, found
}

func (o *objects[V]) All(yield func(watch.Key, V) bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for name, e := range o.entries {
		if !yield(watch.Key{Namespace: e.value.GetNamespace(), Name: name}, e.value) {
			return
		}
	}
}

func (o *objects[V]) entry(name string) (entry[V], bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	e, found := o.entries[name]
	return e, found
}

func (o *objects[V]) change(edit func()) {
	o.mu.Lock()
	if o.entries == nil {
		o.entries = map[string]entry[V]{}
	}
	edit()
	o.mu.Unlock()
	o.news.Fire()
	if o.changed != nil {
		o.changed()
	}
}

// store takes an event, and reports whether it could name the object. That of a terminating one has only its ID.
func (o *objects[V]) store(e cloudevents.Event) (named bool) {
	data := e.Data
	o.mu.Lock()
	for _, known := range o.entries {
		if known.id == e.ID && len(data) == 0 {
			data = known.data
		}
	}
	o.mu.Unlock()
	if len(data) == 0 {
		return false
	}
	value, err := o.decode(data)
	if err != nil {
		klog.ErrorS(err, "Ignoring an object that cannot be decoded", "type", e.DataType, "id", e.ID)
		o.change(func() { o.decodeErr = fmt.Errorf("cannot decode %s with UID %s: %w", e.DataType, e.ID, err) })
		return false
	}
	name := value.GetName()
	if o.only != "" && name != o.only {
		return true
	}
	value.SetManagedFields(nil)
	if !e.Deleted.IsZero() {
		value.SetDeletionTimestamp(&metav1.Time{Time: e.Deleted})
	}
	o.change(func() {
		if e.Action != cloudevents.Delete {
			o.entries[name] = entry[V]{id: e.ID, value: value, data: data, sent: e.Sent}
		} else if o.entries[name].id == e.ID {
			delete(o.entries, name)
		}
	})
	return true
}

// keep drops what a list lacked. status is given the number of objects that are left.
func (o *objects[V]) keep(has func(id string) bool, status func(left int) watch.Status) {
	o.change(func() {
		maps.DeleteFunc(o.entries, func(_ string, e entry[V]) bool { return !has(e.id) })
		o.status = status(len(o.entries))
		if o.only != "" && len(o.entries) == 0 && o.decodeErr != nil {
			// The object that could not be decoded may be the one named by only.
			o.status = watch.Status{Err: o.decodeErr}
		}
		o.decodeErr = nil
	})
}

func (o *objects[V]) put(e cloudevents.Event) { o.store(e) }

func (o *objects[V]) listed(has func(id string) bool) {
	o.keep(has, func(int) watch.Status { return watch.Status{Synced: true, Current: true} })
}

func (o *objects[V]) recheck() time.Duration { return task.Forever }

func (o *objects[V]) broken(err error) {
	o.change(func() { o.status = watch.Status{Synced: o.status.Synced, Err: err} })
}

// await returns once the objects are current and done is true, or they cannot be had.
func (o *objects[V]) await(ctx context.Context, done func() bool) error {
	for {
		woken, status := o.news.Next(), o.Status()
		if status.Err != nil || status.Current && done() {
			return status.Err
		}
		if !task.Wait(ctx, task.Forever, woken) {
			return ctx.Err()
		}
	}
}

func always() bool { return true }

// edited returns the object as it was sent, with the difference between before and after.
func edited[V metav1.Object, P any](o *objects[V], object V, before, after P) (json.RawMessage, error) {
	e, found := o.entry(object.GetName())
	if !found || e.value.GetResourceVersion() != object.GetResourceVersion() {
		return nil, apierrors.NewConflict(schema.GroupResource{}, object.GetName(), errors.New("the object has changed"))
	}
	from, errFrom := json.Marshal(before)
	to, errTo := json.Marshal(after)
	if err := errors.Join(errFrom, errTo); err != nil {
		return nil, err
	}
	difference, err := jsonpatch.CreateMergePatch(from, to)
	if err != nil {
		return nil, err
	}
	return jsonpatch.MergePatch(e.data, difference)
}

// withStatus is the part of an object that a status update changes.
type withStatus[S any] struct {
	Status S `json:"status"`
}
