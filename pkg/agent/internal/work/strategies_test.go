package work_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/test/harness"
)

const container = "spec.template.spec.containers.0."

func serverSide(resource, options string) string {
	return config(resource, "updateStrategy: {type: ServerSideApply, serverSideApply: {"+options+"}}")
}

var _ = Describe("Applying", func() {
	var s *site
	BeforeEach(func() {
		s = newSite()
		// So that whatever the agent takes for drift shows at once.
		s.options.DriftRepair = names.DriftRepairImmediate
		s.start()
	})

	It("creates, updates and deletes a work's objects, under the names that the API promises", func() {
		a, b := s.configMap("a", "1"), s.configMap("b", "1")
		w := s.deliver("app", "", b, a)
		await(w, workv1.WorkAvailable, metav1.ConditionTrue)
		Expect(fresh(w).Finalizers).To(ConsistOf(workv1.ManifestWorkFinalizer))
		Expect(fresh(w).Status.ResourceStatus.Manifests[1].ResourceMeta).To(Equal(workv1.ManifestResourceMeta{
			Ordinal: 1, Version: "v1", Kind: "ConfigMap", Resource: "configmaps", Namespace: s.name, Name: "a",
		}))
		record := live(s.recordObject("app"))
		Expect(record.GetFinalizers()).To(ConsistOf(workv1.AppliedManifestWorkFinalizer))
		Expect(record.Object["spec"]).To(Equal(map[string]any{"agentID": s.agentID, "manifestWorkName": "app", "hubHash": s.recordName("")[:64]}))
		Expect(live(a).GetOwnerReferences()).To(ConsistOf(metav1.OwnerReference{
			APIVersion: "work.open-cluster-management.io/v1", Kind: "AppliedManifestWork", Name: record.GetName(), UID: record.GetUID(),
		}))
		Expect(live(a).GetManagedFields()).To(ConsistOf(HaveField("Manager", "work-agent")))
		Expect(live(a).GetAnnotations()).To(BeEmpty())
		Expect(live(a).GetLabels()).To(BeEmpty())
		Eventually(s.recorded("app")).Should(Equal([]string{"a", "b"}))

		s.deliver("app", "", s.configMap("a", "2"))
		Expect(field(a, "data.value")()).To(Equal("2"))
		Eventually(uid(b)).Should(BeNil())
		Eventually(s.recorded("app")).Should(Equal([]string{"a"}))

		remove(w)
		Expect(live(a)).To(BeNil())
		Expect(live(record)).To(BeNil())
	})

	It("adopts an object, merges labels, and takes the output of kubectl get as a manifest", func() {
		cm := s.configMap("a", "theirs")
		cm.SetLabels(map[string]string{"theirs": "x"})
		create(cm)
		wanted := s.configMap("a", "ours")
		wanted.SetLabels(map[string]string{"ours": "x"})
		wanted.SetUID("from-another-cluster")
		other := s.configMap("b", "")
		other.SetLabels(wanted.GetLabels())
		other.SetResourceVersion("7")
		s.deliver("app", "", wanted, other)
		Expect(live(cm).GetLabels()).To(Equal(map[string]string{"theirs": "x", "ours": "x"}))
		Expect(live(other).GetLabels()).To(Equal(map[string]string{"ours": "x"}))
		Expect(field(cm, "data.value")()).To(Equal("ours"))
	})

	It("removes fields that the manifest dropped, and keeps those of the server and of controllers", func() {
		service := func(port int) *object {
			return s.object(`{apiVersion: v1, kind: Service, metadata: {name: web, namespace: NS}, spec: {type: NodePort, ports: [{port: 80, targetPort: %d}]}}`, port)
		}
		claim := s.object(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: NS},
			spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}`)
		web, job := s.deployment("minReadySeconds: 5,", "env: [{name: A, value: a}, {name: B, value: b}],"), s.job("a.test/a")
		s.deliver("app", "", web, service(1), job, claim)
		edit(web, "horizontal-autoscaler", `{spec: {replicas: 0}}`)
		edit(claim, "kube-controller-manager", `{spec: {volumeName: disk}}`)
		ip, nodePort, selector := field(service(1), "spec.clusterIP")(), field(service(1), "spec.ports.0.nodePort")(), field(job, "spec.selector")()

		// The agent that sees the edit has no memory of the earlier manifests.
		s.stop()
		job.SetLabels(map[string]string{"new": "x"})
		claim.SetLabels(job.GetLabels())
		w := s.put("app", "", s.deployment("", "env: [{name: B, value: b}],"), service(2), job, claim)
		s.start()
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		Expect(field(web, "spec.minReadySeconds")()).To(BeNil())
		Expect(field(web, container+"env")()).To(HaveLen(1))
		Expect(field(web, "spec.replicas")()).To(BeEquivalentTo(0))
		Expect(field(service(1), "spec.ports.0")()).To(And(HaveKeyWithValue("targetPort", int64(2)), HaveKeyWithValue("nodePort", nodePort)))
		Expect(field(service(1), "spec.clusterIP")()).To(Equal(ip))
		Expect(field(job, "spec.selector")()).To(Equal(selector))
		Expect(field(claim, "spec.volumeName")()).To(Equal("disk"))
		Expect(live(service(1)).GetAnnotations()).To(HaveKeyWithValue("operator.openshift.io/spec-hash",
			fmt.Sprintf("%x", sha256.Sum256([]byte(`{"ports":[{"port":80,"targetPort":2}],"type":"NodePort"}`)))))
	})

	It("recreates a Secret or StorageClass only for a valid change to an immutable field", func() {
		secret := func(kind string) *object {
			return s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}, type: %q, stringData: {username: a}}`, kind)
		}
		class := func(tier, label string) *object {
			return s.object(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NS, labels: {l: %s}}, provisioner: a.test/a, parameters: {tier: %s}}`, label, tier)
		}
		key, disk := secret(""), class("slow", "a")
		s.deliver("app", "", key, disk)
		keyUID, diskUID := uid(key)(), uid(disk)()

		w := s.put("app", "", secret("kubernetes.io/tls"), class("slow", "b"))
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		Expect(condition(w, 0, "Applied")()).To(ContainSubstring("tls.crt"))
		Expect(uid(key)()).To(Equal(keyUID))
		Expect(uid(disk)()).To(Equal(diskUID))

		s.deliver("app", "", secret("kubernetes.io/basic-auth"), class("fast", "b"))
		Expect(uid(key)()).NotTo(Equal(keyUID))
		Expect(field(key, "data.username")()).To(Equal("YQ=="))
		Expect(field(disk, "parameters.tier")()).To(Equal("fast"))
		Expect(owners(disk)()).To(ConsistOf(s.recordName("app")))
	})

	It("does not get round an admission policy by recreating", func() {
		secret := func(value string) *object {
			return s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}, stringData: {k: %s}}`, value)
		}
		s.deliver("app", "", secret("a"))
		before := uid(secret("a"))()
		Expect(managed.Apply(ctx, s.object(`{apiVersion: %s, kind: ValidatingAdmissionPolicy, metadata: {name: NS}, spec: {
			matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [UPDATE]}]},
			validations: [{expression: "object.metadata.namespace != 'NS'", message: it is immutable}]}}`, harness.PolicyAPI()),
			s.object(`{apiVersion: %s, kind: ValidatingAdmissionPolicyBinding, metadata: {name: NS},
			spec: {policyName: NS, validationActions: [Deny]}}`, harness.PolicyAPI()))).To(Succeed())
		Eventually(func() error { return managed.Client.Update(ctx, live(secret("a")), client.DryRunAll) }).ShouldNot(Succeed())
		await(s.put("app", "", secret("b")), workv1.WorkApplied, metav1.ConditionFalse)
		Expect(uid(secret("a"))()).To(Equal(before))
	})

	It("does not quote a Secret's malformed value", func() {
		w := s.put("app", serverSide("secrets", ""), s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}, stringData: {pin: 123456}}`))
		Eventually(condition(w, 0, "Applied")).Should(And(ContainSubstring(`stringData["pin"] is not a string`), Not(ContainSubstring("123456"))))
	})

	It("creates but never updates under CreateOnly, and only looks under ReadOnly", func() {
		const spec = `{manifestConfigs: [
			{resourceIdentifier: {resource: configmaps, namespace: NS, name: "look-*"}, updateStrategy: {type: ReadOnly}},
			{resourceIdentifier: {resource: configmaps, namespace: "*", name: "*"}, updateStrategy: {type: CreateOnly}}]}`
		once, look := s.configMap("once", "1"), s.configMap("look-here", "ours")
		w := s.deliver("app", spec, once, look)
		Expect(live(look)).To(BeNil())
		await(w, workv1.WorkAvailable, metav1.ConditionFalse)

		create(s.configMap("look-here", "theirs"))
		await(w, workv1.WorkAvailable, metav1.ConditionTrue)
		s.deliver("app", spec, s.configMap("once", "2"), look)
		Expect(field(once, "data.value")()).To(Equal("1"))
		destroy(once)
		Eventually(field(once, "data.value")).Should(Equal("2"))

		remove(w)
		Expect(live(once)).To(BeNil())
		Expect(field(look, "data.value")()).To(Equal("theirs"))
	})

	It("applies server-side, reports a conflict, and overrides it with force", func() {
		cm := s.configMap("a", "1")
		s.deliver("app", "", cm)
		// The fields that the agent wrote under another strategy are no conflict.
		w := s.deliver("app", serverSide("configmaps", "fieldManager: work-agent-blue"), s.configMap("a", "2"))
		Expect(live(cm).GetManagedFields()).To(ContainElement(And(HaveField("Manager", "work-agent-blue"), HaveField("Operation", BeEquivalentTo("Apply")))))

		edit(cm, "rival", `{data: {value: theirs, extra: theirs}}`)
		Eventually(condition(w, 0, "Applied")).Should(MatchRegexp(`^False AppliedManifestFailed.*conflict with "rival".*ignoreFields`))
		s.deliver("app", serverSide("configmaps", "fieldManager: work-agent-blue, force: true"), s.configMap("a", "2"))
		Expect(field(cm, "data")()).To(Equal(map[string]any{"value": "2", "extra": "theirs"}))
	})

	It("retries the removal of a stale owner reference that a server-side apply cannot remove", func() {
		cm := s.configMap("a", "theirs")
		// The garbage collector leaves a reference alone while it cannot look up another one.
		cm.SetOwnerReferences([]metav1.OwnerReference{
			{APIVersion: "absent.test/v1", Kind: "Absent", Name: "a", UID: "absent"},
			{APIVersion: workv1.GroupVersion.String(), Kind: "AppliedManifestWork", Name: s.recordName("app"), UID: "earlier"},
		})
		create(cm)
		var failed atomic.Bool
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if r.IsWrite() && strings.HasSuffix(r.URL.Path, "/configmaps/a") && !r.URL.Query().Has("force") && !failed.Swap(true) {
				return nil, errors.New("lost")
			}
			return send()
		})
		s.deliver("app", serverSide("configmaps", "force: true"), s.configMap("a", "ours"))
		Expect(failed.Load()).To(BeTrue())
		Expect(live(cm).GetOwnerReferences()).To(ConsistOf(HaveField("Kind", "Absent"), HaveField("UID", live(s.recordObject("app")).GetUID())))
	})

	DescribeTable("leaves fields that are ignored OnSpokePresent, and repairs the rest", func(selector string) {
		kind, _, _ := strings.Cut(selector, ":")
		needsField(kind)
		spec := serverSide("deployments.apps", "force: true, ignoreFields: [{condition: OnSpokePresent, "+selector+"}]")
		web := s.deployment("replicas: 0, minReadySeconds: 1,", "workingDir: /a,")
		s.deliver("app", spec, web)
		Expect(field(web, container+"workingDir")()).To(Equal("/a"))
		Expect(live(web).GetAnnotations()).To(HaveKey(workv1.ManifestConfigSpecHashAnnotationKey))

		s.deliver("app", spec, s.deployment("replicas: 0, minReadySeconds: 2,", "workingDir: /b,"))
		Expect(field(web, "spec.minReadySeconds")()).To(BeEquivalentTo(2))
		Expect(field(web, container+"workingDir")()).To(Equal("/a"))

		edit(web, "kubectl-edit", `{spec: {minReadySeconds: 9, template: {spec: {containers: [{name: web, image: web.test/web, workingDir: /theirs}]}}}}`)
		Eventually(field(web, "spec.minReadySeconds")).Should(BeEquivalentTo(2))
		Expect(field(web, container+"workingDir")()).To(Equal("/theirs"))
	},
		Entry("by JSONPath", `jsonPaths: ['.spec.template.spec.containers[?(@.name=="web")].workingDir']`),
		Entry("by JSON Pointer", `jsonPointers: [/spec/template/spec/containers/0/workingDir, /spec/absent]`),
		Entry("by jq", `jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "web") | .workingDir']`),
	)

	It("leaves fields that are ignored OnSpokeChange until the manifest changes", func() {
		spec := serverSide("widgets.example.test", "force: true, ignoreFields: [{condition: OnSpokeChange, jsonPaths: [.spec.size]}]")
		widget := s.widget("example.test", "a", "{size: 1, colour: red}")
		s.deliver("app", spec, widget)
		edit(widget, "kubectl-edit", `{spec: {size: 5, colour: blue}}`)
		Eventually(field(widget, "spec")).Should(Equal(map[string]any{"size": int64(5), "colour": "red"}))
		s.deliver("app", spec, s.widget("example.test", "a", "{size: 2, colour: red}"))
		Expect(field(widget, "spec.size")()).To(BeEquivalentTo(2))
	})

	It("applies a definition, a namespace and what needs them in one go, whatever their order", func() {
		widget := s.widget("own.test", "a", "{}")
		widget.SetNamespace(s.name + "-new")
		watch, err := hub.Client.Watch(ctx, &workv1.ManifestWorkList{}, client.InNamespace(s.name),
			&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		Expect(err).NotTo(HaveOccurred())
		defer watch.Stop()
		s.put("app", "", widget, s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-new}}`), definition("own.test"))

		var first *workv1.ManifestWork
		Eventually(func(g Gomega) {
			var event apiwatch.Event
			g.Expect(watch.ResultChan()).To(Receive(&event))
			first = event.Object.(*workv1.ManifestWork)
			g.Expect(first.Status.Conditions).NotTo(BeEmpty())
		}).Should(Succeed())
		Expect(first.Status.Conditions).To(HaveEach(HaveField("Status", metav1.ConditionTrue)))
		Expect(live(widget)).NotTo(BeNil())
	})

	It("fails each bad manifest alone, and picks up the remedy", func() {
		needsField("jqPathExpressions")
		good, stale := s.configMap("good", "1"), s.configMap("stale", "1")
		s.deliver("app", "", stale)
		noNamespace, elsewhere := s.configMap("lost", ""), s.configMap(s.name+"-later", "")
		noNamespace.SetNamespace("")
		elsewhere.SetNamespace(s.name + "-later")
		w := s.put("app", serverSide("widgets.example.test", `ignoreFields: [{condition: OnSpokePresent, jqPathExpressions: ['.[range(1e9)]']}]`),
			s.widget("late.test", "a", "{}"),
			s.object(`{apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: NS}, spec: {limits: []}}`),
			elsewhere, noNamespace,
			s.object(`{apiVersion: v1, kind: Service, metadata: {name: a, namespace: NS}, spec: {ports: [{port: 0}]}}`),
			s.widget("example.test", "a", "{}"),
			good)
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		for i, message := range []string{
			`does not serve kind "Widget" in late.test/v1`,
			`lacks the rule \{apiGroups: \[""\], resources: \["limitranges"\], verbs: \[get, list, watch, create, update, patch, delete\]\}.*open-cluster-management.io/aggregate-to-work=true`,
			`manifest: namespaces "site\d+-later" not found`, `metadata.namespace is missing`, `spec.ports\[0\].port`,
			`AppliedManifestSSAIgnoreFieldError.*range is not allowed`,
		} {
			Expect(condition(w, i, "Applied")()).To(MatchRegexp("^False .*" + message))
		}
		Expect(condition(w, 0, "Available")()).To(HavePrefix("Unknown IncompleteResourceMeta"))
		Expect(condition(w, 6, "Applied")()).To(HavePrefix("True"))
		Eventually(uid(stale)).Should(BeNil())
		Eventually(s.recorded("app")).Should(Equal([]string{"good"}))

		Expect(managed.Apply(ctx, definition("late.test"), s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-later}}`),
			s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
				metadata: {name: NS, labels: {open-cluster-management.io/aggregate-to-work: "true"}},
				rules: [{apiGroups: [""], resources: [limitranges], verbs: ["*"]}]}`))).To(Succeed())
		for i := range 3 {
			Eventually(condition(w, i, "Applied")).Should(HavePrefix("True"))
		}

		By("removing the kind, and installing it again")
		destroy(definition("late.test"))
		Eventually(uid(definition("late.test"))).Should(BeNil())
		Eventually(condition(w, 0, "Applied")).Should(ContainSubstring("does not serve kind"))
		Expect(managed.Apply(ctx, definition("late.test"))).To(Succeed())
		Eventually(condition(w, 0, "Available")).Should(HavePrefix("True"))
	})
})
