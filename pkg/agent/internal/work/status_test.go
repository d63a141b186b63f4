package work_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

var (
	countFeedback = config("widgets.example.test", "feedbackRules: [{type: JSONPaths, jsonPaths: [{name: count, path: .status.count}]}]")
	untilComplete = config("jobs.batch", "conditionRules: [{type: WellKnownConditions, condition: Complete}], feedbackRules: [{type: WellKnownStatus}]")
)

func hubWrite(r harness.Call) bool { return toHub(r) && r.IsWrite() }

var _ = Describe("Status", func() {
	var s *site
	BeforeEach(func() { s = newSite() })

	It("reports changes from the watch alone, and merges a burst", func() {
		widget := s.widget("example.test", "a", "{}")
		w := s.start().deliver("app", countFeedback, widget)
		s.settle()
		s.mark()
		began := time.Now()
		for i := 1; i <= 50; i++ {
			setStatus(widget, fmt.Sprintf("{count: %d}", i))
		}
		Eventually(feedback(w)).Should(Equal(map[string]any{"count": 50}))
		Expect(len(s.sent(hubWrite)())).To(BeNumerically("<=", 2+2*time.Since(began).Seconds()))
		Expect(s.sent(notWatch)()).To(HaveEach(Satisfy(hubWrite)))

		s.mark()
		setStatus(widget, "{other: 1}")
		Consistently(s.sent(notWatch)).Should(BeEmpty())
	})

	It("keeps an explicit interval between reports of changes, but reports an edit of the work at once", func() {
		s.options.StatusSyncInterval = time.Hour
		widget := s.widget("example.test", "a", "{}")
		w := s.start().deliver("app", countFeedback, widget)
		setStatus(widget, "{count: 1}")
		Consistently(feedback(w)).Should(BeEmpty())
		s.deliver("app", countFeedback, widget, s.configMap("a", ""))
		Eventually(feedback(w)).Should(HaveKeyWithValue("count", 1))

		s.options.StatusSyncInterval = time.Second
		s.start()
		for count := 2; count <= 3; count++ {
			setStatus(widget, fmt.Sprintf("{count: %d}", count))
			Eventually(feedback(w)).Should(HaveKeyWithValue("count", count))
		}
	})

	It("evaluates CEL rules, aggregates them, and drops them with their rule", func() {
		a, b := s.widget("example.test", "a", "{}"), s.widget("example.test", "b", "{}")
		spec := config("widgets.example.test", `conditionRules: [
			{type: CEL, condition: Ready, celExpressions: ["has(object.status)", "object.status.count > 0"], messageExpression: "'ready is ' + string(result)"},
			{type: CEL, condition: Progressing, celExpressions: ["!has(object.status)"]},
			{type: CEL, condition: Broken, celExpressions: ["object.("]},
			{type: CEL, condition: "not a type", celExpressions: []}]`)
		w := s.start().deliver("app", spec, a, b)
		Expect(condition(w, 0, "Broken")()).To(MatchRegexp("^False ConditionRuleExpressionError.*Syntax error"))
		Expect(condition(w, 0, "ConditionRuleInvalid")()).To(ContainSubstring(`"not a type"`))
		setStatus(a, "{count: 1}")
		Eventually(condition(w, 0, "Ready")).Should(Equal("True ConditionRuleEvaluated: ready is true"))
		Expect(condition(w, ofWork, "Ready")()).To(HavePrefix("False ConditionRulesAggregated"))
		Expect(condition(w, ofWork, "Progressing")()).To(HavePrefix("True"))
		setStatus(b, "{count: 1}")
		await(w, "Ready", metav1.ConditionTrue)
		await(w, "Progressing", metav1.ConditionFalse)

		s.deliver("app", spec, b, a, s.configMap("c", ""))
		await(w, "Ready", metav1.ConditionTrue)
		s.deliver("app", "", a, b)
		Expect(fresh(w).Status.Conditions).To(ConsistOf(HaveField("Type", "Applied"), HaveField("Type", "Available")))
		Expect(condition(w, 0, "Ready")()).To(BeEmpty())
	})

	It("never sends a status that the hub refuses", func() {
		Expect(s.gates.Set("RawFeedbackJsonString=true")).To(Succeed())
		s.options.MaxJSONRawLength = 1 << 20
		small, big := s.widget("example.test", "small", "{}"), s.widget("example.test", "big", "{}")
		w := s.start().deliver("app", config("widgets.example.test", `feedbackRules: [
			{type: JSONPaths, jsonPaths: [{name: a, path: .status.text}, {name: b, path: .status.text}, {name: c, path: .status.text}, {name: map, path: .status.map}]},
			{type: JSONPaths, jsonPaths: [{name: a, path: .kind}, {name: long, path: .status.long}]}],
			conditionRules: [{type: CEL, condition: Wordy, celExpressions: [], messageExpression: object.status.text}]`), small, big)
		setStatus(small, fmt.Sprintf("{text: x, map: {k: 1}, long: [%s]}", strings.Repeat("x", 2000)))
		setStatus(big, fmt.Sprintf("{text: %s}", strings.Repeat("x", 600_000)))
		Eventually(condition(w, 1, "StatusFeedbackSynced")).Should(MatchRegexp("^False .*too large"))
		Expect(feedback(w)()).To(Equal(map[string]any{"a": "x", "b": "x", "c": "x", "map": `raw {"k":1}`}))
		Expect(condition(w, 0, "StatusFeedbackSynced")()).To(MatchRegexp("^False .*used twice.*maximum of 1024"))
	})

	It("reports Available for the current generation, also beside a manifest that fails", func() {
		s.start().deliver("app", "", s.configMap("a", ""))
		invalid := s.configMap("a", "")
		invalid.Object["data"] = map[string]any{"not a key": ""}
		w := s.put("app", "", invalid)
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		Expect(fresh(w).Status.Conditions).To(HaveEach(HaveField("ObservedGeneration", w.Generation)))
	})

	It("shows in the metrics, until the agent stops", func() {
		before := metrics()
		change := func() map[string]float64 {
			now := metrics()
			for name := range now {
				now[name] -= before[name]
			}
			return now
		}
		cm, lost := s.configMap("a", ""), s.configMap("lost", "")
		lost.SetNamespace("")
		s.start().deliver("good", "", cm)
		await(s.put("bad", "", lost), workv1.WorkApplied, metav1.ConditionFalse)
		destroy(cm)
		Eventually(change).Should(Equal(map[string]float64{"applies": 2, "applied": 1, "failed": 1, "malformed": 1, "restored": 1, "evictions": 0}))
		s.stop()
		Expect(metrics()).To(And(HaveKeyWithValue("applied", 0.0), HaveKeyWithValue("failed", 0.0)))
	})

	It("writes the status again if it is wiped", suite.KubeOnly, func() {
		w := s.start().deliver("app", "", s.configMap("a", ""))
		Expect(hub.Client.Status().Patch(ctx, w, mergePatch(`{status: {conditions: null, resourceStatus: null}}`))).To(Succeed())
		await(w, workv1.WorkAvailable, metav1.ConditionTrue)
	})

	Describe("of a Job", func() {
		It("freezes a complete work, until the rule goes", func() {
			job, cm := s.job("a.test/a"), s.configMap("a", "1")
			w := s.start().deliver("app", untilComplete, job, cm)
			Expect(condition(w, ofWork, "Complete")()).To(Equal("False ConditionRulesAggregated: Job is not finished"))
			finish(job)
			destroy(job)
			await(w, workv1.WorkComplete, metav1.ConditionTrue)
			Expect(feedback(w)()).To(Equal(map[string]any{"JobComplete": "True", "JobSucceeded": 1}))

			added, foreign := s.configMap("added", "1"), s.configMap("foreign", "1")
			create(foreign)
			s.start().put("app", untilComplete, job, added, foreign)
			Eventually(condition(w, 1, "Applied")).Should(ContainSubstring("the work is complete"))
			await(w, workv1.WorkComplete, metav1.ConditionTrue)
			Expect(live(job)).To(BeNil())
			Expect(live(added)).To(BeNil())
			Expect(live(cm)).NotTo(BeNil())
			Expect(owners(foreign)()).To(BeEmpty())

			s.deliver("app", "", job, added)
			Expect(live(added)).NotTo(BeNil())
			Eventually(uid(cm)).Should(BeNil())
		})

		It("does not run one again that vanished unseen, until its manifest changes", func() {
			job := s.job("a.test/a")
			w := s.start().deliver("app", untilComplete, job)
			Eventually(s.recorded("app")).Should(HaveLen(1))
			s.stop()
			destroy(job)
			s.start()
			await(w, workv1.WorkComplete, metav1.ConditionUnknown)
			s.start().deliver("app", untilComplete, job, s.configMap("a", ""))
			Expect(live(job)).To(BeNil())

			s.deliver("app", untilComplete, s.job("a.test/b"))
			Expect(field(job, container+"image")()).To(Equal("a.test/b"))
			await(w, workv1.WorkComplete, metav1.ConditionFalse)
		})

		DescribeTable("remembers that a Job which is gone had finished", func(otherHub bool) {
			job, old := s.job("a.test/a"), s.recordObject("app")
			w := s.start().deliver("app", untilComplete, job)
			finish(job)
			await(w, workv1.WorkComplete, metav1.ConditionTrue)
			destroy(job)
			await(w, workv1.WorkAvailable, metav1.ConditionFalse)
			s.settle()
			comeBack := func() {
				s.stop()
				lose(w)
				w = s.put("app", untilComplete, job)
				s.start()
				await(w, workv1.WorkApplied, metav1.ConditionTrue)
				Expect(live(job)).To(BeNil())
				Expect(condition(w, ofWork, "Complete")()).To(HavePrefix("True"))
			}
			if otherHub {
				s.server += "/"
				comeBack()
				Eventually(uid(old)).Should(BeNil())
			}
			comeBack()

			s.deliver("app", untilComplete, s.job("a.test/b"))
			await(w, workv1.WorkComplete, metav1.ConditionFalse)
		}, Entry("when the hub has lost the status", false), Entry("on another hub", true))

		It("does not call a work complete while a sibling is not applied", func() {
			job, early := s.job("a.test/a"), s.configMap("early", "")
			early.SetNamespace(s.name + "-later")
			w := s.start().put("app", untilComplete, job, early)
			await(w, workv1.WorkApplied, metav1.ConditionFalse)
			finish(job)
			Eventually(condition(w, 0, "Complete")).Should(HavePrefix("True"))
			Expect(condition(w, ofWork, "Complete")()).To(MatchRegexp("^False .*1 of 2 manifests are not applied"))
			create(s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-later}}`))
			await(w, workv1.WorkComplete, metav1.ConditionTrue)
		})

		It("without a rule, brings a finished one back only after the delay", func() {
			s.options.RepairDelay = 2 * time.Second
			job := s.job("a.test/a")
			job.Object["spec"].(map[string]any)["ttlSecondsAfterFinished"] = int64(0)
			s.start().deliver("app", "", job)
			first, deleted := uid(job)(), time.Now()
			finish(job)
			Eventually(uid(job)).ShouldNot(Or(BeNil(), Equal(first)))
			Expect(time.Since(deleted)).To(BeNumerically(">=", s.options.RepairDelay))
		})
	})
})
