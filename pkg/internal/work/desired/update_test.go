package desired

import (
	"cmp"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

func manifestOf(t *testing.T, kind, fields string) *manifest.Manifest {
	t.Helper()
	obj, _ := fromYAML(t, "{"+fields+"}")
	obj.SetGroupVersionKind(schema.ParseGroupKind(kind).WithVersion("v1"))
	raw, err := obj.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return &manifest.Manifest{Kind: obj.GroupVersionKind(), Raw: raw, Config: manifest.Config{Strategy: workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeUpdate}}}
}

func liveOf(t *testing.T, kind, fields, managed string) *object.Object {
	t.Helper()
	live, _ := manifestOf(t, kind, fields).Object()
	entries, _ := fromYAML(t, "{metadata: {managedFields: ["+managed+"]}}")
	live.SetName("a")
	live.SetManagedFields(entries.GetManagedFields())
	return live
}

func TestUpdate(t *testing.T) {
	const widget, deployment = "Widget.example.test", "Deployment.apps"
	const ownsA = `{manager: work-agent, fieldsV1: {"f:spec": {"f:a": {}}}}, `
	ownsB := func(manager string) string {
		return ownsA + `{manager: ` + manager + `, fieldsV1: {"f:spec": {"f:b": {}}}}`
	}
	const a, ab = `spec: {a: 1}`, `spec: {a: 1, b: 2}`
	const isDefault = `metadata: {annotations: {storageclass.kubernetes.io/is-default-class: `
	const ports = `{manager: work-agent, fieldsV1: {"f:spec": {"f:ports": {'k:{"port":53,"protocol":"UDP"}': {".": {}, "f:port": {}, "f:protocol": {}}}}}}`
	const injected = `{manager: any, fieldsV1: {"f:spec": {"f:caBundle": {}}}}`
	for _, c := range []struct {
		name, kind       string
		last, want, live string
		managed, other   string
		adopts           bool
		out              string
	}{
		{name: "a dropped field goes, whoever owns it", kind: widget, last: ab, want: a, live: ab, managed: ownsB("widget-controller"), out: a},
		{name: "and with it all that is in it", kind: widget, last: `spec: {a: 1, b: {c: 1}}`, want: a, live: `spec: {a: 1, b: {c: 1, caBundle: x}}`,
			managed: ownsA + `{manager: any, fieldsV1: {"f:spec": {"f:b": {"f:caBundle": {}}}}}`, out: a},
		{name: "a default goes, to be set afresh", kind: deployment, want: a, live: ab, managed: ownsB("work-agent-blue"), out: a},
		{name: "and so does what admission added", kind: deployment, want: a, live: ab, managed: ownsA, out: a},
		{name: "unless the kind refuses changes", kind: "Job.batch", want: a, live: ab, managed: ownsA, out: ab},
		{name: "a program may fill in a custom resource", kind: widget, want: a, live: ab, managed: ownsB("manager"), out: ab},
		{name: "kubectl may not", kind: widget, want: a, live: ab, managed: ownsB("kubectl-edit"), out: a},
		{name: "nor a console", kind: widget, want: a, live: ab, managed: ownsB("Mozilla"), out: a},
		{name: "a name makes no controller", kind: deployment, want: a, live: ab, managed: ownsB("argocd-controller"), out: a},
		{name: "writing the status does", kind: deployment, want: a, live: ab, managed: ownsB("any") + `, {manager: any, subresource: status}`, out: ab},
		{name: "scaling does not", kind: deployment, want: a, live: ab, managed: ownsB("any") + `, {manager: any, subresource: scale}`, out: a},
		{name: "what the last tool delivered goes", kind: widget, adopts: true, want: a, live: ab,
			managed: `{manager: tool, fieldsV1: {"f:spec": {"f:a": {}, "f:b": {}}}}`, out: a},
		{name: "what was filled in for it stays", kind: widget, adopts: true, want: a, live: ab,
			managed: `{manager: tool, fieldsV1: {"f:spec": {"f:a": {}}}}, {manager: any, fieldsV1: {"f:spec": {"f:b": {}}}}`, out: ab},
		{name: "an empty value that is dropped goes too", kind: widget, last: `spec: {a: 1, b: {}}`, want: a, live: `spec: {a: 1, b: {}}`, managed: ownsB("helm"), out: a},
		{name: "an empty spec is adopted as that", kind: widget, adopts: true, want: `spec: {}`, live: `spec: {rules: [{}]}`,
			managed: `{manager: helm, fieldsV1: {"f:spec": {".": {}, "f:rules": {}}}}`, out: `spec: {}`},
		{name: "a tool that had nothing in common with the manifest is the last all the same", kind: widget, adopts: true, want: a, live: `spec: {b: 2}`,
			managed: `{manager: flux, operation: Apply, fieldsV1: {"f:spec": {"f:b": {}}}}`, out: a},
		{name: "pull secrets that the manifest denies", kind: "ServiceAccount", adopts: true, want: `imagePullSecrets: []`, live: `imagePullSecrets: [{name: old}]`,
			managed: `{manager: helm, fieldsV1: {"f:imagePullSecrets": {}}}`, out: `imagePullSecrets: []`},
		{name: "filling in an atomic list makes no author", kind: widget, adopts: true, want: `spec: {nodes: [{name: a}]}`, live: `spec: {id: 7, nodes: [{name: a, id: 8}]}`,
			managed: `{manager: work-agent, fieldsV1: {"f:spec": {".": {}}}}, {manager: any, fieldsV1: {"f:spec": {"f:id": {}, "f:nodes": {}}}}`, out: `spec: {id: 7, nodes: [{name: a, id: 8}]}`},
		{name: "nor does naming an entry", kind: widget, adopts: true, want: `hooks: [{name: h, url: u}]`, live: `hooks: [{name: h, url: u, caBundle: x}]`,
			managed: `{manager: helm, fieldsV1: {"f:hooks": {'k:{"name":"h"}': {".": {}, "f:name": {}, "f:url": {}}}}},
				{manager: any, operation: Apply, fieldsV1: {"f:hooks": {'k:{"name":"h"}': {".": {}, "f:name": {}, "f:caBundle": {}}}}}`, out: `hooks: [{name: h, url: u, caBundle: x}]`},
		{name: "a placeholder is filled though no owner is recorded", kind: "ConfigMap", live: `data: {a: x}`, out: `data: {a: x}`},
		{name: "no storage class is a demand", kind: "PersistentVolumeClaim", adopts: true, want: `spec: {storageClassName: ""}`, live: `spec: {storageClassName: gp2}`,
			managed: `{manager: helm, fieldsV1: {"f:spec": {"f:storageClassName": {}}}}`, out: `spec: {storageClassName: ""}`},
		{name: "a Gateway is a custom resource", kind: "Gateway.gateway.networking.k8s.io", want: a, live: ab, managed: ownsB("any"), out: ab},
		{name: "the last work's default class is not the cluster's", kind: "StorageClass.storage.k8s.io", adopts: true, want: isDefault + `"false"}}`, live: isDefault + `"true"}}`,
			managed: `{manager: work-agent, fieldsV1: {"f:metadata": {"f:annotations": {"f:storageclass.kubernetes.io/is-default-class": {}}}}}`, out: isDefault + `"false"}}`},
		{name: "replicas are anyone's", kind: deployment, want: a, live: `spec: {a: 1, replicas: 3}`,
			managed: `{manager: kubectl-edit, fieldsV1: {"f:spec": {"f:replicas": {}}}}`, out: `spec: {a: 1, replicas: 3}`},
		{name: "an injected bundle stays", kind: deployment, want: `spec: {caBundle: Cg==}`, live: `spec: {caBundle: x}`, managed: injected, out: `spec: {caBundle: x}`},
		{name: "until the manifest's changes", kind: deployment, last: a, want: `spec: {caBundle: Cg==}`, live: `spec: {caBundle: x}`, managed: injected, out: `spec: {caBundle: Cg==}`},
		{name: "an empty list is no placeholder", kind: "NetworkPolicy.networking.k8s.io", want: `spec: {b: []}`, live: `spec: {b: [{}]}`, managed: ownsB("any"), out: `spec: {b: []}`},
		{name: "an empty Secret is", kind: "Secret", live: `data: {a: x}`, managed: `{manager: kubectl-patch, fieldsV1: {"f:data": {"f:a": {}}}}`, out: `type: Opaque, data: {a: x}`},
		{name: "but what the manifest had in it goes", kind: "Secret", last: `stringData: {a: x}`, live: `data: {a: x, b: x}`,
			managed: `{manager: any, fieldsV1: {"f:data": {"f:a": {}, "f:b": {}}}}`, out: `type: Opaque, data: {b: x}`},
		{name: "entries pair by their defaults too", kind: widget, want: `spec: {ports: [{port: 53}, {port: 53, protocol: UDP}]}`, live: `spec: {ports: [{port: 53, protocol: UDP, id: 7}]}`,
			managed: ports + `, {manager: any, fieldsV1: {"f:spec": {"f:ports": {'k:{"protocol":"UDP","port":53}': {"f:id": {}}}}}}`,
			out:     `spec: {ports: [{port: 53}, {port: 53, protocol: UDP, id: 7}]}`},
		{name: "labels", kind: "Namespace", last: `metadata: {labels: {dropped: x, shared: x}}`, want: `metadata: {labels: {new: x, marked-: ""}}`, other: `metadata: {labels: {shared: x}}`,
			live:    `metadata: {labels: {dropped: x, shared: x, marked: x, theirs: x, stale: x}}`,
			managed: `{manager: any, fieldsV1: {"f:metadata": {"f:labels": {"f:dropped": {}, "f:marked": {}, "f:theirs": {}}}}}, {manager: work-agent, fieldsV1: {"f:metadata": {"f:labels": {"f:stale": {}}}}}`,
			out:     `metadata: {labels: {new: x, shared: x, theirs: x}}`},
		{name: "with no managers, no label is taken for ours", kind: "Namespace", live: `metadata: {labels: {a: x}}`, out: `metadata: {labels: {a: x}}`},
		{name: "finalizers", kind: widget, last: `metadata: {finalizers: [old]}`, want: `metadata: {finalizers: [new]}`, live: `metadata: {finalizers: [old, theirs]}`, out: `metadata: {finalizers: [theirs, new]}`},
		{name: "status is never written", kind: widget, want: `status: {a: 1}`, live: `status: {a: 2}`, out: `status: {a: 2}`},
		{name: "aggregated rules", kind: "ClusterRole.rbac.authorization.k8s.io", want: `aggregationRule: {a: b}, rules: [ours]`, live: `rules: [all]`, out: `aggregationRule: {a: b}, rules: [all]`},
		{name: "OpenShift's pull secret", kind: "ServiceAccount", want: `imagePullSecrets: [{name: new}]`, live: `imagePullSecrets: [{name: old}, {name: a-dockercfg-x}]`,
			out: `imagePullSecrets: [{name: new}, {name: a-dockercfg-x}]`},
		{name: "the cluster picks its default class", kind: "StorageClass.storage.k8s.io", want: isDefault + `"true"}}`, live: isDefault + `"false"}}`, out: isDefault + `"false"}}`},
		{name: "until the manifest picks anew", kind: "StorageClass.storage.k8s.io", last: a, want: isDefault + `"true"}}`, live: isDefault + `"false"}}`, out: isDefault + `"true"}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			history, live := History{Last: manifestOf(t, c.kind, cmp.Or(c.last, c.want))}, liveOf(t, c.kind, c.live, c.managed)
			if c.adopts {
				history.Last = nil
			}
			if c.other != "" {
				history.Others = slices.Values([]*manifest.Manifest{manifestOf(t, c.kind, c.other)})
			}
			before := live.DeepCopy()
			u, err := NewUpdate(manifestOf(t, c.kind, c.want), live, history)
			if err != nil {
				t.Fatal(err)
			}
			if want := liveOf(t, c.kind, c.out, c.managed); !merge.Equal(want.Object, u.Body.Object) {
				t.Errorf("(-want +got):\n%s", gocmp.Diff(want, u.Body))
			}
			if diff := gocmp.Diff(before, live); diff != "" {
				t.Errorf("the live object was changed:\n%s", diff)
			}
		})
	}
}

func TestEdits(t *testing.T) {
	const kind = "Deployment.apps"
	m := manifestOf(t, kind, `spec: {cpu: 1000m, a: 1}`)
	live := liveOf(t, kind, `spec: {cpu: "1", a: 2, default: 1, stamp: 1}`, `{manager: work-agent, fieldsV1: {"f:spec": {"f:default": {}}}}`)
	difference, err := Compare(m, live)
	if err != nil {
		t.Fatal(err)
	}
	for want, paths := range map[string][]merge.Path{
		".spec.a .spec.cpu .spec.default ": difference.Paths,
		".spec.a ":                         Edits(m, live, liveOf(t, kind, `spec: {cpu: "1", a: 1, default: 1, stamp: 2}`, ""), difference),
		".spec.a .spec.cpu ":               Edits(m, live, nil, difference),
	} {
		got := ""
		for _, path := range paths {
			got += path.String() + " "
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPartialApplyTakesNothingThatItsWorkNeverWrote(t *testing.T) {
	m := manifestOf(t, "ConfigMap", `data: {extra: x}`)
	m.Strategy.Type = workv1.UpdateStrategyTypeServerSideApply
	live := liveOf(t, "ConfigMap", `data: {a: x}`, `{manager: work-agent, operation: Update, fieldsV1: {"f:data": {"f:a": {}}}}`)
	for _, delivered := range []bool{false, true} {
		if takes := ManagedFieldsForApply(m, live, History{Delivered: delivered}) != nil; takes != delivered {
			t.Errorf("delivered before: %t; takes the fields: %t", delivered, takes)
		}
	}
}
