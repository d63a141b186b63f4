package reconcile

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestWhichEditsStartAPass(t *testing.T) {
	summaryOf := func(rest string) summary {
		obj := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte("{kind: Klusterlet, "+rest+"}"), obj); err != nil {
			t.Fatal(err)
		}
		return summarize(t.Context(), obj)
	}
	before := summaryOf("metadata: {name: a, resourceVersion: '1'}")
	for edited, starts := range map[string]bool{
		"metadata: {name: a, resourceVersion: '2'}, status: {observedGeneration: 1}": false,

		"metadata: {name: a, generation: 2}":                             true,
		"metadata: {name: a, uid: another}":                              true,
		"metadata: {name: a, labels: {a: b}}":                            true,
		"metadata: {name: a, annotations: {a: b}}":                       true,
		"metadata: {name: a, finalizers: [a]}":                           true,
		"metadata: {name: a, deletionTimestamp: '2026-01-01T00:00:00Z'}": true,
	} {
		if got := !reflect.DeepEqual(before, summaryOf(edited)); got != starts {
			t.Errorf("%s starts a pass: %t, want %t", edited, got, starts)
		}
	}
}
