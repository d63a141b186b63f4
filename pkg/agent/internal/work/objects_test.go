package work_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/test/harness"
)

const quiet = 700 * time.Millisecond

type object = unstructured.Unstructured

// object decodes YAML in which NS stands for the site's name.
func (s *site) object(text string, args ...any) *object {
	GinkgoHelper()
	objects, err := harness.DecodeYAML("---\n" + strings.ReplaceAll(fmt.Sprintf(text, args...), "NS", s.name))
	Expect(err).NotTo(HaveOccurred())
	return objects[0]
}

func (s *site) configMap(name, value string) *object {
	return s.object(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: NS}, data: {value: %q}}`, name, value)
}

func (s *site) widget(group, name, spec string) *object {
	return s.object(`{apiVersion: %s/v1, kind: Widget, metadata: {name: %s, namespace: NS}, spec: %s}`, group, name, spec)
}

// deployment has spec's fields, and container's in its container. Both end in a comma, if not empty.
func (s *site) deployment(spec, container string) *object {
	return s.object(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: NS}, spec: {%s selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {containers: [{%s name: web, image: web.test/web}]}}}}`, spec, container)
}

// unmanaged keeps the job controller from a Job. Older servers lack the field.
func unmanaged() string {
	if harness.KubernetesBefore("1.30") {
		return ""
	}
	return "managedBy: example.test/specs, "
}

// job is left alone by the cluster's job controller, so that specs can say when it ends.
func (s *site) job(image string) *object {
	return s.object(`{apiVersion: batch/v1, kind: Job, metadata: {name: once, namespace: NS}, spec: {`+unmanaged()+`
		template: {spec: {restartPolicy: Never, containers: [{name: run, image: %s}]}}}}`, image)
}

func finish(job *object) {
	GinkgoHelper()
	now := time.Now().UTC().Format(time.RFC3339)
	setStatus(job, fmt.Sprintf(`{startTime: %q, completionTime: %[1]q, succeeded: 1,
		conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True", lastTransitionTime: %[1]q}]}`, now))
}

