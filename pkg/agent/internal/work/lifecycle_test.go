package work_test

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/pkg/agent/internal/work/workcopy"
	"example.com/klusterlet/pkg/internal/work/inventory"
	workobject "example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/test/harness"
)

// storedCopy is the Secret that holds a work's copy.
func (s *site) storedCopy(work string) *object {
	return s.object(`{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}}`, workcopy.Client{AgentID: s.agentID}.Ref(work).Name, harness.AgentNamespace)
}

var _ = Describe("A work's objects", func() {
	var s *site
	BeforeEach(func() { s = newSite().start() })

	DescribeTable("go to a work that names them but cannot apply them, and then with it", func(spec, version string, drop bool) {
		web := s.deployment("replicas: 0,", "")
		old := s.deliver("old", "", web)
		before, named := uid(web)(), web.DeepCopy()
		named.SetAPIVersion(version)
		w := s.put("new", spec, named)
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		remove(old)
		Expect(uid(web)()).To(Equal(before))
		Expect(owners(web)()).To(ConsistOf(s.recordName("new")))
		if drop {
			s.put("new", spec, s.configMap("a", ""))
		} else {
			remove(w)
		}
		Eventually(uid(web)).Should(BeNil())
	},
		Entry("for its executor", `{executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: NS, name: nobody}}}}`, "apps/v1", false),
		Entry("for their version", "", "apps/v1beta2", false),
		Entry("for their group, until it drops them", "", "extensions/v1beta1", true),
	)

	It("stay when they are named through another API group", func() {
		const fields = `metadata: {name: a, namespace: NS}, eventTime: "2030-01-01T00:00:00.000000Z", action: A, reason: A, type: Normal, reportingInstance: a`
		event := s.object(`{apiVersion: v1, kind: Event, reportingComponent: example.test/a, involvedObject: {namespace: NS}, ` + fields + `}`)
		s.deliver("app", "", event)
		before := uid(event)()
		s.deliver("app", "", s.object(`{apiVersion: events.k8s.io/v1, kind: Event, reportingController: example.test/a, regarding: {namespace: NS}, `+fields+`}`))
		Eventually(field(s.recordObject("app"), "status.appliedResources")).Should(ConsistOf(HaveKeyWithValue("group", "events.k8s.io")))
		Expect(uid(event)()).To(Equal(before))
		Expect(owners(event)()).To(ConsistOf(s.recordName("app")))
	})

	It("are handed over if their new work comes just after the old one dropped them", func() {
		a, b := s.configMap("a", ""), s.configMap("b", "")
		s.deliver("old", "", a, b)
		before := uid(a)()
		s.put("old", "", b)
		Eventually(s.sent(func(r harness.Call) bool { return hubWrite(r) && strings.HasSuffix(r.URL.Path, "/old/status") })).Should(HaveLen(2))
		s.put("new", "", a)
		Eventually(owners(a)).Should(ConsistOf(s.recordName("new")))
		Expect(uid(a)()).To(Equal(before))
	})

	It("keep their Namespace and their definition for as long as any work wants them", func() {
		namespace, crd := s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-own}}`), definition("held.test")
		cm, widget := s.configMap("a", ""), s.widget("held.test", "a", "{}")
		cm.SetNamespace(namespace.GetName())
		app, base := s.deliver("app", "", namespace, cm, widget, crd), s.deliver("base", "", crd)
		before := incarnations([]*object{namespace, crd, cm, widget})

		s.deliver("app", "", cm, widget)
		Eventually(condition(app, ofWork, "Pruned")).Should(MatchRegexp(`^False StillNeeded: namespaces site\d+-own is kept, .*ConfigMap a of work app$`))
		Expect(hub.Client.Delete(ctx, base)).To(Succeed())
		Eventually(condition(base, ofWork, "Deleting")).Should(MatchRegexp(`widgets.held.test is kept, .*Widget a of work app$`))
		Expect(incarnations([]*object{namespace, crd, cm, widget})).To(Equal(before))

		s.deliver("app", "", s.configMap("b", ""))
		Eventually(workGone(base)).Should(BeTrue())
		Eventually(uid(namespace)).Should(BeNil())
		Expect(condition(app, ofWork, "Pruned")()).To(BeEmpty())
	})

	Context("of a kind that takes a grant", func() {
		var class, grant *object
		BeforeEach(func() {
			class = s.object(`{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: NS}, spec: {controller: example.test/a}}`)
			grant = s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS, labels: {open-cluster-management.io/aggregate-to-work: "true"}},
				rules: [{apiGroups: [networking.k8s.io, ""], resources: [ingressclasses, persistentvolumes], verbs: ["*"]}]}`)
		})

		It("are deleted before the grant, if the work holds that too", func() {
			volume := s.object(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: NS}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}`)
			w := s.deliver("app", "", volume, grant)
			Expect(hub.Client.Delete(ctx, w)).To(Succeed())
			Eventually(field(volume, "metadata.deletionTimestamp")).Should(Not(BeNil()))
			Expect(live(grant)).NotTo(BeNil())
			edit(volume, "admin", `{metadata: {finalizers: null}}`)
			Eventually(workGone(w)).Should(BeTrue())
		})

		It("say so if they cannot be pruned, and do not hold up the work's deletion", func() {
			create(grant)
			w := s.deliver("app", "", class)
			destroy(grant)
			Eventually(func() error { return list(agentKubeconfig, "networking.k8s.io", "ingressclasses", "") }).ShouldNot(Succeed())
			s.deliver("app", "", s.configMap("a", ""))
			Eventually(condition(w, ofWork, "Pruned")).Should(MatchRegexp(`^False RemovalFailed: ingressclasses.* cannot be removed: the work agent lacks the rule`))
			remove(w)
			Eventually(uid(class)).Should(BeNil())
		})
	})

	It("do not hold up the work's deletion if their kind cannot be read at all", func() {
		w := s.put("app", "", s.object(`{apiVersion: v1, kind: Binding, metadata: {name: a, namespace: NS}, target: {name: a}}`))
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		remove(w)
	})

	It("are reported on while a slow pass lasts, which ends when the work is deleted", func() {
		var tried atomic.Int32
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if !objectWrite(r) || r.Method != http.MethodPost {
				return send()
			}
			tried.Add(1)
			time.Sleep(time.Second)
			return r.Fail(http.StatusInternalServerError), nil
		})
		var objects []*object
		for i := range 100 {
			objects = append(objects, s.configMap("c"+strconv.Itoa(i), ""))
		}
		w := s.put("app", "", objects...)
		Eventually(condition(w, ofWork, "Applied")).Should(MatchRegexp(`^False .*\d manifests have failed, and 9\d of 100 manifests are yet to be applied`))
		Expect(condition(w, 0, "Applied")()).To(HavePrefix("False"))
		remove(w)
		Expect(tried.Load()).To(BeNumerically("<", len(objects)/2))
	})

	It("may be repeated in a work, unless the manifests differ", func() {
		a := s.configMap("a", "1")
		w := s.deliver("app", "", a, s.configMap("b", ""), a)
		Expect(condition(w, 2, "Available")()).To(HavePrefix("True"))
		await(s.put("app", "", a, s.configMap("a", "2")), workv1.WorkApplied, metav1.ConditionFalse)
		Expect(condition(w, 1, "Applied")()).To(ContainSubstring("same object as manifest 0, and differs"))
		Expect(field(a, "data.value")()).To(Equal("1"))
	})

	It("leave no plain digest of a Secret in the inventory, even one that the first release stored", func() {
		secret := s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}, stringData: {pin: "1234"}}`)
		w := s.deliver("app", "", secret)
		s.settle()
		s.stop()
		record := func() *workv1.AppliedManifestWork {
			applied := &workv1.AppliedManifestWork{}
			Expect(managed.Client.Get(ctx, client.ObjectKey{Name: s.recordName("app")}, applied)).To(Succeed())
			return applied
		}
		plain, id := workobject.HashOf(fresh(w).Spec.Workload.Manifests[0].Raw), workobject.ID{Resource: "secrets", Namespace: s.name, Name: "key"}
		digest := func() workobject.Hash { return inventory.Read(record()).Entries[id].ManifestHash }
		keyed := digest()
		Expect(keyed).NotTo(BeElementOf(plain, workobject.Hash(0)))

		old := record()
		old.Annotations[inventory.Annotation] = strings.Replace(old.Annotations[inventory.Annotation], strconv.FormatUint(uint64(keyed), 16), strconv.FormatUint(uint64(plain), 16), 1)
		Expect(managed.Client.Update(ctx, old)).To(Succeed())
		s.mark()
		s.start()
		Eventually(digest).Should(Equal(keyed))
		Expect(s.sent(objectWrite)()).To(BeEmpty())
	})
})

