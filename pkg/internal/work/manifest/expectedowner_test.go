package manifest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func TestBindExpectedOwner(t *testing.T) {
	for _, c := range []struct{ name, expectedOwner, annotations, expectedErr string }{
		{"a", "{annotationKey: key, value: one}", "{}", ""},
		{"a", "{annotationKey: key, value: one}", "{key: one}", ""},
		{"a", "{annotationKey: key, value: one}", "{key: two}", "changes or removes annotation key"},
		{"a", "{annotationKey: key, value: one}", "{key-: one}", "changes or removes annotation key"},
		{"a*", "{annotationKey: key, value: one}", "{}", "does not support wildcards"},
		{"a", "{annotationKey: a/b/c, value: one}", "{}", `annotationKey "a/b/c"`},
		{"a", "{annotationKey: key}", "{}", "value is empty"},
		{"a", "{annotationKey: key, value: one, adoptionPolicy: Always}", "{}", `but is "Always"`},
		{"a", "{annotationKey: key, value: one, adoptionPolicy: AdoptIfUnannotated}", "{}", "valid only for namespaces"},
	} {
		var wire WireWork
		text := fmt.Sprintf(`spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: ns, annotations: %s}}]},
  manifestConfigs: [{resourceIdentifier: {resource: configmaps, namespace: ns, name: %q}, expectedOwner: %s}]}`, c.annotations, c.name, c.expectedOwner)
		if err := yaml.UnmarshalStrict([]byte(text), &wire); err != nil {
			t.Fatal(err)
		}
		work := wire.ToWork()
		m := Parse(&work.Spec)[0]
		m.Bind(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, true, work)
		m.BindExpectedOwner(GetExpectedOwners(work))
		if c.expectedErr != "" {
			if !errors.Is(m.Err, ErrMalformed) || !strings.Contains(m.Err.Error(), c.expectedErr) {
				t.Errorf("%+v: Err = %v", c, m.Err)
			}
		} else if desired, err := m.Object(); errors.Join(err, m.Err) != nil || desired.GetAnnotations()["key"] != "one" {
			t.Errorf("%+v: Object() = %v, %v; Err = %v", c, desired, err, m.Err)
		}
	}
}

func TestToWorkDiscardsAnnotationFromHub(t *testing.T) {
	var wire WireWork
	wire.Annotations = map[string]string{ExpectedOwnersAnnotation: `[{"expectedOwner":{"annotationKey":"key","value":"one"}}]`}
	if owners := GetExpectedOwners(wire.ToWork()); owners != nil {
		t.Errorf("GetExpectedOwners() = %v, expected nil", owners)
	}
}
