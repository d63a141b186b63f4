package merge

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestMergeAsksOnlyAboutWhatNoManifestSettles(t *testing.T) {
	owners := OwnersOf(decode[[]metav1.ManagedFieldsEntry](t, `
- {manager: work-agent, fieldsV1: {"f:changed": {}, "f:default": {}, "f:atomic": {}, "f:ports": {'k:{"port":80,"protocol":"TCP"}': {".": {}, "f:port": {}}}}}
- {manager: kubectl-edit, fieldsV1: {"f:edit": {}, "f:dropped": {}, "f:ports": {'k:{"protocol":"TCP","port":81}': {}, 'k:{"protocol":"TCP","port":82}': {}}}}
- {manager: hpa, subresource: scale, fieldsV1: {"f:unchanged": {}}}`), nil)
	asked := map[string]Party{}
	got := Merge(
		decode[map[string]any](t, `{changed: old, unchanged: 1, dropped: 1, atomic: {a: 1}, ports: [{port: 80}, {port: 82}]}`),
		decode[map[string]any](t, `{changed: new, unchanged: 1, atomic: {a: 1}, ports: [{port: 80}], nothing: null, empty: []}`),
		decode[map[string]any](t, `{changed: old, unchanged: 3, dropped: 1, default: 1, edit: 1, atomic: {a: 1, b: 1},
			ports: [{port: 81, protocol: TCP}, {port: 80, nodePort: 30000}, {port: 82, protocol: TCP}]}`),
		owners, func(v Value) bool {
			asked[v.Path.String()] = v.Party
			return v.Party != Agent
		})
	if diff := cmp.Diff(map[string]Party{
		".unchanged": Controller, ".default": Agent, ".edit": Person, ".atomic.b": Agent,
		`.ports[port=81,protocol="TCP"]`: Person, `.ports[port=80,protocol="TCP"].nodePort`: Server,
	}, asked) + cmp.Diff(decode[map[string]any](t,
		`{changed: new, unchanged: 3, edit: 1, atomic: {a: 1}, ports: [{port: 81, protocol: TCP}, {port: 80, nodePort: 30000}]}`), got); diff != "" {
		t.Error(diff)
	}
}

func TestGraftKeepsOnlyWhatAnApplyWouldRemove(t *testing.T) {
	owners := OwnersOf(decode[[]metav1.ManagedFieldsEntry](t, `
- {manager: work-agent, fieldsV1: {"f:wanted": {}, "f:ours": {}}}
- {manager: other, fieldsV1: {"f:theirs": {}, "f:atomic": {}}}`), nil)
	got := Graft(
		decode[map[string]any](t, `{wanted: 1, ours: 1, theirs: 1, atomic: [{host: a, weight: 1}]}`),
		decode[map[string]any](t, `{wanted: 1, atomic: [{host: a}]}`),
		decode[map[string]any](t, `{wanted: 2, ours: 2, theirs: 2, atomic: [{host: b, weight: 2}]}`), owners)
	if diff := cmp.Diff(decode[map[string]any](t, `{wanted: 1, ours: 2, atomic: [{host: a, weight: 2}]}`), got); diff != "" {
		t.Error(diff)
	}
}
