package cluster

import (
	"context"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

// copiedBy tells our copies from those of another operator, and from objects made by hand.
const copiedBy = names.Prefix + "copied-by"

// Copier keeps copies on one cluster. A cluster with its own klusterlet and a hosted one has two
// operators, which would fight over a copy if each took the other's for its own.
type Copier struct {
	Target *Cluster
	// Mark is the value of copiedBy.
	Mark string
	// Serves says whether a Klusterlet is one that the Copier works for.
	Serves func(klusterlet string) bool
}

// Made knows the reference implementation's copies, which have no mark, by their owner label.
func (c Copier) Made(obj metav1.Object) bool {
	if mark := obj.GetAnnotations()[copiedBy]; mark != "" {
		return mark == c.Mark
	}
	return c.Serves(names.Owner(obj.GetLabels()))
}

// Keep makes ref a copy of source, or for a nil source deletes the copy. Someone else's object is
// left as it is, unless it has no mark and the same content.
func (c Copier) Keep(ctx context.Context, ref kube.Ref, source *unstructured.Unstructured, shared bool) error {
	if source == nil {
		if c.Target.Absent(ref) {
			return nil
		}
		deleted, err := c.Target.Delete(ctx, ref, c.Made)
		if deleted {
			klog.FromContext(ctx).Info("Deleted a copy", "object", ref.String())
		}
		return err
	}

	want := source.DeepCopy()
	want.SetNamespace(ref.Namespace)
	want.SetName(ref.Name)
	want.SetAnnotations(map[string]string{copiedBy: c.Mark})
	_, err := c.Target.Apply(ctx, want, Options{Shared: shared, Mark: c.Mark, Leave: func(live *unstructured.Unstructured) bool {
		if c.Made(live) {
			return false
		}
		if !reflect.DeepEqual(live.Object["data"], want.Object["data"]) {
			klog.FromContext(ctx).Info("Leaving an object that is not our copy; delete it to get the copy", "object", ref.String())
			return true
		}
		return live.GetAnnotations()[copiedBy] != ""
	}})
	return err
}
