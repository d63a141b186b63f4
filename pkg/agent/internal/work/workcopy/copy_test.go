package workcopy

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/agent/internal/work/packed"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

func TestAnObjectKeepsItsLastManifestUntilItTakesAnother(t *testing.T) {
	id := object.ID{Resource: "configmaps", Namespace: "ns", Name: "a"}
	var c *Copy
	var want string
	for _, step := range []struct {
		value, strategy string
		taken, listed   bool
	}{{"a", "Update", false, true}, {"b", "CreateOnly", true, true}, {"c", "Update", false, true}, {"d", "Update", false, true}, {"e", "Update", true, true}, {"f", "Update", false, false}} {
		work := &workv1.ManifestWork{}
		if err := yaml.Unmarshal([]byte(`{workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: ns}, data: {k: `+step.value+`}}]},
			manifestConfigs: [{resourceIdentifier: {resource: configmaps, namespace: ns, name: a}, updateStrategy: {type: `+step.strategy+`}}]}`), &work.Spec); err != nil {
			t.Fatal(err)
		}
		m := manifest.Parse(&work.Spec)[0]
		m.Bind(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, true, work)
		switch {
		case step.taken:
			c, want = c.Next(work, Progress{Taken: []*manifest.Manifest{m}}), step.strategy+string(m.Raw)
		case step.listed:
			c = c.Next(work, Progress{Behind: []object.ID{id}})
		default:
			c, want = c.Next(work, Progress{}), ""
		}
		var err error
		if c, err = packed.From(c).Unpack(); err != nil {
			t.Fatal(err)
		}
		got := ""
		if last := c.Last(id); last != nil {
			got = string(last.Strategy.Type) + string(last.Raw)
		}
		if got != want {
			t.Errorf("after %s: got %q, want %q", step.value, got, want)
		}
	}
}