// definition defines a kind Widget that takes anything.
func definition(group string, versions ...string) *object {
	var served []string
	for i, version := range append(versions, "v1")[:max(1, len(versions))] {
		served = append(served, fmt.Sprintf(`{name: %s, served: true, storage: %t, subresources: {status: {}},
			schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`, version, i == 0))
	}
	return (&site{}).object(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%s},
		spec: {group: %[1]s, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [%s]}}`, group, strings.Join(served, ", "))
}

// config is a work's spec with one manifestConfig for all of a resource, such as "deployments.apps".
func config(resource, settings string) string {
	resource, group, _ := strings.Cut(resource, ".")
	return fmt.Sprintf(`{manifestConfigs: [{resourceIdentifier: {group: %q, resource: %s, namespace: "*", name: "*"}, %s}]}`, group, resource, settings)
}

// work makes one, and sends it nowhere. spec is YAML for all but the manifests.
func (s *site) work(name, spec string, objects ...*object) *workv1.ManifestWork {
	GinkgoHelper()
	var wanted workv1.ManifestWorkSpec
	Expect(yaml.UnmarshalStrict([]byte(strings.ReplaceAll(spec, "NS", s.name)), &wanted)).To(Succeed())
	for _, o := range objects {
		raw, err := o.MarshalJSON()
		Expect(err).NotTo(HaveOccurred())
		manifest := workv1.Manifest{}
		manifest.Raw = raw
		wanted.Workload.Manifests = append(wanted.Workload.Manifests, manifest)
	}
	return &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name, Annotations: s.workAnnotations}, Spec: wanted}
}

// put creates a work or replaces its spec.
func (s *site) put(name, spec string, objects ...*object) *workv1.ManifestWork {
	GinkgoHelper()
	wanted, w := s.work(name, spec, objects...).Spec, &workv1.ManifestWork{}
	Expect(retry.RetryOnConflict(wait.Backoff{Steps: 50, Duration: 10 * time.Millisecond}, func() error {
		w = &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name, Annotations: s.workAnnotations}}
		err := hub.Client.Get(ctx, client.ObjectKeyFromObject(w), w)
		if w.Spec = wanted; apierrors.IsNotFound(err) {
			return hub.Client.Create(ctx, w)
		}
		return hub.Client.Update(ctx, w)
	})).To(Succeed())
	return w
}

// deliver puts a work and waits until it is applied.
func (s *site) deliver(name, spec string, objects ...*object) *workv1.ManifestWork {
	GinkgoHelper()
	w := s.put(name, spec, objects...)
	await(w, workv1.WorkApplied, metav1.ConditionTrue)
	return w
}

func await(w *workv1.ManifestWork, conditionType string, status metav1.ConditionStatus) {
	GinkgoHelper()
	Eventually(ctx, hub.Holds(w, conditionType, status)).WithTimeout(time.Minute).Should(Succeed(), func() string {
		text, _ := yaml.Marshal(fresh(w).Status)
		return string(text)
	})
}

func fresh(w *workv1.ManifestWork) *workv1.ManifestWork {
	GinkgoHelper()
	out := &workv1.ManifestWork{}
	Expect(hub.Client.Get(ctx, client.ObjectKeyFromObject(w), out)).To(Succeed())
	return out
}

// condition returns a function that gives a manifest's condition as "Status Reason: message".
func condition(w *workv1.ManifestWork, ordinal int, conditionType string) func() string {
	return func() string {
		status := fresh(w).Status
		conditions := status.Conditions
		if ordinal != ofWork {
			if ordinal >= len(status.ResourceStatus.Manifests) {
				return ""
			}
			conditions = status.ResourceStatus.Manifests[ordinal].Conditions
		}
		if c := meta.FindStatusCondition(conditions, conditionType); c != nil {
			return fmt.Sprintf("%s %s: %s", c.Status, c.Reason, c.Message)
		}
		return ""
	}
}

// ofWork is the ordinal for the conditions of the work itself.
const ofWork = -1

// feedback returns a function that gives the first manifest's feedback.
func feedback(w *workv1.ManifestWork) func() map[string]any {
	return func() map[string]any {
		values := map[string]any{}
		for _, v := range fresh(w).Status.ResourceStatus.Manifests[0].StatusFeedbacks.Values {
			switch v.Value.Type {
			case workv1.Integer:
				values[v.Name] = int(*v.Value.Integer)
			case workv1.String:
				values[v.Name] = *v.Value.String
			case workv1.Boolean:
				values[v.Name] = *v.Value.Boolean
			case workv1.JsonRaw:
				values[v.Name] = "raw " + *v.Value.JsonRaw
			}
		}
		return values
	}
}

func workGone(w *workv1.ManifestWork) func() bool {
	return func() bool {
		return apierrors.IsNotFound(hub.Client.Get(ctx, client.ObjectKeyFromObject(w), &workv1.ManifestWork{}))
	}
}

func remove(w *workv1.ManifestWork) {
	GinkgoHelper()
	Expect(hub.Client.Delete(ctx, w)).To(Succeed())
	Eventually(workGone(w)).Should(BeTrue())
}

// lose makes a work vanish from the hub without the agent's finalizer, as from a hub that lost its data.
func lose(w *workv1.ManifestWork) {
	GinkgoHelper()
	Expect(hub.Client.Patch(ctx, w, mergePatch(`{metadata: {finalizers: null}}`))).To(Succeed())
	remove(w)
}

// live returns the object on the managed cluster, or nil.
func live(o *object) *object {
	GinkgoHelper()
	out := &object{}
	out.SetGroupVersionKind(o.GroupVersionKind())
	err := managed.Client.Get(ctx, client.ObjectKeyFromObject(o), out)
	if apierrors.IsNotFound(err) {
		return nil
	}
	Expect(err).NotTo(HaveOccurred())
	return out
}

// field returns a function that gives a live field, or nil. A step of the dotted path may be an index.
func field(o *object, path string) func() any {
	return func() any {
		current := live(o)
		if current == nil {
			return nil
		}
		var value any = current.Object
		for step := range strings.SplitSeq(path, ".") {
			if list, ok := value.([]any); ok && int(step[0]-'0') < len(list) {
				value = list[step[0]-'0']
			} else {
				fields, _ := value.(map[string]any)
				value = fields[step]
			}
		}
		return value
	}
}

func uid(o *object) func() any { return field(o, "metadata.uid") }

func owners(o *object) func() []string {
	return func() []string {
		names := []string{}
		for _, r := range live(o).GetOwnerReferences() {
			names = append(names, r.Name)
		}
		return names
	}
}

func mergePatch(text string) client.Patch {
	GinkgoHelper()
	data, err := yaml.YAMLToJSON([]byte(text))
	Expect(err).NotTo(HaveOccurred())
	return client.RawPatch(types.MergePatchType, data)
}

func edit(o *object, manager, patch string) {
	GinkgoHelper()
	Expect(managed.Client.Patch(ctx, o.DeepCopy(), mergePatch(patch), client.FieldOwner(manager))).To(Succeed())
}

func setStatus(o *object, status string) {
	GinkgoHelper()
	Expect(managed.Client.Status().Patch(ctx, o.DeepCopy(), mergePatch("{status: "+status+"}"), client.FieldOwner("runner"))).To(Succeed())
}

func create(o *object) {
	GinkgoHelper()
	Expect(managed.Client.Create(ctx, o.DeepCopy(), client.FieldOwner("kubectl-create"))).To(Succeed())
}

func destroy(o *object) {
	GinkgoHelper()
	Expect(managed.Client.Delete(ctx, o.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
}

func (s *site) recordObject(work string) *object {
	return s.object(`{apiVersion: work.open-cluster-management.io/v1, kind: AppliedManifestWork, metadata: {name: %q}}`, s.recordName(work))
}

// recorded returns a function that lists the names in a work's status.appliedResources.
func (s *site) recorded(work string) func() []string {
	return func() []string {
		resources, _ := field(s.recordObject(work), "status.appliedResources")().([]any)
		names := []string{}
		for _, r := range resources {
			names = append(names, r.(map[string]any)["name"].(string))
		}
		return names
	}
}

// events returns a function that lists the messages, with a reason, that mention the site.
func (s *site) events(reason string) func() []string {
	return func() []string {
		var list corev1.EventList
		Expect(managed.Client.List(ctx, &list, client.InNamespace(harness.AgentNamespace), client.MatchingFields{"reason": reason})).To(Succeed())
		var messages []string
		for _, e := range list.Items {
			if strings.Contains(e.Message, " "+s.name+"/") || strings.Contains(e.Message, " "+s.name+" ") {
				messages = append(messages, e.Message)
			}
		}
		return messages
	}
}
