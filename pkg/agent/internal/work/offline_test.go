package work_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

func offlineState() *agentstate.Offline { return agentState().Offline }

// refuse answers the calls that match with a status.
func (s *site) refuse(status int, matches func(harness.Call) bool) {
	s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
		if matches(r) {
			return r.Fail(status), nil
		}
		return send()
	})
}

func randomText(length int) string {
	data := make([]byte, length*3/4)
	_, _ = rand.Read(data) // It never fails.
	return base64.StdEncoding.EncodeToString(data)
}

var _ = Describe("An agent that starts without its hub", func() {
	var s *site
	BeforeEach(func() {
		s = newSite()
		s.options.OfflineAfter, s.options.DriftRepair, s.options.EvictionGracePeriod = time.Second, names.DriftRepairImmediate, 0
		s.start()
	})
	powerCut := func() {
		GinkgoHelper()
		s.settle()
		s.stop()
		s.mark()
	}
	restart := func() {
		GinkgoHelper()
		s.startWithoutHub()
		Eventually(offlineState).ShouldNot(BeNil())
		s.settle()
	}

	It("repairs what was deleted or edited, before and after, says since when, and has no news for the hub", func() {
		web, role := s.deployment("replicas: 0,", ""), s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS, namespace: ignored}}`)
		secret := s.object(`{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: NS}, data: {key: eA==}}`)
		s.deliver("app", config("deployments.apps", "updateStrategy: {type: ServerSideApply, serverSideApply: {force: true}}"), web, secret, role)
		powerCut()
		destroy(role)
		edit(secret, "kubectl-edit", "{data: {key: eQ==}}")
		edit(web, "kubectl-edit", "{spec: {replicas: 1}}")

		restart()
		Eventually(uid(role)).ShouldNot(BeNil())
		Eventually(field(secret, "data.key")).Should(Equal("eA=="))
		Eventually(field(web, "spec.replicas")).Should(BeZero())
		destroy(secret)
		Eventually(field(secret, "data.key")).Should(Equal("eA=="))

		since := offlineState().Since
		restart()
		Expect(offlineState()).To(Equal(&agentstate.Offline{Since: since, Works: 1}))

		s.mark()
		s.connect()
		Eventually(offlineState).Should(BeNil())
		s.settle()
		Expect(s.sent(hubWrite)()).To(HaveLen(reportsAtStart()))
		Expect(s.sent(objectWrite)()).To(BeEmpty())
	})

	It("prunes and evicts nothing, and then takes the hub's word and reports once", func() {
		kept, dropped, deleted, lost := s.configMap("kept", "1"), s.configMap("dropped", ""), s.configMap("deleted", ""), s.configMap("lost", "")
		watched := config("configmaps", "feedbackRules: [{type: JSONPaths, jsonPaths: [{name: count, path: .metadata.annotations.count}]}]")
		counter := s.configMap("counter", "")
		counting := s.deliver("counting", watched, counter)
		s.deliver("app", "", kept, dropped)
		toDelete, toLose := s.deliver("deleted", "", deleted), s.deliver("lost", "", lost)
		powerCut()
		w := s.put("app", "", s.configMap("kept", "2"))
		Expect(hub.Client.Delete(ctx, toDelete)).To(Succeed())
		lose(toLose)

		restart()
		for _, count := range []string{"a", "b", "c"} {
			edit(counter, "counter", "{metadata: {annotations: {count: "+count+"}}}")
			time.Sleep(quiet)
		}
		Expect(s.sent(objectWrite)()).To(BeEmpty())

		s.connect()
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		Expect(field(kept, "data.value")()).To(Equal("2"))
		for _, o := range []*object{dropped, deleted, lost} {
			Eventually(uid(o)).Should(BeNil())
		}
		Expect(feedback(counting)()).To(Equal(map[string]any{"count": "c"}))
		Expect(s.sent(func(r harness.Call) bool { return hubWrite(r) && strings.Contains(r.URL.Path, "/counting") })()).To(HaveLen(1))
	})

	It("is bound by executors, pauses, strategies and completion", func() {
		grant := s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: executor, namespace: NS},
			roleRef: {kind: ClusterRole, name: admin}, subjects: [{kind: ServiceAccount, name: executor, namespace: NS}]}`)
		create(grant)
		revoked, paused, createOnly, delayed := s.configMap("revoked", "1"), s.configMap("paused", "1"), s.configMap("create-only", "1"), s.configMap("delayed", "1")
		job, beside := s.job("job.test/a"), s.configMap("beside", "1")
		s.deliver("revoked", `{executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: NS, name: executor}}}}`, revoked)
		s.deliver("paused", "", paused)
		s.deliver("create-only", config("configmaps", "updateStrategy: {type: CreateOnly}"), createOnly)
		once := s.deliver("once", config("jobs.batch", "conditionRules: [{type: WellKnownConditions, condition: Complete}]"), job, beside)
		finish(job)
		await(once, workv1.WorkComplete, metav1.ConditionTrue)
		s.workAnnotations = map[string]string{names.DriftRepair: names.DriftRepairDelayed}
		s.deliver("delayed", "", delayed)
		powerCut()

		for _, o := range []*object{grant, revoked, job, beside} {
			destroy(o)
		}
		edit(paused, "kubectl-edit", `{data: {value: x}, metadata: {annotations: {`+names.PauseRepairUntil+`: "2100-01-01T00:00:00Z"}}}`)
		edit(createOnly, "kubectl-edit", "{data: {value: x}}")
		edit(delayed, "kubectl-edit", "{data: {value: x}}")
		restart()
		Expect(offlineState()).To(And(HaveField("Works", 5), HaveField("Unusable", 0)))
		Expect(s.sent(objectWrite)()).To(BeEmpty())

		create(grant)
		Eventually(uid(revoked)).ShouldNot(BeNil())
		s.connect()
		Eventually(condition(once, 1, "Available")).Should(HavePrefix("False"))
		Expect(condition(once, ofWork, "Complete")()).To(HavePrefix("True"))
		Expect(live(job)).To(BeNil())
	})

	It("does not bring back what a deleted work had begun to remove", func() {
		first, held := s.deployment("replicas: 0,", ""), s.configMap("held", "")
		w := s.deliver("app", "", first, held)
		s.deliver("other", "", s.configMap("other", ""))
		s.refuse(http.StatusInternalServerError, func(r harness.Call) bool {
			return r.IsWrite() && strings.HasSuffix(r.URL.Path, "-app/status") || r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "/held")
		})
		Expect(hub.Client.Delete(ctx, w)).To(Succeed())
		Eventually(uid(first)).Should(BeNil())
		s.stop()
		s.injector.Intercept(nil)
		restart()
		Expect(offlineState()).To(And(HaveField("Works", 1), HaveField("Unusable", 0)))
		Expect(live(first)).To(BeNil())
	})

	DescribeTable("leaves alone just the work whose copy", func(cause string, spoil func(bad *object)) {
		bad, good := s.configMap("bad", "1"), s.configMap("good", "1")
		s.deliver("bad", "", bad)
		s.deliver("good", "", good)
		s.settle()
		spoil(bad)
		s.stop()
		s.injector.Intercept(nil)
		destroy(bad)
		destroy(good)

		restart()
		Eventually(uid(good)).ShouldNot(BeNil())
		Expect(live(bad)).To(BeNil())
		Expect(offlineState()).To(And(HaveField("Works", 1), HaveField("Unusable", 1), HaveField("Causes", ConsistOf(MatchRegexp("(?s)^bad: .*"+cause)))))
		s.connect()
		Eventually(uid(bad)).ShouldNot(BeNil())
	},
		Entry("is missing", "missing", func(*object) {
			s.stop()
			destroy(s.storedCopy("bad"))
		}),
		Entry("is damaged", "damaged", func(*object) {
			s.stop()
			edit(s.storedCopy("bad"), "admin", "{data: {v1.json.deflate: eA==}}")
		}),
		Entry("could not be written after an edit", "out of date", func(*object) {
			s.refuse(http.StatusForbidden, func(r harness.Call) bool { return ofCopy(r) && r.IsWrite() })
			s.deliver("bad", "", s.configMap("bad", "2"))
		}),
		Entry("is too large", "out of date", func(*object) {
			s.deliver("bad", "", s.configMap("bad", randomText(700<<10)), s.configMap("more", randomText(700<<10)))
		}),
		Entry("is from before an older release ran", "out of date", func(*object) {
			s.stop()
			var ledger map[string]json.RawMessage
			Expect(json.Unmarshal([]byte(live(s.recordObject("bad")).GetAnnotations()[inventory.Annotation]), &ledger)).To(Succeed())
			delete(ledger, "spec")
			text, _ := json.Marshal(ledger)
			edit(s.recordObject("bad"), "work-agent", "{metadata: {annotations: {"+inventory.Annotation+": '"+string(text)+"'}}}")
		}),
		Entry("is from before the reference implementation pruned", "out of date", func(*object) {
			s.stop()
			setStatus(s.recordObject("bad"), "{appliedResources: []}")
		}),
	)

	It("does not undo what another work agent has written since", func() {
		cm := s.configMap("a", "1")
		s.deliver("app", "", cm)
		powerCut()
		edit(cm, "work-agent", `{data: {value: "2"}}`)
		restart()
		Expect(s.sent(objectWrite)()).To(BeEmpty())
		Eventually(s.events("CopyUnusable")).Should(ContainElement(ContainSubstring("left as it is")))
	})

	It("has a copy of a work at the hub's size limit, even if that was deleted meanwhile", func() {
		large := s.configMap("large", randomText(500<<10))
		s.deliver("app", "", large)
		Eventually(uid(s.storedCopy("app"))).ShouldNot(BeNil())
		destroy(s.storedCopy("app"))
		Eventually(uid(s.storedCopy("app"))).ShouldNot(BeNil())
		powerCut()
		destroy(large)
		restart()
		Eventually(uid(large)).ShouldNot(BeNil())
	})

	It("repairs an object once its kind is served again", func() {
		widget := s.widget("example.test", "a", "{}")
		s.deliver("app", "", widget)
		powerCut()
		destroy(widget)
		s.refuse(http.StatusServiceUnavailable, func(r harness.Call) bool { return strings.HasSuffix(r.URL.Path, "/example.test/v1") })
		s.startWithoutHub()
		Eventually(s.sent(toManaged("/example.test/v1"))).ShouldNot(BeEmpty())
		s.injector.Intercept(nil)
		Eventually(uid(widget)).ShouldNot(BeNil())
	})

	It("reads its copies one by one if the server cannot list them", func() {
		cm := s.configMap("a", "1")
		s.deliver("app", "", cm)
		powerCut()
		destroy(cm)
		s.refuse(http.StatusInternalServerError, func(r harness.Call) bool { return r.URL.Query().Has("labelSelector") })
		s.startWithoutHub()
		Eventually(uid(cm)).ShouldNot(BeNil())
	})

	It("does not touch its copies if the hub answers, however slowly", suite.KubeOnly, func() {
		s.options.OfflineAfter = 3 * time.Second
		cm := s.configMap("a", "1")
		s.deliver("app", "", cm)
		powerCut()
		destroy(cm)
		w := s.put("app", "", s.configMap("a", "2"))
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			resp, err := send()
			if err == nil && strings.HasSuffix(r.URL.Path, "/manifestworks") && !r.IsWatch() {
				resp.Body = &trickle{resp.Body, time.Now().Add(2 * s.options.OfflineAfter)}
			}
			return resp, err
		})
		s.start()
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		Expect(s.sent(objectWrite)()).To(HaveLen(1))
		Expect(field(cm, "data.value")()).To(Equal("2"))
	})
})

// trickle gives ten bytes a second until a time.
type trickle struct {
	io.ReadCloser
	until time.Time
}

func (t *trickle) Read(data []byte) (int, error) {
	if time.Now().Before(t.until) {
		time.Sleep(100 * time.Millisecond)
		data = data[:1]
	}
	return t.ReadCloser.Read(data)
}
