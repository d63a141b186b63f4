package work_test

import (
	"errors"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

func agentState() agentstate.Work {
	state, err := agentstate.Load[agentstate.Work](ctx, managed.Kube.CoreV1().ConfigMaps(harness.AgentNamespace), names.WorkState)
	if Expect(err).NotTo(HaveOccurred()); state == nil {
		return agentstate.Work{}
	}
	return *state
}

var announceNoEviction = And(HaveField("PendingEvictions", 0), HaveField("Evictions", BeEmpty()), HaveField("EvictionHeld", false))

var _ = Describe("Eviction", func() {
	const short = 300 * time.Millisecond
	var s *site
	var cm *object
	var started func() any
	BeforeEach(func() {
		s = newSite().start()
		cm, started = s.configMap("a", "1"), field(s.recordObject("app"), "status.evictionStartTime")
		w := s.deliver("app", "", cm)
		if harness.OverGRPC() {
			s.deliver("stays", "", s.configMap("stays", "")) // An empty answer is no list.
		}
		s.stop()
		lose(w)
	})

	It("is announced with its deadline, and called off when the work returns", func() {
		before := uid(cm)()
		s.start()
		Eventually(agentState).Should(And(HaveField("PendingEvictions", 1), HaveField("Evictions", ConsistOf(And(
			HaveField("Work", "app"), HaveField("Deadline.Time", BeTemporally("~", time.Now().Add(time.Hour), 2*time.Minute)))))))
		Eventually(s.events("EvictionPending")).Should(ConsistOf(ContainSubstring(names.HoldEviction)))
		Expect(started()).NotTo(BeNil())
		Expect(metrics()).To(HaveKeyWithValue("evictions", 1.0))

		s.deliver("app", "", cm)
		Eventually(started).Should(BeNil())
		Eventually(agentState).Should(announceNoEviction)
		Expect(uid(cm)()).To(Equal(before))
	})

	It("waits while the hub holds it", func() {
		hold := func(value string) {
			cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: s.name}}
			Expect(hub.Client.Patch(ctx, cluster, mergePatch(`{metadata: {annotations: {`+names.HoldEviction+`: `+value+`}}}`))).To(Succeed())
		}
		hold(`"true"`)
		s.options.EvictionGracePeriod = short
		s.start()
		Eventually(agentState).Should(HaveField("EvictionHeld", true))
		Consistently(uid(cm)).ShouldNot(BeNil())
		hold("null")
		Eventually(uid(s.recordObject("app"))).Should(BeNil())
		Expect(live(cm)).To(BeNil())
	})

	It("counts neither the time that the agent was down nor the time that the hub was", suite.KubeOnly, func() {
		Expect(managed.Client.Status().Patch(ctx, s.recordObject("app"), mergePatch(`{status: {evictionStartTime: "2020-01-01T00:00:00Z"}}`))).To(Succeed())
		s.options.EvictionGracePeriod = short
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if toHub(r) && !r.IsWatch() && !r.URL.Query().Has("limit") {
				return nil, errors.New("the hub is down")
			}
			return send()
		})
		s.start()
		Eventually(agentState).Should(HaveField("PendingEvictions", 1))
		Consistently(uid(cm)).ShouldNot(BeNil())
		s.stop()
		s.injector.Intercept(nil)

		s.options.EvictionGracePeriod = 10 * time.Second
		s.start()
		counted := func() string { return live(s.recordObject("app")).GetAnnotations()[names.Prefix+"eviction-counted"] }
		Eventually(counted).Should(MatchRegexp(`^\ds since 2020-01-01T00:00:00Z$`))
		s.stop()

		// What was counted is kept, and is more than this period.
		s.options.EvictionGracePeriod = time.Second
		s.start()
		Eventually(uid(cm)).Should(BeNil())
	})

	It("can be turned off", func() {
		s.start()
		Eventually(started).ShouldNot(BeNil())
		s.options.EvictionGracePeriod = 876000 * time.Hour
		s.start()
		Eventually(started).Should(BeNil())
	})

	It("leaves alone what another klusterlet applied for the same hub", func() {
		other := newSite()
		other.server, other.options.EvictionGracePeriod = s.server, 0
		other.start().deliver("theirs", "", other.configMap("b", ""))
		other.settle()
		Expect(started()).To(BeNil())
		Expect(field(s.recordObject("app"), "spec.agentID")()).To(Equal(s.agentID))
	})

	DescribeTable("after a change of hub, spares what the work has orphaned since", func(drop bool) {
		old := s.recordObject("app")
		s.server += "/"
		w := s.start().deliver("app", "", cm)
		if drop {
			s.deliver("app", orphanAll, s.configMap("b", ""))
		} else {
			s.deliver("app", orphanAll, cm)
		}
		remove(w)
		s.options.EvictionGracePeriod = 0
		s.start()
		Eventually(uid(old)).Should(BeNil())
		Expect(live(cm)).NotTo(BeNil())
		Expect(owners(cm)()).To(BeEmpty())
	}, Entry("with its manifest", false), Entry("as it dropped the manifest", true))

	It("is not begun for a work of the same name on another hub, which takes over at once", func() {
		kept, dropped := s.configMap("kept", ""), s.configMap("dropped", "")
		s.start().deliver("app", "", kept, dropped)
		s.stop()
		before, old, pending := uid(kept)(), s.recordObject("app"), s.events("EvictionPending")()
		w := s.put("app", "", kept)
		s.server += "/"
		s.start()
		Eventually(uid(old)).Should(BeNil())
		Expect(owners(kept)()).To(ConsistOf(s.recordName("app")))
		Eventually(uid(dropped)).Should(BeNil())
		Expect(uid(kept)()).To(Equal(before))
		Expect(s.events("EvictionPending")()).To(Equal(pending))
		Expect(agentState()).To(announceNoEviction)
		remove(w)
		Expect(live(kept)).To(BeNil())
	})

	It("is announced only while it would delete something", func() {
		w := s.put("renamed", "", cm)
		s.start()
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		Eventually(started).ShouldNot(BeNil())
		Eventually(agentState).Should(announceNoEviction)
		Consistently(agentState, 2*time.Second).Should(announceNoEviction)
		Expect(s.events("EvictionPending")()).To(BeEmpty())

		remove(w)
		Eventually(agentState).Should(HaveField("PendingEvictions", 1))
		Eventually(s.events("EvictionPending")).Should(ConsistOf(ContainSubstring("1 of its objects will be deleted")))
	})

	It("leaves the owner reference of another klusterlet's work of the same name", func() {
		newSite().start().deliver("app", orphanAll, cm)
		Expect(owners(cm)()).To(ConsistOf(s.recordName("app")))
	})

	It("after a change of hub URL, spares the objects of complete and failing works", func() {
		job, failing := s.job("a.test/a"), s.configMap("failing", "")
		complete := s.start().deliver("complete", untilComplete, job)
		finish(job)
		await(complete, workv1.WorkComplete, metav1.ConditionTrue)
		s.deliver("failing", "", failing)
		failing.Object["data"] = map[string]any{"not a key": ""}
		s.put("failing", "", failing)
		jobUID := uid(job)()

		s.server += "/"
		s.options.EvictionGracePeriod = 0
		s.start()
		Eventually(uid(cm)).Should(BeNil())
		Eventually(owners(job)).Should(ConsistOf(s.recordName("complete")))
		Eventually(owners(failing)).Should(ConsistOf(s.recordName("failing")))
		Expect(uid(job)()).To(Equal(jobUID))
	})
})
