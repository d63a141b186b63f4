package desired

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/test/stored"
)

func storedManifest(t *testing.T, live *object.Object) *manifest.Manifest {
	work := stored.Load[workv1.ManifestWork](t, "v1/work-shop")
	for _, m := range manifest.Parse(&work.Spec) {
		if m.Kind == live.GroupVersionKind() && m.Ref.Name == live.GetName() {
			resource, _ := meta.UnsafeGuessKindToResource(m.Kind)
			m.Bind(resource, true, work)
			return m
		}
	}
	t.Fatalf("the work has no manifest for %s", live.GetName())
	return nil
}

func TestStoredServiceHasTheSameHashAndOwner(t *testing.T) {
	live := stored.Load[object.Object](t, "v1/delivered-service")
	applied := stored.Load[workv1.AppliedManifestWork](t, "v1/applied-work-shop")
	again, err := ForCreate(storedManifest(t, live), object.Owner{Name: applied.Name, UID: applied.UID}.Set(nil, true))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(live.GetAnnotations(), again.GetAnnotations()) + cmp.Diff(live.GetOwnerReferences(), again.GetOwnerReferences()); diff != "" {
		t.Error(diff)
	}
}

func TestStoredObjectWithIgnoredFieldsCountsAsDelivered(t *testing.T) {
	live := stored.Load[object.Object](t, "v1/delivered-ignoring")
	if delivered, err := Delivered(storedManifest(t, live), live); !delivered {
		t.Errorf("it would be applied again, in spite of %v: %v", live.GetAnnotations(), err)
	}
}
