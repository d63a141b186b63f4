package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// bundles are what the model adds to a work, by the first part of their names. VALUE is mostly a key,
// so that an edit also drops a field.
var bundles = map[string][]string{
	"settings": {`apiVersion: v1, kind: ConfigMap, data: {VALUE: a}`},
	"secret":   {`apiVersion: v1, kind: Secret, stringData: {VALUE: a}`},
	"service":  {`apiVersion: v1, kind: Service, spec: {selector: {VALUE: a}, ports: [{port: 80}]}`},
	"deployment": {`apiVersion: apps/v1, kind: Deployment, spec: {replicas: 0, paused: true, selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a.test/a, env: [{name: VALUE}]}]}}}`},
	"access": {
		`apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [""], resources: [pods], resourceNames: [VALUE], verbs: [get]}]`,
		`apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: NAME}, subjects: [{kind: Group, name: VALUE}]`,
	},
	"definition": {
		`apiVersion: NAME.chaos.test/v1, kind: Thing, spec: {VALUE: a}`,
		`apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.NAME.chaos.test},
		spec: {group: NAME.chaos.test, scope: Namespaced, names: {kind: Thing, plural: things},
			versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}`,
	},
	"tenant": {
		`apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: NAME, namespace: NAME, annotations: {VALUE: a}},
		spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`,
		`apiVersion: v1, kind: Namespace, metadata: {name: NAME}`,
	},
}

// scarce bundles each take a watch of their own, which would hide a leak of goroutines.
var scarce = []string{"definition", "tenant"}

const bundleLabel = "chaos.test/bundle"

var (
	sorts        = slices.Sorted(maps.Keys(bundles))
	bundleName   = regexp.MustCompile(`\b(` + strings.Join(sorts, "|") + `)\d+\b`)
	valuePattern = regexp.MustCompile(`\bvalue\d+\b`)
)

func sortOf(bundle string) string { return strings.TrimRight(bundle, "0123456789") }

func manifestsOf(bundle, value string) (objects []*unstructured.Unstructured) {
	for _, text := range bundles[sortOf(bundle)] {
		if !strings.Contains(text, "metadata: {name:") {
			text += ", metadata: {name: NAME, namespace: " + workloadNamespace + "}"
		}
		decoded, err := harness.DecodeYAML("---\n{" + strings.NewReplacer("NAME", bundle, "VALUE", value).Replace(text) + "}")
		if err != nil {
			panic(err)
		}
		decoded[0].SetLabels(map[string]string{bundleLabel: bundle})
		objects = append(objects, decoded[0])
	}
	return objects
}

func keyOf(o *unstructured.Unstructured) string { return o.GetKind() + " " + o.GetName() }

// valuesIn maps each object to all the values that occur in it.
func valuesIn(objects []*unstructured.Unstructured) map[string]string {
	values := map[string]string{}
	for _, o := range objects {
		o = o.DeepCopy()
		o.SetManagedFields(nil)
		text, _ := json.Marshal(o.Object) // It was decoded from JSON.
		values[keyOf(o)] = fmt.Sprint(valuePattern.FindAllString(string(text), -1))
	}
	return values
}

// objects returns all delivered objects.
func (w *world) objects(ctx context.Context) (objects []*unstructured.Unstructured, err error) {
	var kinds []schema.GroupVersionKind
	for _, sort := range sorts {
		for _, o := range manifestsOf(sort, "value0") {
			if o.GetKind() != "Thing" {
				kinds = append(kinds, o.GroupVersionKind())
			}
		}
	}
	for i := 0; i < len(kinds); i++ {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kinds[i])
		if err := w.Managed.Client.List(ctx, list, client.HasLabels{bundleLabel}); err != nil {
			return nil, err
		}
		for _, o := range list.Items {
			objects = append(objects, &o)
			if group, defines, _ := unstructured.NestedString(o.Object, "spec", "group"); defines {
				kinds = append(kinds, schema.GroupVersionKind{Group: group, Version: "v1", Kind: "Thing"})
			}
		}
	}
	return objects, nil
}

func (w *world) delivered(ctx context.Context) (map[string]string, error) {
	objects, err := w.objects(ctx)
	return valuesIn(objects), err
}
