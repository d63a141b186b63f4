package jsonclient

import (
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Writer writes the T objects of a collection, and has each result show in its cache at once.
// A write that lost a race fails with object.ErrOutdated.
type Writer[T, V any] struct {
	Client     *Client
	Collection object.Ref
	Cache      *watch.Cache[V]
}

// Patch is a JSON merge patch.
type Patch struct {
	Metadata MetadataPatch `json:"metadata"`
	Spec     any           `json:"spec,omitempty"`
	// Status is sent to the status subresource, which ignores the rest.
	Status any `json:"status,omitempty"`
}

// MetadataPatch leaves alone what is nil. Its UID and resource version are preconditions.
type MetadataPatch struct {
	UID             types.UID                   `json:"uid"`
	ResourceVersion string                      `json:"resourceVersion,omitempty"`
	Finalizers      *[]string                   `json:"finalizers,omitempty"`
	OwnerReferences *[]metav1.OwnerReference    `json:"ownerReferences,omitempty"`
	Labels          map[string]*string          `json:"labels,omitempty"`
	Annotations     map[string]*string          `json:"annotations,omitempty"`
	ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
}

// Create creates an object.
func (w Writer[T, V]) Create(ctx context.Context, name string, obj *T) (*T, error) {
	data, err := w.Client.Create(ctx, w.Collection, obj, WriteOptions{})
	if err != nil {
		return nil, w.explain(ctx, name, err)
	}
	return decodeFor[T](w.Cache.AssumeCreated, data)
}

// Patch patches an object, if it is still as base shows it.
func (w Writer[T, V]) Patch(ctx context.Context, base metav1.Object, patch Patch) (*T, error) {
	patch.Metadata.UID, patch.Metadata.ResourceVersion = base.GetUID(), base.GetResourceVersion()
	var o WriteOptions
	if patch.Status != nil {
		o.Subresource = "status"
	}
	data, err := w.Client.Patch(ctx, w.Collection.Named(base.GetName()), patch, o)
	if err != nil {
		return nil, w.explain(ctx, base.GetName(), err)
	}
	return decodeFor[T](w.Cache.Assume, data)
}

// Delete deletes an object, if it is still as base shows it. While finalizers hold the object,
// Delete returns it.
func (w Writer[T, V]) Delete(ctx context.Context, base metav1.Object) (*T, error) {
	data, err := w.Client.Delete(ctx, w.Collection.Named(base.GetName()), base.GetUID(), base.GetResourceVersion())
	if err != nil {
		return nil, w.explain(ctx, base.GetName(), err)
	}
	if data == nil {
		w.Cache.AssumeDeleted(base)
		return nil, nil
	}
	return decodeFor[T](w.Cache.Assume, data)
}

// RemoveFinalizer removes a finalizer from an object that is being deleted.
func (w Writer[T, V]) RemoveFinalizer(ctx context.Context, base metav1.Object, finalizer string) error {
	rest := slices.DeleteFunc(slices.Clone(base.GetFinalizers()), func(f string) bool { return f == finalizer })
	if len(rest) == len(base.GetFinalizers()) {
		return nil
	}
	_, err := w.Patch(ctx, base, Patch{Metadata: MetadataPatch{Finalizers: &rest}})
	if err == nil && len(rest) == 0 {
		w.Cache.AssumeDeleted(base)
	}
	return err
}

// Reread brings the cache's copy of one object up to date, and reports whether the server has it.
func (w Writer[T, V]) Reread(ctx context.Context, name string) (exists bool, err error) {
	ref := w.Collection.Named(name)
	err = w.Cache.Reread(watch.Key{Namespace: ref.Namespace, Name: name}, func() (metav1.Object, error) {
		data, err := w.Client.Get(ctx, ref)
		if object.Absent(err, ref) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		exists = true
		return NewRaw(data)
	})
	return exists, err
}

// explain does not wait for the watch to bring what won the race, since the watch may be dead.
func (w Writer[T, V]) explain(ctx context.Context, name string, err error) error {
	if !object.Raced(err, w.Collection.Named(name)) {
		return err
	}
	if _, err := w.Reread(ctx, name); err != nil {
		return err
	}
	return object.ErrOutdated
}

func decodeFor[T any](assume func(metav1.Object), data []byte) (*T, error) {
	raw, err := NewRaw(data)
	if err != nil {
		return nil, err
	}
	assume(raw)
	obj := new(T)
	return obj, json.Unmarshal(data, obj)
}
