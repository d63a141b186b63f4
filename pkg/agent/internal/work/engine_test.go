package work_test

import (
	"net/http"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

var _ = Describe("The engine", func() {
	var s *site
	BeforeEach(func() { s = newSite() })

	// disconnect returns once the engine has closed its watch on the hub.
	disconnect := func() {
		GinkgoHelper()
		s.engine.SetHub(nil)
		Eventually(s.sent(func(r harness.Call) bool { return toHub(r) && r.IsWatch() && r.Context().Err() == nil })).Should(BeEmpty())
	}

	It("repairs with no hub, and takes the hub's word once there is one again", func() {
		s.options.EvictionGracePeriod = 0
		kept, dropped, lost := s.deployment("", ""), s.configMap("dropped", ""), s.configMap("lost", "")
		s.start().deliver("app", "", kept, dropped)
		gone := s.deliver("gone", "", lost)
		s.settle()
		disconnect()

		s.mark()
		w := s.put("app", "", kept)
		lose(gone)
		destroy(kept)
		Eventually(uid(kept)).ShouldNot(BeNil())
		Consistently(uid(lost)).ShouldNot(BeNil())
		Expect(live(dropped)).NotTo(BeNil())
		Expect(s.sent(toHub)()).To(BeEmpty())

		s.connect()
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		Eventually(uid(dropped)).Should(BeNil())
		Eventually(uid(lost)).Should(BeNil())
	})

	It("signs the last leader's state before it has a hub", func() {
		configMaps := managed.Kube.CoreV1().ConfigMaps(harness.AgentNamespace)
		Expect(agentstate.Save(ctx, configMaps, names.WorkState, "dead-pod", &agentstate.Work{PendingEvictions: 2})).To(Succeed())
		engine, err := work.NewEngine(s.options, work.Config{
			Managed: restConfig(agentKubeconfig), Management: restConfig(agentKubeconfig), Namespace: harness.AgentNamespace, Holder: "next-pod",
		})
		Expect(err).NotTo(HaveOccurred())
		defer task.Start(ctx, engine.Run)()
		Eventually(agentState).Should(And(HaveField("Writer", "next-pod"), HaveField("PendingEvictions", 2)))
	})

	It("reads no object again when it is given the same hub anew", suite.KubeOnly, func() {
		s.start().deliver("app", "", s.deployment("", ""))
		s.settle()
		s.mark()
		s.connect()
		s.deliver("next", "", s.configMap("a", ""))
		Expect(s.sent(toManaged("/deployments"))()).To(BeEmpty())
	})

	It("moves to another hub without a restart, and keeps the objects", func() {
		s.options.EvictionGracePeriod = 0
		cm := s.configMap("a", "")
		s.start().deliver("app", "", cm)
		before, old := uid(cm)(), s.recordObject("app")
		s.server += "/"
		s.connect()
		Eventually(uid(old)).Should(BeNil())
		Eventually(owners(cm)).Should(ConsistOf(s.recordName("app")))
		Expect(uid(cm)()).To(Equal(before))
	})

	DescribeTable("fails only the work that panics, until it stops", func(method, path string) {
		var cured atomic.Bool
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if r.Method == method && strings.HasSuffix(r.URL.Path, path) && !cured.Load() {
				panic("a secret")
			}
			return send()
		})
		widget := s.widget("example.test", "a", "{}")
		bad := s.start().put("bad", "", widget)
		Eventually(func() *metav1.Condition {
			return meta.FindStatusCondition(fresh(bad).Status.Conditions, workv1.WorkApplied)
		}).Should(And(
			Not(BeNil()), HaveField("Status", metav1.ConditionFalse),
			HaveField("Message", And(ContainSubstring("internal error"), Not(ContainSubstring("a secret"))))))
		s.deliver("good", "", s.configMap("a", ""))

		cured.Store(true)
		await(bad, workv1.WorkApplied, metav1.ConditionTrue)
		Expect(owners(widget)()).To(ConsistOf(s.recordName("bad")))
	},
		Entry("while it holds an object's lock", http.MethodPost, "/widgets"),
		Entry("while it saves its inventory", http.MethodPatch, "-bad/status"),
	)
})
