package desired

import (
	"testing"

	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/internal/work/object"
)

func fromYAML(t *testing.T, text string) (*object.Object, []byte) {
	t.Helper()
	raw, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	obj, err := object.Decode(raw)
	if err != nil {
		t.Fatal(err)
	}
	return obj, raw
}

func TestConfigHashIsTheReferences(t *testing.T) {
	obj, _ := fromYAML(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: test, namespace: default}, data: {foo1: bar1}}`)
	if got := configHash(obj.Object); got != "4c07ba481d04e9c38e5ed3bf24139537" {
		t.Error(got)
	}
}
