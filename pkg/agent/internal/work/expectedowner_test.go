package work_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/input"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/test/harness"
)

const (
	claimSupported = "HostingResourceClaimSupported"
	ownerConflict  = "False HostingResourceConflict"
	// ownerPath is the path of the owner annotation, for field.
	ownerPath = "metadata.annotations.owner"
)

// buildGuardedWork returns a work with an expectedOwner of owner=WORKNAME for each object. AdoptIfUnannotated
// applies to Namespaces. It is unstructured, because the API module's type would drop the field.
func (s *site) buildGuardedWork(name, strategy string, objects ...*object) *object {
	GinkgoHelper()
	var configs []string
	for _, o := range objects {
		policy := "None"
		if o.GetKind() == "Namespace" {
			policy = "AdoptIfUnannotated"
		}
		configs = append(configs, fmt.Sprintf(`{resourceIdentifier: {group: %q, resource: %ss, namespace: %q, name: %s},
			updateStrategy: {type: %s}, expectedOwner: {annotationKey: owner, value: %s, adoptionPolicy: %s}}`,
			o.GroupVersionKind().Group, strings.ToLower(o.GetKind()), o.GetNamespace(), o.GetName(), strategy, name, policy))
	}
	manifests, err := json.Marshal(objects)
	Expect(err).NotTo(HaveOccurred())
	return s.object(`{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {name: %s, namespace: NS},
		spec: {workload: {manifests: %s}, manifestConfigs: [%s]}}`, name, manifests, strings.Join(configs, ", "))
}

// putGuardedWork creates or updates the result of buildGuardedWork, and waits until its condition Applied has the status applied.
func (s *site) putGuardedWork(name, strategy string, applied metav1.ConditionStatus, objects ...*object) *workv1.ManifestWork {
	GinkgoHelper()
	Expect(hub.Apply(ctx, s.buildGuardedWork(name, strategy, objects...))).To(Succeed())
	w := harness.NewWork(s.name, name)
	await(w, workv1.WorkApplied, applied)
	return w
}

func setOwner(o *object, value string) {
	GinkgoHelper()
	edit(o, "kubectl-annotate", `{metadata: {annotations: {owner: `+value+`}}}`)
}

// interceptOnce runs action before the agent's next create, or write to a path with pathSuffix, is sent.
func (s *site) interceptOnce(pathSuffix string, action func()) {
	var once sync.Once
	s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
		defer GinkgoRecover()
		if objectWrite(r) && (strings.HasSuffix(r.URL.Path, pathSuffix) || r.Method == http.MethodPost) {
			once.Do(action)
		}
		return send()
	})
}

