package work_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/test/harness"
)

var _ = Describe("Drift", func() {
	var s *site
	BeforeEach(func() { s = newSite() })

	It("puts a deleted object back, and only reports an edit until the work asks for immediate repair", func() {
		cm := s.configMap("a", "1")
		w := s.start().deliver("app", "", cm)
		first := uid(cm)()
		destroy(cm)
		Eventually(uid(cm)).ShouldNot(Or(BeNil(), Equal(first)))

		edit(cm, "kubectl-edit", `{data: {value: theirs, extra: theirs}}`)
		Eventually(s.events("ObjectEdited")).Should(ConsistOf(ContainSubstring(`field manager "kubectl-edit" changed .data.extra, .data.value; repairing at`)))
		Consistently(field(cm, "data.value")).Should(Equal("theirs"))
		Eventually(condition(w, 0, names.ConditionDrifted)).Should(ContainSubstring("; repairing at 20"))

		Expect(hub.Client.Patch(ctx, w, mergePatch(`{metadata: {annotations: {`+names.DriftRepair+`: immediate}}}`))).To(Succeed())
		Eventually(field(cm, "data")).Should(Equal(map[string]any{"value": "1"}))
	})

	It("tells the hub of an edit while it stands, without its values, and in report mode never undoes it", func() {
		s.options.DriftRepair, s.options.RepairDelay = names.DriftRepairReport, time.Second
		secret := s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}, stringData: {k: a}}`)
		w := s.start().deliver("app", "", secret, s.configMap("a", "1"))
		edit(secret, "kubectl-edit", `{data: {k: Yg==}}`)
		await(w, names.ConditionDrifted, metav1.ConditionTrue)
		const told = `field manager "kubectl-edit" changed .data.k; not repairing, since drift-repair is report`
		Expect(fresh(w).Status.Conditions).To(ContainElement(HaveField("Message", "Secret "+s.name+"/key: "+told)))
		Expect(fresh(w).Status.ResourceStatus.Manifests[0].Conditions).To(ContainElement(And(HaveField("Reason", "Edited"), HaveField("Message", told))))

		s.stop()
		w = s.put("app", "", secret, s.configMap("a", "2"))
		s.start()
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		Consistently(field(secret, "data.k"), 2*s.options.RepairDelay).Should(Equal("Yg=="))
		destroy(s.configMap("a", "2"))
		Eventually(uid(s.configMap("a", "2"))).ShouldNot(BeNil())

		Expect(hub.Client.Patch(ctx, w, mergePatch(`{metadata: {annotations: {`+names.DriftRepair+`: delayed}}}`))).To(Succeed())
		Eventually(field(secret, "data.k")).Should(Equal("YQ=="))
		Eventually(func() string { return fmt.Sprint(fresh(w).Status) }).ShouldNot(ContainSubstring(names.ConditionDrifted))
	})

	It("repairs edits of every sort once the delay is over", func() {
		s.options.RepairDelay = time.Second
		web := s.deployment("replicas: 0, minReadySeconds: 3,", "")
		service := s.object(`{apiVersion: v1, kind: Service, metadata: {name: web, namespace: NS}, spec: {ports: [{port: 80}]}}`)
		secret := s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}, stringData: {k: a}}`)
		s.start().deliver("app", serverSide("secrets", "force: true"), web, service, secret)
		edit(web, "kubectl-edit", `{spec: {minReadySeconds: null, revisionHistoryLimit: 1, template: {spec: {nodeSelector: {a: b}}}}}`)
		edit(service, "kubectl-edit", `{spec: {ports: [{port: 81}]}}`)
		edit(secret, "kubectl-edit", `{data: {k: Yg==}}`)
		Eventually(field(web, "spec")).Should(And(HaveKeyWithValue("minReadySeconds", int64(3)), HaveKeyWithValue("revisionHistoryLimit", int64(10))))
		Expect(field(web, "spec.template.spec.nodeSelector")()).To(BeNil())
		Eventually(field(service, "spec.ports")).Should(ConsistOf(HaveKeyWithValue("port", int64(80))))
		Eventually(field(secret, "data.k")).Should(Equal("YQ=="))
	})

	It("leaves an object alone until the time in its pause annotation", func() {
		s.options.DriftRepair = names.DriftRepairImmediate
		cm := s.configMap("a", "1")
		s.start().deliver("app", "", cm)
		pause := func(until string) string {
			return fmt.Sprintf(`{metadata: {annotations: {%s: %q}}, data: {value: theirs}}`, names.PauseRepairUntil, until)
		}
		edit(cm, "kubectl-edit", pause(time.Now().Add(time.Hour).Format(time.RFC3339)))
		Eventually(s.events("ObjectEdited")).ShouldNot(BeEmpty())
		s.start().deliver("app", "", cm, s.configMap("b", "1"))
		Expect(field(cm, "data.value")()).To(Equal("theirs"))

		edit(cm, "kubectl-edit", pause(time.Now().Add(2*time.Second).Format(time.RFC3339)))
		Eventually(field(cm, "data.value")).Should(Equal("1"))

		edit(cm, "kubectl-edit", pause("tomorrow"))
		Eventually(s.events("BadPause")).Should(ConsistOf(ContainSubstring(`"tomorrow"`)))
		Eventually(field(cm, "data.value")).Should(Equal("1"))
	})

	It("backs off from a controller that keeps changing an object, and names it", func() {
		s.options.DriftRepair = names.DriftRepairImmediate
		widget, calm := s.widget("example.test", "a", "{size: 1}"), s.configMap("calm", "1")
		w := s.start().deliver("app", "", widget, calm)
		for range 3 {
			edit(widget, "resizer", `{spec: {size: 5}}`)
			Eventually(field(widget, "spec.size")).Should(BeEquivalentTo(1))
		}
		struck := time.Now()
		edit(widget, "resizer", `{spec: {size: 5}}`)
		hint := MatchRegexp(`field manager "resizer" keeps changing .spec.size.*ignoreFields`)
		Eventually(s.events("RepairBackOff")).Should(ConsistOf(hint))
		Eventually(condition(w, 0, "Applied")).Should(And(HavePrefix("True"), hint))
		Eventually(field(widget, "spec.size")).Should(BeEquivalentTo(1))
		Expect(time.Since(struck)).To(BeNumerically(">=", 2*time.Second))
	})

	It("backs off from a second work that wants other content, and names it", func() {
		s.options.DriftRepair = names.DriftRepairImmediate
		s.start().deliver("red", "", s.configMap("a", "red"))
		s.deliver("blue", "", s.configMap("a", "blue"))
		Eventually(s.events("RepairBackOff")).Should(ContainElement(MatchRegexp(`for work "(red|blue)", keeps changing`)))
		s.settle()
	})

	It("does not fight a mutating webhook", func() {
		widget := s.widget("example.test", "a", "{size: 1}")
		s.mutate("CREATE, UPDATE", widget, func(*object) string {
			return `[{"op": "add", "path": "/spec/size", "value": 9}, {"op": "add", "path": "/spec/sidecar", "value": true}]`
		})
		s.options.DriftRepair = names.DriftRepairImmediate
		s.start().deliver("app", "", widget)
		setStatus(widget, "{ready: true}")
		s.settle()
		s.start()
		Eventually(s.sent(func(r harness.Call) bool { return strings.HasSuffix(r.URL.Path, "/widgets/a") })).ShouldNot(BeEmpty())
		s.settle()
		isDryRun := func(r harness.Call) bool { return r.URL.Query().Has("dryRun") }
		Expect(s.sent(isDryRun)()).To(BeEmpty(), "the inventory remembers what the server made of it")

		s.stop()
		edit(s.recordObject("app"), "admin", `{metadata: {annotations: null}}`)
		s.start()
		Eventually(s.sent(isDryRun)).ShouldNot(BeEmpty())
		s.settle()
		Expect(s.sent(objectWrite)()).To(HaveLen(1))
	})

	It("puts back a deleted namespace with its objects", func() {
		namespace, cm := s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-own}}`), s.configMap("a", "1")
		cm.SetNamespace(namespace.GetName())
		w := s.start().deliver("app", "", namespace, cm)
		first := uid(cm)()
		destroy(namespace)
		Eventually(uid(cm)).ShouldNot(Or(BeNil(), Equal(first)))
		Eventually(condition(w, ofWork, "Applied")).Should(HavePrefix("True"))
	})

	It("guards an object that many works share, and deletes it with the last", func() {
		cm := s.configMap("shared", "1")
		s.start()
		var works []*workv1.ManifestWork
		for _, name := range []string{"a", "b", "c"} {
			works = append(works, s.deliver(name, "", cm))
		}
		s.settle()
		edit(cm, "admin", `{metadata: {ownerReferences: null}}`)
		Eventually(owners(cm)).Should(HaveLen(len(works)))
		edit(cm, "admin", `{data: {value: edited}}`)
		Eventually(s.events("ObjectEdited")).ShouldNot(BeEmpty())
		before := uid(cm)()
		for _, w := range works {
			Expect(uid(cm)()).To(Equal(before))
			remove(w)
		}
		Expect(live(cm)).To(BeNil())
	})

	It("puts back an owner reference that was removed", func() {
		cm := s.configMap("a", "1")
		s.start().deliver("app", "", cm)
		edit(cm, "kubectl-replace", `{metadata: {ownerReferences: null}}`)
		Eventually(owners(cm)).Should(ConsistOf(s.recordName("app")))
	})

	It("takes neither defaults, normal forms nor a controller's fields for drift, even after a restart", func() {
		s.options.DriftRepair = names.DriftRepairImmediate
		widget := s.widget("example.test", "a", "{size: 1}")
		adopted := s.object(`{apiVersion: v1, kind: Service, metadata: {name: old, namespace: NS}, spec: {ports: [{port: 80}]}}`)
		create(adopted)
		objects := []*object{
			widget, adopted, s.job("a.test/a"),
			s.deployment("paused: false,", "resources: {limits: {cpu: 1000m}}, args: [], ports: [{containerPort: 80}],"),
			s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS, creationTimestamp: null}, stringData: {k: a}}`),
			s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a, namespace: NS},
				roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: a}, {kind: Group, name: b}]}`),
			s.object(`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a, namespace: NS}, spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}}`),
			s.object(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NS}, provisioner: a.test/a}`),
			s.object(`{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: NS}, spec: {}}`),
			s.object(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: NS}, spec: {replicas: 0, selector: {matchLabels: {a: b}},
				template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a.test/a, resources: {limits: {cpu: 0.5}}}]}},
				volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`),
		}
		s.start().deliver("app", serverSide("statefulsets.apps", ""), objects...)
		s.settle()
		s.mark()
		setStatus(widget, "{ready: true}")
		edit(widget, "runner", `{spec: {assigned: 7}}`)
		s.settle()
		Expect(s.sent(notWatch)()).To(BeEmpty())

		s.start()
		Eventually(s.sent(func(r harness.Call) bool { return strings.HasSuffix(r.URL.Path, "/widgets/a") })).ShouldNot(BeEmpty())
		s.settle()
		Expect(s.sent(func(r harness.Call) bool { return r.IsWrite() && !r.URL.Query().Has("dryRun") })()).To(HaveLen(reportsAtStart()))
		Expect(s.events("ObjectEdited")()).To(BeEmpty())
	})

	It("polls a kind that it may not watch", func() {
		s.options.PollInterval = 200 * time.Millisecond
		widget := s.widget("unwatched.test", "a", "{}")
		w := s.start().deliver("app", config("widgets.unwatched.test", "feedbackRules: [{type: JSONPaths, jsonPaths: [{name: ready, path: .status.ready}]}]"), widget)
		setStatus(widget, "{ready: true}")
		Eventually(feedback(w)).Should(Equal(map[string]any{"ready": true}))
		first := uid(widget)()
		destroy(widget)
		Eventually(uid(widget)).ShouldNot(Or(BeNil(), Equal(first)))
	})
})
