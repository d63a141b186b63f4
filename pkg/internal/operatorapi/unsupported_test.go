package operatorapi

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func parseObject(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &obj.Object); err != nil {
		t.Fatal(err)
	}
	return obj
}

func TestFindUnsupportedFields(t *testing.T) {
	liveCRD := parseObject(t, `spec: {versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {
		workConfiguration: {properties: {retries: {default: 3}}},
		tracing: {default: {}, properties: {mode: {default: Sampled}, endpoint: {}}}}}}}}}]}`)
	for spec, expected := range map[string][]string{
		`{}`: nil,
		`{agentConfiguration: {workAgentConfiguration: {bindConfiguration: {hostNetwork: true}}}}`: nil,
		`{registrationConfiguration: {clusterLabels: {anything: a}}}`:                              nil,
		`{b: 1, a: {nested: 1}}`: {"spec.a", "spec.b"},
		`{agentConfiguration: {bindConfiguration: {hostPID: false}}}`: {"spec.agentConfiguration.bindConfiguration.hostPID"},
		`{externalServerURLs: [{url: a}, {url: b, sni: c}]}`:          {"spec.externalServerURLs[1].sni"},
		`{workConfiguration: {retries: 3}}`:                           nil,
		`{workConfiguration: {retries: 4}}`:                           {"spec.workConfiguration.retries"},
		`{tracing: {mode: Sampled}}`:                                  nil,
		`{tracing: {mode: Sampled, endpoint: a}}`:                     {"spec.tracing"},
	} {
		actual := FindUnsupportedFields(parseObject(t, "spec: "+spec), func() *unstructured.Unstructured { return liveCRD })
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%s: %s", spec, diff)
		}
	}

	actual := FindUnsupportedFields(parseObject(t, "spec: {workConfiguration: {retries: 3}}"), func() *unstructured.Unstructured { return nil })
	if diff := cmp.Diff([]string{"spec.workConfiguration.retries"}, actual); diff != "" {
		t.Errorf("without the live CRD: %s", diff)
	}
}
