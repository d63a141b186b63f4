package cluster

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/internal/names"
)

func object(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), obj); err != nil {
		t.Fatal(err)
	}
	return obj
}

func TestTakeoverDropsTheFieldsOfAnEarlierOperator(t *testing.T) {
	want := object(t, `{kind: Deployment, metadata: {name: a}, spec: {replicas: 1}}`)
	live := object(t, `{kind: Deployment, metadata: {name: a, generation: 4, annotations: {operator.openshift.io/spec-hash: theirs}},
spec: {replicas: 1, template: {spec: {hostAliases: [{ip: 192.0.2.1}]}}}}`)

	merged := merge(live, want, Options{Generation: 4})
	if diff := cmp.Diff(want.Object["spec"], merged.Object["spec"]); diff != "" {
		t.Error(diff)
	}
	if got := merged.GetAnnotations()[names.SpecHashAnnotation]; got == "theirs" || got == "" {
		t.Errorf("the hash is %q, so a rollback would not notice the change", got)
	}

	// What the server adds is no drift, unless the generation says that someone edited the spec.
	merged.Object["spec"].(map[string]any)["revisionHistoryLimit"] = int64(10)
	if diff := cmp.Diff(merged, merge(merged, want, Options{Generation: 4})); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want.Object["spec"], merge(merged, want, Options{Generation: 3}).Object["spec"]); diff != "" {
		t.Error(diff)
	}
}

func TestMetadataThatWeSetIsRemovedAndOtherPeoplesStays(t *testing.T) {
	live := fresh(object(t, `{kind: ServiceAccount, metadata: {name: a, labels: {old: a, kept: a}, annotations: {old: a}}}`), Options{})
	live.Object["metadata"].(map[string]any)["labels"].(map[string]any)["theirs"] = "a"
	annotate(live, "theirs", "a")

	got := merge(live, object(t, `{kind: ServiceAccount, metadata: {name: a, labels: {kept: b}}}`), Options{})
	if diff := cmp.Diff(map[string]string{"kept": "b", "theirs": "a"}, got.GetLabels()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(map[string]string{"theirs": "a", appliedLabels: "kept"}, got.GetAnnotations()); diff != "" {
		t.Error(diff)
	}
}

func TestALabelThatWasCopiedUnlistedGoesOnce(t *testing.T) {
	want := object(t, `{kind: Namespace, metadata: {name: a}}`)
	o := Options{Shared: true, Mark: "ours", Unlisted: map[string]string{"copied": "a", "theirs": "a"}}
	got := merge(object(t, `{kind: Namespace, metadata: {name: a, labels: {copied: a, theirs: b}}}`), want, o)
	if diff := cmp.Diff(map[string]string{"theirs": "b"}, got.GetLabels()); diff != "" {
		t.Error(diff)
	}
	got.SetLabels(map[string]string{"copied": "a"})
	if diff := cmp.Diff(got, merge(got, want, o)); diff != "" {
		t.Errorf("the tool that put the label back is fought: %s", diff)
	}
}

func TestUsersOfASharedObjectDoNotFight(t *testing.T) {
	live := fresh(object(t, `{kind: Namespace, metadata: {name: a, labels: {owner: first}}}`), Options{Shared: true})
	got := merge(live, object(t, `{kind: Namespace, metadata: {name: a, labels: {owner: second}}}`), Options{Shared: true})
	if diff := cmp.Diff(live, got); diff != "" {
		t.Error(diff)
	}
}
