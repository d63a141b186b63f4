package cluster

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/pkg/internal/names"
)

func newCRD(t *testing.T, versionAnnotation, spec string) *unstructured.Unstructured {
	t.Helper()
	crd := object(t, fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, spec: %s}`, spec))
	annotate(crd, names.VersionAnnotation, versionAnnotation)
	return crd
}

// checkCRDMerge compares the merged spec with expected, and checks that a second merge changes nothing.
func checkCRDMerge(t *testing.T, liveAnnotation, live, desired, expected string) {
	t.Helper()
	desiredCRD := newCRD(t, "1.4.0", desired)
	merged := merge(newCRD(t, liveAnnotation, live), desiredCRD, Options{Shared: true})
	if diff := cmp.Diff(newCRD(t, "", expected).Object["spec"], merged.Object["spec"]); diff != "" {
		t.Errorf("live annotation %q: %s", liveAnnotation, diff)
	}
	if diff := cmp.Diff(merged, merge(merged, desiredCRD, Options{Shared: true})); diff != "" {
		t.Errorf("live annotation %q: the second merge changes the CRD: %s", liveAnnotation, diff)
	}
}

func formatSpec(schema string) string {
	return `{conversion: {strategy: None}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: ` + schema + `}}]}`
}

func TestCRDMergeKeepsLiveSchemaForAnyAnnotation(t *testing.T) {
	for name, e := range map[string]struct{ live, desired, expected string }{
		"nested properties": {
			`{properties: {spec: {properties: {live: {type: string}}}}}`, `{properties: {spec: {properties: {desired: {type: string}}}}}`,
			`{properties: {spec: {properties: {live: {type: string}, desired: {type: string}}}}}`,
		},
		"list items and map values": {
			`{items: {additionalProperties: {properties: {live: {}}}}}`, `{items: {additionalProperties: {properties: {desired: {}}}}}`,
			`{items: {additionalProperties: {properties: {live: {}, desired: {}}}}}`,
		},
		"properties of an empty object": {`{properties: {live: {}}}`, `{}`, `{properties: {live: {}}}`},
		"enum value in live":            {`{enum: [a, b]}`, `{enum: [a]}`, `{enum: [a, b]}`},
		"enum value in desired":         {`{enum: [a]}`, `{enum: [a, b]}`, `{enum: [a, b]}`},
		"unknown fields":                {`{x-kubernetes-preserve-unknown-fields: true}`, `{}`, `{x-kubernetes-preserve-unknown-fields: true}`},
		"another type":                  {`{type: object, properties: {live: {}}}`, `{type: string}`, `{type: object, properties: {live: {}}}`},
		"map instead of struct":         {`{additionalProperties: {}}`, `{properties: {desired: {}}}`, `{additionalProperties: {}}`},
		"keywords that a retained property depends on": {
			`{maxItems: 5, items: {x-kubernetes-validations: [{rule: has(self.live)}], properties: {live: {}}}}`, `{items: {properties: {desired: {}}}}`,
			`{maxItems: 5, items: {x-kubernetes-validations: [{rule: has(self.live)}], properties: {live: {}, desired: {}}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, annotation := range []string{"", "invalid", "1.3.0", "1.4.0", "1.10.0"} {
				checkCRDMerge(t, annotation, formatSpec(e.live), formatSpec(e.desired), formatSpec(e.expected))
			}
		})
	}
}

func TestCRDMergeTakesKeywordsFromNewerSchema(t *testing.T) {
	live, desired := formatSpec(`{maxLength: 1, pattern: live}`), formatSpec(`{maxLength: 2}`)
	for annotation, expected := range map[string]string{"": desired, "1.4.0": desired, "1.10.0": live} {
		checkCRDMerge(t, annotation, live, desired, expected)
	}
}

func TestCRDMergeKeepsLiveVersions(t *testing.T) {
	const live = `{conversion: {strategy: Webhook}, versions: [{name: v1, served: true, storage: false}, {name: v2, served: true, storage: true}]}`
	for _, annotation := range []string{"", "1.4.0", "1.10.0"} {
		checkCRDMerge(t, annotation, live, `{versions: [{name: v1, served: false, storage: true}]}`, live)
	}
	checkCRDMerge(t, "1.3.0", `{versions: [{name: v1, served: true, storage: true}]}`,
		`{versions: [{name: v1, served: true, storage: false}, {name: v2, served: true, storage: true}]}`,
		`{conversion: {strategy: None}, versions: [{name: v1, served: true, storage: false}, {name: v2, served: true, storage: true}]}`)
}
