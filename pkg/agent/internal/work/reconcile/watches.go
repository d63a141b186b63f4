package reconcile

import (
	"context"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"example.com/klusterlet/pkg/agent/internal/work/tracker"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// The collections that a work may wait on.
var (
	namespaces  = object.Collection("", "v1", "namespaces")
	definitions = object.Collection("apiextensions.k8s.io", "v1", "customresourcedefinitions")
	roles       = []object.Ref{
		object.Collection(rbacv1.GroupName, "v1", "roles"), object.Collection(rbacv1.GroupName, "v1", "rolebindings"),
		object.Collection(rbacv1.GroupName, "v1", "clusterroles"), object.Collection(rbacv1.GroupName, "v1", "clusterrolebindings"),
	}
)

// retryTriggers returns the collections in which a change may cure a failure. An executor's denial
// has none, since the reviews see to that.
func retryTriggers(class plan.Class) []object.Ref {
	switch class {
	case plan.Homeless:
		return []object.Ref{namespaces, definitions}
	case plan.Forbidden:
		return roles
	}
	return nil
}

// watches is what one reconcile asks to hear of. A preview has none.
type watches struct {
	subscriber *tracker.Subscriber
	awaited    map[object.Ref]bool
}

func newWatches(subscriber *tracker.Subscriber) *watches {
	return &watches{subscriber, map[object.Ref]bool{}}
}

func (w *watches) follow(ctx context.Context, ref object.Ref) {
	if w.subscriber != nil {
		w.subscriber.Follow(ctx, ref)
	}
}

// await has any change in the collections reach the work, for as long as each reconcile asks for that.
func (w *watches) await(ctx context.Context, collections ...object.Ref) {
	for _, collection := range collections {
		if !w.awaited[collection] {
			w.awaited[collection] = true
			w.follow(ctx, collection)
		}
	}
}

// dropUnused ends what is neither awaited nor tracked.
func (w *watches) dropUnused(tracked func(object.Ref) bool) {
	w.subscriber.Retain(func(ref object.Ref) bool { return w.awaited[ref] || tracked(ref) })
}

// watchKey is a followed object, or the part of an awaited collection that has changed.
type watchKey struct {
	ref     object.Ref
	awaited bool
}

func keyFor(followed object.Ref, e tracker.Event) watchKey {
	key := watchKey{followed, followed.Name == ""}
	if followed == namespaces || followed == definitions {
		key.ref.Name = e.Name
	} else if key.awaited {
		key.ref.Namespace = e.Namespace
	}
	return key
}

// concerns reports whether a change may bear on an object. Without a name or a namespace, the change
// may be anywhere in its collection.
func concerns(change, ref object.Ref) bool {
	switch {
	case change.Name == "":
		return change.Namespace == "" || change.Namespace == ref.Namespace
	case change.Collection() == definitions:
		return defines(change, ref.Group)
	}
	return change.Name == ref.Namespace || change == ref
}

func defines(definition object.Ref, group string) bool {
	_, suffix, _ := strings.Cut(definition.Name, ".")
	return definition.Name == "" || suffix == group
}
