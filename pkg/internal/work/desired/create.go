package desired

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// ForCreate returns the body that creates a manifest's object.
func ForCreate(m *manifest.Manifest, owners []metav1.OwnerReference) (*object.Object, error) {
	want, err := normalized(m)
	if err != nil {
		return nil, err
	}
	dropServerMetadata(want, m)
	want.SetLabels(mergeKeys(nil, want.GetLabels()))
	want.SetAnnotations(mergeKeys(nil, want.GetAnnotations()))
	want.SetOwnerReferences(owners)
	return want, nil
}

// ForTrial returns the body of a dry run that asks whether the object could be created if live were gone.
func ForTrial(m *manifest.Manifest, live *object.Object) (*object.Object, error) {
	body, err := ForCreate(m, nil)
	if err == nil && isService(m) {
		release(body, live)
	}
	return body, err
}

// dropServerMetadata lets the output of kubectl get serve as a manifest.
func dropServerMetadata(obj *object.Object, m *manifest.Manifest) {
	for _, name := range []string{"resourceVersion", "generation", "managedFields", "creationTimestamp", "selfLink"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", name)
	}
	obj.SetNamespace(m.Ref.Namespace)
}