var _ = Describe("expectedOwner", func() {
	const succeeds, fails = metav1.ConditionTrue, metav1.ConditionFalse
	var s *site
	BeforeEach(func() {
		needsField("expectedOwner")
		s = newSite()
		s.options.DriftRepair, s.options.EvictionGracePeriod, s.options.OfflineAfter = names.DriftRepairImmediate, 0, 100*time.Millisecond
		Expect(s.gates.Set("ManifestWorkExpectedOwner=true")).To(Succeed())
		s.start()
	})
	getStoredOwner := func() any { return field(s.recordObject("app"), "status.appliedResources.0.expectedOwner")() }

	DescribeTable("leaves a foreign object unchanged until its annotation matches", func(strategy, expectedValue string, expectDeletion bool) {
		existing := s.configMap("a", "existing")
		create(existing)
		before := live(existing)
		w := s.putGuardedWork("app", strategy, fails, s.configMap("a", "desired"))
		Expect(condition(w, 0, "Applied")()).To(And(HavePrefix(ownerConflict), ContainSubstring(`annotation owner must be "app", but is missing`)))
		Expect(condition(w, ofWork, claimSupported)()).To(HavePrefix("True ExpectedOwnerChecksSupported"))
		Expect(live(existing)).To(Equal(before))
		Expect(s.recorded("app")()).To(BeEmpty())

		setOwner(existing, "app")
		await(w, workv1.WorkApplied, succeeds)
		Expect(field(existing, "data.value")()).To(Equal(expectedValue))
		Expect(getStoredOwner()).To(Equal(map[string]any{"annotationKey": "owner", "value": "app", "adoptionPolicy": "None"}))
		remove(w)
		Expect(live(existing) == nil).To(Equal(expectDeletion))
	},
		Entry("under Update", "Update", "desired", true),
		Entry("under ServerSideApply", "ServerSideApply, serverSideApply: {force: true}", "desired", true),
		Entry("under CreateOnly", "CreateOnly", "existing", true),
		Entry("under ReadOnly", "ReadOnly", "existing", false),
	)

	DescribeTable("loses a race for an object without changing it", func(strategy string) {
		foreign := s.configMap("a", "foreign")
		By("a create between the read and the write")
		s.interceptOnce("/configmaps/a", func() { create(foreign) })
		w := s.putGuardedWork("app", strategy, fails, s.configMap("a", "1"))
		Expect(condition(w, 0, "Applied")()).To(HavePrefix(ownerConflict))
		Expect(field(foreign, "data.value")()).To(Equal("foreign"))
		Expect(owners(foreign)()).To(BeEmpty())
		destroy(foreign)
		await(w, workv1.WorkApplied, succeeds)
		Expect(field(foreign, ownerPath)()).To(Equal("app"))

		By("a change of owner before an update")
		s.interceptOnce("/configmaps/a", func() { setOwner(foreign, "other") })
		s.putGuardedWork("app", strategy, fails, s.configMap("a", "2"))
		Expect(field(foreign, "data.value")()).To(Equal("1"))
		setOwner(foreign, "app")
		await(w, workv1.WorkApplied, succeeds)

		By("a change of owner before a delete")
		s.interceptOnce("/configmaps/a", func() { setOwner(foreign, "other") })
		remove(w)
		Expect(field(foreign, ownerPath)()).To(Equal("other"))
		Expect(owners(foreign)()).To(BeEmpty())
	},
		Entry("under Update", "Update"),
		Entry("under ServerSideApply", "ServerSideApply, serverSideApply: {force: true}"),
	)

	It("adopts an unannotated Namespace once", func() {
		namespace := s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS}}`)
		w := s.putGuardedWork("app", "CreateOnly", succeeds, namespace)
		Expect(field(namespace, ownerPath)()).To(Equal("app"))
		Expect(owners(namespace)()).To(ConsistOf(s.recordName("app")))

		s.stop()
		edit(namespace, "kubectl-edit", `{metadata: {annotations: null, ownerReferences: null}}`)
		s.start()
		Eventually(condition(w, 0, "Applied")).Should(HavePrefix(ownerConflict))
		remove(w)
		Expect(live(namespace).GetAnnotations()).To(BeEmpty())
		Expect(live(namespace).GetDeletionTimestamp()).To(BeNil())
	})

	It("preserves objects with another value or UID when the work is evicted", func() {
		deleted, reassigned, replaced := s.configMap("deleted", ""), s.configMap("reassigned", ""), s.configMap("replaced", "")
		w := s.putGuardedWork("app", "Update", succeeds, deleted, reassigned, replaced)
		s.deliver("other", "", s.configMap("other", "")) // Over gRPC, an empty list evicts nothing.
		s.stop()
		setOwner(reassigned, "other")
		replacement := live(replaced)
		replacement.SetResourceVersion("")
		destroy(replaced)
		create(replacement)
		lose(w)

		s.start()
		Eventually(uid(s.recordObject("app"))).Should(BeNil())
		Expect(live(deleted)).To(BeNil())
		Expect(owners(reassigned)()).To(BeEmpty())
		Expect(owners(replaced)()).To(BeEmpty())
	})

	It("neither repairs, recreates nor prunes a reassigned object, with or without a hub", func() {
		repaired, reassigned, job := s.configMap("repaired", "1"), s.configMap("reassigned", "1"), s.job("one.test/a")
		w := s.putGuardedWork("app", "Update", succeeds, repaired, reassigned, job)
		Expect(hub.Client.Patch(ctx, w, mergePatch(`{metadata: {annotations: {`+names.Recreate+`: "true"}}}`))).To(Succeed())
		s.settle()
		s.stop()
		edit(reassigned, "kubectl-edit", `{metadata: {annotations: {owner: other}}, data: {value: edited}}`)
		setOwner(job, "other")
		jobUID := uid(job)()
		destroy(repaired)

		s.startWithoutHub()
		Eventually(field(repaired, ownerPath)).Should(Equal("app"))
		s.settle()
		Expect(field(reassigned, "data.value")()).To(Equal("edited"))

		s.connect()
		s.putGuardedWork("app", "Update", fails, repaired, s.job("two.test/a"))
		Expect(condition(w, 1, "Applied")()).To(HavePrefix(ownerConflict))
		Expect(uid(job)()).To(Equal(jobUID))
		Eventually(owners(reassigned)).Should(BeEmpty())
		Expect(field(reassigned, "data.value")()).To(Equal("edited"))
	})

	It("does not hand an object over to a work that expects another owner", func() {
		shared := s.configMap("a", "first")
		first := s.putGuardedWork("first", "Update", succeeds, shared)
		firstUID := uid(shared)()
		second := s.putGuardedWork("second", "Update", fails, s.configMap("a", "second"))
		Expect(owners(shared)()).To(ConsistOf(s.recordName("first")))
		remove(first)
		await(second, workv1.WorkApplied, succeeds)
		Expect(uid(shared)()).NotTo(Equal(firstUID))
		Expect(field(shared, ownerPath)()).To(Equal("second"))
	})

	It("removes only the owner reference from a reassigned object that another work names", func() {
		cm := s.configMap("a", "1")
		cm.SetLabels(map[string]string{"tier": "web"})
		first := s.putGuardedWork("first", "Update", succeeds, cm)
		setOwner(cm, "second")
		s.putGuardedWork("second", "CreateOnly", succeeds, s.configMap("a", "1"))
		remove(first)
		Expect(owners(cm)()).To(ConsistOf(s.recordName("second")))
		Expect(field(cm, ownerPath)()).To(Equal("second"))
		Expect(live(cm).GetLabels()).To(HaveKeyWithValue("tier", "web"))
	})

	It("deletes a shared object once each remaining owner is in conflict", func() {
		cm := s.configMap("a", "1")
		first := s.putGuardedWork("first", "Update", succeeds, cm)
		setOwner(cm, "second")
		await(first, workv1.WorkApplied, fails)
		second := s.putGuardedWork("second", "Update", succeeds, cm)
		unguarded := s.deliver("unguarded", "", cm)
		Expect(owners(cm)()).To(HaveLen(3))
		originalUID := uid(cm)()
		remove(unguarded)
		Expect(uid(cm)()).To(Equal(originalUID))
		Expect(owners(cm)()).To(ConsistOf(s.recordName("first"), s.recordName("second")))
		remove(second)
		Expect(uid(cm)()).NotTo(Equal(originalUID))
		await(first, workv1.WorkApplied, succeeds)
		remove(first)
		Expect(live(cm)).To(BeNil())
	})

	It("does not read a shared object for a pending eviction unless another work has a rule for it", func() {
		cm := s.configMap("a", "1")
		w := s.deliver("app", "", cm)
		s.deliver("other", "", cm)
		s.stop()
		lose(w)
		s.options.EvictionGracePeriod = time.Hour
		s.start()
		Eventually(field(s.recordObject("app"), "status.evictionStartTime")).ShouldNot(BeNil())
		s.settle()
		s.mark()
		s.deliver("unrelated", "", s.configMap("b", "1")) // Each change of the hub's works reconciles a pending eviction.
		Consistently(s.sent(func(r harness.Call) bool { return strings.HasSuffix(r.URL.Path, "/configmaps/a") })).Should(BeEmpty())
	})

	It("is ignored once the gate is off", func() {
		cm := s.configMap("a", "1")
		w := s.putGuardedWork("app", "Update", succeeds, cm)
		setOwner(cm, "other")
		await(w, workv1.WorkApplied, fails)
		s.stop()
		Expect(s.gates.Set("ManifestWorkExpectedOwner=false")).To(Succeed())
		s.start()
		await(w, workv1.WorkApplied, succeeds)
		Expect(condition(w, ofWork, claimSupported)()).To(BeEmpty())
		Eventually(getStoredOwner).Should(BeNil())
		remove(w)
		Expect(live(cm)).To(BeNil())
	})

	It("is not reported as supported while the API server drops it from the AppliedManifestWork", func() {
		// The interceptor stands in for an older CRD, which prunes the field from each write.
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if !toHub(r) && strings.HasSuffix(r.URL.Path, "-app/status") {
				renameField(r.Request, "expectedOwner", "unknownField_")
			}
			return send()
		})
		w := s.putGuardedWork("app", "Update", succeeds, s.configMap("a", "1"))
		Expect(condition(w, ofWork, claimSupported)()).To(And(HavePrefix("False ExpectedOwnerNotPersisted"), ContainSubstring("update the CustomResourceDefinition")))

		By("a deletion, which keeps the status and the reason")
		blocked := s.configMap("blocked", "1")
		blocked.SetFinalizers([]string{"example.test/hold"})
		deleting := s.putGuardedWork("deleting-app", "Update", succeeds, blocked)
		Expect(hub.Client.Delete(ctx, deleting)).To(Succeed())
		await(deleting, workv1.WorkDeleting, metav1.ConditionTrue)
		Expect(condition(deleting, ofWork, claimSupported)()).To(HavePrefix("False ExpectedOwnerNotPersisted"))
		edit(blocked, "kubectl-edit", `{metadata: {finalizers: null}}`)

		s.injector.Intercept(nil)
		await(w, claimSupported, succeeds)
	})

	It("is enforced in a preview", func() {
		foreign, namespace := s.configMap("foreign", "1"), s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS}}`)
		create(foreign)
		file, err := s.buildGuardedWork("app", "Update", namespace, foreign, s.configMap("new", "1")).MarshalJSON()
		Expect(err).NotTo(HaveOccurred())
		works, err := input.Works([]input.File{{Name: "work.json", Data: file}})
		Expect(err).NotTo(HaveOccurred())
		Expect(summarize(s.preview(works...))).To(Equal([]string{"Update Namespace " + s.name, "Fail ConfigMap foreign", "Create ConfigMap new"}))
		Expect(live(namespace).GetAnnotations()).To(BeEmpty())
	})
})

// renameField renames a key in the JSON body of request. oldName and newName must have the same length.
func renameField(request *http.Request, oldName, newName string) {
	body, _ := io.ReadAll(request.Body) // The body is in memory.
	request.Body = io.NopCloser(strings.NewReader(strings.ReplaceAll(string(body), oldName, newName)))
}
