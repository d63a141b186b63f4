package work_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/pkg/agent/internal/work"
	"example.com/klusterlet/pkg/agent/internal/work/reconcile"
	"example.com/klusterlet/pkg/internal/gates"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/plan"
	"example.com/klusterlet/test/harness"
)

// preview returns what would come of edited works, or without any of the hub's.
func (s *site) preview(edited ...*workv1.ManifestWork) []reconcile.Change {
	GinkgoHelper()
	var list workv1.ManifestWorkList
	Expect(hub.Client.List(ctx, &list, client.InNamespace(s.name))).To(Succeed())
	var onHub []*workv1.ManifestWork
	for i := range list.Items {
		onHub = append(onHub, &list.Items[i])
	}
	config, injector := restConfig(s.managedKubeconfig), &harness.Injector{}
	config.QPS = -1
	config.Wrap(injector.Wrap)
	p := work.Preview{Options: s.options, Agent: plan.NewAgent(s.agentID, s.server, s.name), Managed: config, CopyNamespace: harness.AgentNamespace}
	p.CheckExpectedOwner = s.gates.Enabled(gates.ManifestWorkExpectedOwner)
	changes, err := p.Changes(ctx, onHub, edited)
	Expect(err).NotTo(HaveOccurred())
	// A delete says so in its body.
	Expect(injector.Calls(func(r harness.Call) bool { return r.IsWrite() && r.Method != "DELETE" && !r.URL.Query().Has("dryRun") })).To(BeEmpty())
	return changes
}

func summarize(changes []reconcile.Change) (lines []string) {
	for _, c := range changes {
		lines = append(lines, fmt.Sprint(c.Verb, " ", c.Kind, " ", c.Ref.Name))
	}
	return lines
}

var _ = Describe("A preview", func() {
	var s *site
	BeforeEach(func() { s = newSite() })

	It("tells what is deleted from what is orphaned, handed over or still needed, and does none of it", func() {
		namespace := s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-own}}`)
		inside := s.object(`{apiVersion: v1, kind: ConfigMap, metadata: {name: inside, namespace: NS-own}}`)
		dropped, orphaned, moved := s.configMap("dropped", "1"), s.configMap("orphaned", "1"), s.configMap("moved", "1")
		s.start().deliver("app", "", namespace, inside, dropped, orphaned, moved)
		s.settle()
		Expect(s.preview()).To(BeEmpty())

		const orphan = `{deleteOption: {propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{resource: configmaps, namespace: NS, name: orphaned}]}}}`
		changes := s.preview(s.work("app", orphan, inside), s.work("other", "", moved))
		Expect(summarize(changes)).To(Equal([]string{
			"Delete ConfigMap dropped", "HandOver ConfigMap moved", "Orphan ConfigMap orphaned", "Delete Namespace " + namespace.GetName(), "Adopt ConfigMap moved"}))
		Expect(changes[3].Note).To(ContainSubstring("only once nothing needs it"))
		Expect(owners(orphaned)()).To(HaveLen(1))
		Expect(live(dropped)).NotTo(BeNil())
	})

	It("shows an edit that is to be undone, and an eviction", func() {
		cm := s.configMap("a", "1")
		s.start().deliver("app", "", cm)
		lost := s.deliver("lost", "", s.configMap("b", "1"))
		s.settle()
		s.stop()
		edit(cm, "kubectl-edit", `{data: {value: theirs}}`)
		lose(lost)
		Expect(summarize(s.preview())).To(Equal([]string{"Update ConfigMap a", "Delete ConfigMap b"}))
	})

	It("goes by a work's completion, and by the annotations that it has on the hub", func() {
		spec, job := config("jobs.batch", "conditionRules: [{condition: Complete, type: WellKnownConditions}]"), s.job("one.test/a")
		w := s.start().deliver("app", spec, job)
		finish(job)
		await(w, workv1.WorkComplete, metav1.ConditionTrue)
		s.settle()
		edited := s.work("app", spec, s.job("two.test/a"))
		Expect(s.preview(edited)).To(HaveExactElements(HaveField("Note", ContainSubstring("the work is complete"))))
		Expect(hub.Client.Patch(ctx, w, mergePatch(`{metadata: {annotations: {`+names.Recreate+`: "true"}}}`))).To(Succeed())
		Expect(summarize(s.preview(edited))).To(Equal([]string{"Recreate Job once"}))
	})

	It("excuses a missing namespace only if some work creates that", func() {
		inside := s.object(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: NS-new}}`)
		app := s.work("app", "", s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS-new}}`), inside)
		Expect(summarize(s.preview(app))).To(ContainElement("Fail ConfigMap a"))
		Expect(summarize(s.preview(app, s.work("base", "", s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-new}}`))))).To(ContainElement("Create ConfigMap a"))
	})

	It("does not refuse what the work's own definition would serve, but does an immutable change and a conflict", func() {
		job, cm := s.job("one.test/a"), s.configMap("a", "1")
		w := s.start().deliver("app", "", job, cm)
		await(w, workv1.WorkAvailable, metav1.ConditionTrue)
		s.settle()
		edit(cm, "kubectl-edit", `{data: {extra: theirs}}`)
		contested := s.object(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: NS}, data: {extra: ours}}`)
		changes := s.preview(s.work("app", serverSide("configmaps", ""), definition("preview.test"), s.widget("preview.test", "a", "{}"), s.job("two.test/a"), contested))
		Expect(summarize(changes)).To(Equal([]string{"Create CustomResourceDefinition widgets.preview.test", "Fail ConfigMap a", "Fail Job once", "Create Widget a"}))
		Expect(changes[1].Note).To(ContainSubstring("kubectl-edit"))
		Expect(changes[2].Note).To(ContainSubstring("immutable"))
	})
})
