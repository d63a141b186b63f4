package cluster

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/test/stored"
)

func TestStoredListsOfKeysAreReadAndWrittenTheSame(t *testing.T) {
	const metadata = `labels: {app.kubernetes.io/managed-by: Helm, open-cluster-management.io/created-by-klusterlet: klusterlet, site: north, team: shop}`
	for name, text := range map[string]string{
		"v1/operator-account": `{kind: ServiceAccount, metadata: {` + metadata + `}}`,
		"v1/operator-copy":    `{kind: Secret, metadata: {` + metadata + `, annotations: {klusterlet.open-cluster-management.io/copied-by: operator}}}`,
	} {
		live, want := stored.Load[unstructured.Unstructured](t, name), object(t, text)
		if diff := cmp.Diff(live.GetAnnotations(), fresh(want, Options{}).GetAnnotations()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}

		want.SetLabels(map[string]string{"open-cluster-management.io/created-by-klusterlet": "klusterlet"})
		want.SetAnnotations(nil)
		if got := merge(live, want, Options{}); !cmp.Equal(got.GetLabels(), want.GetLabels()) || len(got.GetAnnotations()) > 0 {
			t.Errorf("%s keeps what is no longer wanted: %v, %v", name, got.GetLabels(), got.GetAnnotations())
		}
	}
}

func TestStoredDeploymentHasTheHashOfItsRenderedSpec(t *testing.T) {
	live := stored.Load[unstructured.Unstructured](t, "v1/operator-deployment")
	want := stored.Load[unstructured.Unstructured](t, "v1/operator-deployment-rendered")
	if diff := cmp.Diff(live, merge(live, want, Options{Generation: live.GetGeneration()})); diff != "" {
		t.Error(diff)
	}
}

func TestStoredCRDIsNotDowngraded(t *testing.T) {
	live := stored.Load[unstructured.Unstructured](t, "v1/operator-crd")
	older := object(t, `{kind: CustomResourceDefinition, metadata: {annotations: {operator.open-cluster-management.io/version: v1.0.0}}}`)
	if diff := cmp.Diff(live, merge(live, older, Options{})); diff != "" {
		t.Error(diff)
	}
}
