package cluster

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"example.com/klusterlet/pkg/operator/internal/kube"
)

// ErrTerminating marks an object that cannot be applied until its deletion has ended.
var ErrTerminating = errors.New("it is being deleted, and will be made again once it is gone")

// Change is what Apply did.
type Change string

// The changes.
const (
	Unchanged Change = ""
	Created   Change = "Created"
	Updated   Change = "Updated"
	// Replaced means deleted and created, for a field that cannot be changed.
	Replaced Change = "Replaced"
)

// Options qualify one Apply.
type Options struct {
	// Shared objects have several users. Only the first may change labels and annotations; the others add theirs.
	Shared bool
	// Mark, as in Copier, tells that user from another operator's Klusterlet of the same name. Without it none is first.
	Mark string
	// Unlisted holds labels that were once copied to a shared object without being listed. Its first user removes them, once.
	Unlisted map[string]string
	// RemoveAnnotations are removed whoever set them.
	RemoveAnnotations []string
	// Generation is a Deployment's after the last apply, by this operator or an earlier one.
	Generation int64
	// Leave, if it says so of the existing object, makes Apply leave it alone.
	Leave func(live *unstructured.Unstructured) bool
}

// Result describes an object after Apply.
type Result struct {
	Change     Change
	UID        types.UID
	Generation int64
}

// settled says that an object was as wanted at a resource version.
type settled struct {
	hash, resourceVersion string
	uid                   types.UID
	generation            int64
}

// Apply makes an object match want. It makes no request if neither has changed since the last time,
// by the word of a watch that works and that each resync checks against the server.
//
// It updates, and does not use server-side apply: that would keep the fields which the reference
// implementation owns, and its ClusterRole allows no patch of a secret.
func (c *Cluster) Apply(ctx context.Context, want *unstructured.Unstructured, o Options) (Result, error) {
	ref, wanted := kube.RefOf(want), hash(want.Object)
	stored, _ := c.settled.Load(ref)
	last, known := stored.(settled)
	if seen, current := c.current(ref); known && current && last.hash == wanted && last.resourceVersion == seen.ResourceVersion {
		return Result{UID: last.uid, Generation: last.generation}, nil
	}
	if known {
		o.Generation = last.generation
	}

	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	var (
		live   *unstructured.Unstructured
		change Change
	)
	err := retry.OnError(retry.DefaultRetry, Raced, func() (err error) {
		live, change, err = c.write(ctx, want, o)
		return err
	})
	if err != nil {
		return Result{}, fmt.Errorf("applying %s: %w", ref, err)
	}
	c.settled.Store(ref, settled{hash: wanted, resourceVersion: live.GetResourceVersion(), uid: live.GetUID(), generation: live.GetGeneration()})
	return Result{Change: change, UID: live.GetUID(), Generation: live.GetGeneration()}, nil
}

// Raced reports whether a write failed only because another came first.
func Raced(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

func (c *Cluster) write(ctx context.Context, want *unstructured.Unstructured, o Options) (*unstructured.Unstructured, Change, error) {
	ref := kube.RefOf(want)
	client := c.resource(ref)
	live, err := client.Get(ctx, ref.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		created, err := client.Create(ctx, fresh(want, o), metav1.CreateOptions{})
		return created, Created, err
	case err != nil:
		return nil, Unchanged, err
	case live.GetDeletionTimestamp() != nil:
		return nil, Unchanged, ErrTerminating
	case o.Leave != nil && o.Leave(live):
		return live, Unchanged, nil
	}

	merged := merge(live, want, o)
	if reflect.DeepEqual(merged.Object, live.Object) {
		return live, Unchanged, nil
	}
	if needsReplacing(live, merged) {
		// An object that the server would refuse must not cost the one that is there.
		if err := c.TryCreate(ctx, want); err != nil {
			return nil, Unchanged, err
		}
		if err := c.delete(ctx, live); err != nil {
			return nil, Unchanged, err
		}
		created, err := client.Create(ctx, fresh(want, o), metav1.CreateOptions{})
		return created, Replaced, err
	}
	updated, err := client.Update(ctx, merged, metav1.UpdateOptions{})
	if err != nil || updated.GetResourceVersion() == live.GetResourceVersion() {
		return updated, Unchanged, err
	}
	return updated, Updated, nil
}

// TryCreate asks the server whether it would take an object, and changes nothing.
func (c *Cluster) TryCreate(ctx context.Context, obj *unstructured.Unstructured) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	_, err := c.resource(kube.RefOf(obj)).Create(ctx, obj, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// Forget drops what is remembered of the objects in a namespace that is gone or no longer ours.
func (c *Cluster) Forget(namespace string) {
	for ref := range c.settled.Range {
		if ref.(kube.Ref).Namespace == namespace {
			c.settled.Delete(ref)
		}
	}
}
