package work_test

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

const (
	orphanAll = `{deleteOption: {propagationPolicy: Orphan}}`
	orphanA   = `{deleteOption: {propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{resource: configmaps, namespace: NS, name: a}]}}}`
)

var _ = Describe("Deleting", func() {
	var s *site
	var a, b *object
	BeforeEach(func() {
		s = newSite().start()
		a, b = s.configMap("a", "1"), s.configMap("b", "1")
	})

	DescribeTable("goes by the spec as it is then, even if the agent never applied that spec", func(spec string, keepsA, keepsB bool) {
		w := s.deliver("app", "", a, b)
		if harness.OverGRPC() {
			// A deletion comes without a spec, so the agent goes by the one that it has stored.
			s.deliver("app", spec, a, b)
			s.settle()
		}
		s.stop()
		s.put("app", spec, a, b)
		Expect(hub.Client.Delete(ctx, w)).To(Succeed())
		s.start()
		Eventually(workGone(w)).Should(BeTrue())
		for cm, kept := range map[*object]bool{a: keepsA, b: keepsB} {
			if Expect(live(cm) != nil).To(Equal(kept), cm.GetName()); kept {
				Expect(owners(cm)()).To(BeEmpty())
			}
		}
	},
		Entry("Foreground", `{deleteOption: {propagationPolicy: Foreground}}`, false, false),
		Entry("Orphan", orphanAll, true, true),
		Entry("SelectivelyOrphan", orphanA, true, false),
		Entry("ReadOnly", config("configmaps", "updateStrategy: {type: ReadOnly}"), true, true),
	)

	It("orphans an object whose manifest goes in the same edit, or fails", func() {
		s.deliver("app", "", a, b)
		invalid := s.configMap("b", "2")
		invalid.Object["data"] = map[string]any{"not a key": ""}
		await(s.put("app", orphanAll, invalid), workv1.WorkApplied, metav1.ConditionFalse)
		Expect(owners(a)()).To(BeEmpty())
		Expect(owners(b)()).To(BeEmpty())
	})

	It("deletes what was orphaned, if the work stopped orphaning it just before", suite.KubeOnly, func() {
		w := s.deliver("app", orphanAll, a, b)
		Eventually(func() int {
			return strings.Count(live(s.recordObject("app")).GetAnnotations()[inventory.Annotation], ",orphaned")
		}).Should(Equal(2))
		s.stop()
		s.put("app", "", a)
		Expect(hub.Client.Delete(ctx, w)).To(Succeed())
		s.start()
		Eventually(workGone(w)).Should(BeTrue())
		Expect(live(a)).To(BeNil())
		Expect(live(b)).NotTo(BeNil())
	})

	It("lets a work go whose kind the agent may not even read", func() {
		w := s.put("app", "", a, s.object(`{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: NS}, handler: a}`))
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		remove(w)
		Expect(live(a)).To(BeNil())
	})

	It("keeps the order while a delete fails", func() {
		w := s.deliver("app", "", a, s.widget("example.test", "a", "{}"))
		deleting := func(r harness.Call) bool {
			return r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "/widgets/")
		}
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if deleting(r) {
				return r.Reply(http.StatusInternalServerError, strings.NewReader("")), nil
			}
			return send()
		})
		Expect(hub.Client.Delete(ctx, w)).To(Succeed())
		Eventually(func() int { return len(s.sent(deleting)()) }).Should(BeNumerically(">", 4))
		Expect(condition(w, ofWork, "Deleting")()).To(ContainSubstring("cannot be removed"))
		Expect(live(a)).NotTo(BeNil())
		s.injector.Intercept(nil)
		Eventually(workGone(w)).Should(BeTrue())
	})

	It("does not prune an object whose manifest has a typo in its kind", func() {
		s.deliver("app", "", a)
		typo := a.DeepCopy()
		typo.SetKind("Configmap")
		w := s.put("app", "", typo)
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		Expect(live(a)).NotTo(BeNil())
		remove(w)
		Expect(live(a)).To(BeNil())
	})

	DescribeTable("keeps a shared object until its last work goes", func(spec string) {
		first, second := s.deliver("first", spec, a), s.deliver("second", spec, a)
		s.deliver("first", spec, s.configMap("a", "2"))
		Expect(owners(a)()).To(ConsistOf(s.recordName("first"), s.recordName("second")))
		remove(first)
		Expect(owners(a)()).To(ConsistOf(s.recordName("second")))
		remove(second)
		Expect(live(a)).To(BeNil())
	}, Entry("under Update", ""), Entry("under ServerSideApply", serverSide("configmaps", "")))

	It("hands an object over to a work that is slow to adopt it", func() {
		s.deliver("old", "", a, b)
		before := uid(a)()
		release := make(chan struct{})
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/manifestworks/new") {
				<-release
			}
			return send()
		})
		s.put("new", "", a)
		s.deliver("old", "", b)
		close(release)
		Eventually(owners(a)).Should(ConsistOf(s.recordName("new")))
		Expect(uid(a)()).To(Equal(before))
	})

	DescribeTable("moves an object to a work that does not own it", func(spec string, kept bool) {
		old := s.deliver("old", "", a)
		before := uid(a)()
		s.deliver("new", spec, a)
		if remove(old); kept {
			Expect(uid(a)()).To(Equal(before))
		} else {
			Expect(live(a)).To(BeNil())
		}
	},
		Entry("if that orphans it", orphanAll, true),
		Entry("if that orphans it by name", orphanA, true),
		Entry("unless that only reads it", config("configmaps", "updateStrategy: {type: ReadOnly}"), false),
	)

	It("moves an object to a work whose manifest fails, and deletes it with that work", func() {
		old := s.deliver("old", "", a)
		before, invalid := uid(a)(), a.DeepCopy()
		invalid.Object["data"] = map[string]any{"not a key": ""}
		w := s.put("new", "", invalid)
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		remove(old)
		Expect(uid(a)()).To(Equal(before))
		remove(w)
		Expect(live(a)).To(BeNil())
	})

	It("removes a custom resource before what it may depend on, and says what it waits for", func() {
		widget := s.widget("example.test", "a", "{}")
		widget.SetFinalizers([]string{"example.test/hold"})
		w := s.deliver("app", "", a, widget)
		Expect(hub.Client.Delete(ctx, w)).To(Succeed())
		Eventually(condition(w, ofWork, "Deleting")).Should(MatchRegexp(`^True WorkDeleting.*widgets.example.test site\d+/a is terminating`))
		Expect(live(a)).NotTo(BeNil())
		edit(widget, "runner", `{metadata: {finalizers: null}}`)
		Eventually(workGone(w)).Should(BeTrue())
		Expect(live(a)).To(BeNil())
	})

	DescribeTable("waits for a terminating object by its own clock", func(serverTime string) {
		stamp := regexp.MustCompile(`"deletionTimestamp":"[^"]+"`)
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			response, err := send()
			if err != nil || !toManaged("/widgets/")(r) {
				return response, err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			body = stamp.ReplaceAll(body, []byte(`"deletionTimestamp":"`+serverTime+`"`))
			return r.Reply(response.StatusCode, bytes.NewReader(body)), err
		})
		s.options.RepairDelay = 2 * time.Second
		widget := s.widget("example.test", "a", "{}")
		widget.SetFinalizers([]string{"example.test/hold"})
		w := s.start().deliver("app", "", a, widget)
		began := time.Now()
		Expect(hub.Client.Delete(ctx, w)).To(Succeed())
		Eventually(uid(a)).Should(BeNil())
		Expect(time.Since(began)).To(BeNumerically(">=", s.options.RepairDelay))
	}, Entry("when the server's is behind", "2001-01-01T00:00:00Z"), Entry("when the server's is ahead", "2201-01-01T00:00:00Z"))

	It("prunes an object whose recorded version is no longer served", func() {
		Expect(managed.Apply(ctx, definition("versions.test", "v2", "v1"))).To(Succeed())
		widget := s.widget("versions.test", "a", "{}")
		s.deliver("app", "", widget)
		s.stop()
		Expect(managed.Apply(ctx, definition("versions.test", "v2"))).To(Succeed())
		Eventually(func() error { return list(agentKubeconfig, "versions.test", "widgets", s.name) }).ShouldNot(Succeed())
		s.put("app", "", a)
		s.start()
		widget.SetAPIVersion("versions.test/v2")
		Eventually(uid(widget)).Should(BeNil())
	})

	It("cleans up and delivers anew when the AppliedManifestWork is deleted by hand", func() {
		s.deliver("app", orphanA, a, b)
		kept, replaced := uid(a)(), uid(b)()
		destroy(s.recordObject("app"))
		Eventually(uid(b)).ShouldNot(Or(BeNil(), Equal(replaced)))
		Expect(live(b).GetOwnerReferences()).To(ConsistOf(HaveField("UID", live(s.recordObject("app")).GetUID())))
		Expect(uid(a)()).To(Equal(kept))
	})

	It("adopts the works of an earlier installation, complete and deleting ones too", func() {
		job := s.job("a.test/a")
		complete, deleting := s.deliver("complete", untilComplete, job), s.deliver("deleting", "", a)
		finish(job)
		await(complete, workv1.WorkComplete, metav1.ConditionTrue)
		s.stop()
		edit(s.recordObject("complete"), "operator", `{metadata: {finalizers: null}}`)
		Expect(hub.Client.Delete(ctx, deleting)).To(Succeed())
		destroy(s.recordObject("deleting"))

		s.agentID += "-again"
		s.start()
		Eventually(workGone(deleting)).Should(BeTrue())
		Expect(live(a)).To(BeNil())
		Eventually(field(s.recordObject("complete"), "spec.agentID")).Should(Equal(s.agentID))
		Expect(live(s.recordObject("complete")).GetFinalizers()).To(HaveLen(1))
		remove(complete)
		Expect(live(job)).To(BeNil())
	})
})