var _ = Describe("A work's stored copy", func() {
	var s *site
	BeforeEach(func() { s = newSite().start() })

	It("is written only for a new spec, and goes with the work", func() {
		cm, stored := s.configMap("a", "1"), s.storedCopy("app")
		w := s.deliver("app", "", cm)
		Eventually(uid(stored)).ShouldNot(BeNil())
		destroy(cm)
		Eventually(uid(cm)).ShouldNot(BeNil())
		s.start()
		Eventually(s.sent(func(r harness.Call) bool { return ofCopy(r) && !r.IsWrite() })).ShouldNot(BeEmpty())
		s.settle()
		Expect(s.sent(func(r harness.Call) bool { return ofCopy(r) && r.IsWrite() })()).To(HaveLen(1))
		remove(w)
		Eventually(uid(stored)).Should(BeNil())
	})

	DescribeTable("is done without, and written again", func(harm func(*object)) {
		web, stored := labelled(s.deployment("replicas: 0, minReadySeconds: 5,", ""), "a", "x"), s.storedCopy("app")
		s.deliver("app", "", web)
		Eventually(uid(stored)).ShouldNot(BeNil())
		s.stop()
		harm(stored)
		w := s.put("app", "", s.deployment("replicas: 0,", ""))
		s.start()
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		Expect(field(web, "spec.minReadySeconds")()).To(BeNil())
		Expect(live(web).GetLabels()).To(BeEmpty())
		Eventually(func(g Gomega) {
			secret := &corev1.Secret{}
			g.Expect(managed.Client.Get(ctx, client.ObjectKeyFromObject(stored), secret)).To(Succeed())
			g.Expect(len(secret.Data["v1.json.deflate"])).To(BeNumerically(">", 100))
		}).Should(Succeed())
	},
		Entry("if it is missing", destroy),
		Entry("if it is damaged", func(stored *object) { edit(stored, "admin", `{data: {v1.json.deflate: eA==}}`) }),
	)
})
