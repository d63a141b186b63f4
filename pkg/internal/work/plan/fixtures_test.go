package plan

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

const (
	configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: ns}, data: {key: one}}`
	secret    = `{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: ns}, type: Opaque}`
	job       = `{apiVersion: batch/v1, kind: Job, metadata: {name: a, namespace: ns}, spec: {parallelism: 1}}`

	orphanAll     = `deleteOption: {propagationPolicy: Orphan}`
	untilComplete = `manifestConfigs: [{resourceIdentifier: {group: batch, resource: jobs, namespace: ns, name: a},
		conditionRules: [{condition: Complete, type: WellKnownConditions}]}]`
)

var (
	start  = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	policy = RepairPolicy{Delay: 5 * time.Minute}
	ours   = owner("hub-app")
)

func owner(name string) object.Owner { return object.Owner{Name: name, UID: types.UID(name + "-uid")} }

func strategy(text string) string {
	return `manifestConfigs: [{resourceIdentifier: {resource: configmaps, namespace: ns, name: a}, updateStrategy: ` + text + `}]`
}

// workWith returns a work of one manifest, with more fields of its spec.
func workWith(t *testing.T, text, more string) *workv1.ManifestWork {
	t.Helper()
	work := &workv1.ManifestWork{}
	if err := yaml.UnmarshalStrict([]byte(`{workload: {manifests: [`+text+`]}, `+more+`}`), &work.Spec); err != nil {
		t.Fatal(err)
	}
	return work
}

func bound(work *workv1.ManifestWork) *manifest.Manifest {
	m := manifest.Parse(&work.Spec)[0]
	resource, _ := meta.UnsafeGuessKindToResource(m.Kind)
	m.Bind(resource, true, work)
	return m
}

// liveOf returns the object that the manifest made.
func liveOf(t *testing.T, m *manifest.Manifest) *object.Object {
	t.Helper()
	live, err := m.Object()
	if err != nil {
		t.Fatal(err)
	}
	live.SetUID("object-uid")
	live.SetOwnerReferences(ours.Set(nil, m.Owned))
	return live
}

// settled returns the input for an object that is as its manifest says.
func settled(t *testing.T, text, more string) Input {
	t.Helper()
	m := bound(workWith(t, text, more))
	in := Input{Manifest: m, Live: Live{Read: true, Object: liveOf(t, m), Owner: ours}, Policy: policy, Now: start}
	in.State = Recall(m, inventory.Entry{UID: "object-uid", ManifestHash: m.ManifestHash, Annotated: true}, nil, Reported{Applied: true})
	in.State.See(in.Live.Object, ours)
	in.State.Reconciled(m)
	return in
}

func ownedBy(live *object.Object, names ...string) {
	var references []metav1.OwnerReference
	for _, name := range names {
		references = owner(name).Set(references, true)
	}
	live.SetOwnerReferences(references)
}

func ownersIn(action Action) (names []string) {
	for _, r := range action.Owners {
		names = append(names, r.Name)
	}
	return names
}
