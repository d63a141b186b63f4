package work_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/pkg/agent/internal/work/reconcile"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/plan"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

var propertyRounds = flag.Int("property-rounds", 18, "How many random steps the update property is checked after. -ginkgo.seed picks them.")

// sequence is one object of each sample, and what has been done to them.
type sequence struct {
	*site
	random *rand.Rand
	// run starts the agent under test, and settled is its work's Applied once it has had its turn.
	run     func()
	settled OmegaMatcher
	// previews has each work previewed before it is sent, and the outcome compared.
	previews bool
	// leaks is true of an agent that may leave a deleted work's objects, which are then deleted for it.
	leaks bool

	round, works int
	work         *workv1.ManifestWork
	subjects     []*subject
}

type subject struct {
	sample
	manifest *object
	strategy workv1.UpdateStrategyType
	// theirs is true while the object should have a label that someone else set.
	theirs bool
}

func newSequence(run func(*site), settled OmegaMatcher) *sequence {
	s := newSite()
	s.workAnnotations = map[string]string{names.Recreate: "true"}
	create(s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-fresh}}`))
	for _, namespace := range []string{"NS", "NS-fresh"} {
		Eventually(uid(s.object(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: %s}}`, namespace))).ShouldNot(BeNil())
	}
	q := &sequence{site: s, random: rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 1)), run: func() { run(s) }, settled: settled}
	for _, kind := range samples {
		q.subjects = append(q.subjects, &subject{sample: kind, strategy: workv1.UpdateStrategyTypeUpdate})
	}
	return q
}

func (q *sequence) draw(kind sample, metadata string) *object {
	kind.text = "{metadata: {name: it, namespace: NS, " + metadata + "}, " + kind.text + "}"
	return q.object("%s", kind.draw(q.random))
}

// editAll gives every subject a new manifest.
func (q *sequence) editAll() {
	for _, it := range q.subjects {
		it.manifest = q.draw(it.sample, fmt.Sprintf(`labels: {round: r%d, <<|a: x|a: z|b: x>>}, <<|annotations: {<<a|b>>: x}>>`, q.round))
	}
}

func (q *sequence) send(more string) {
	var objects []*object
	var configs []string
	for _, it := range q.subjects {
		resource, group, _ := strings.Cut(it.resource, ".")
		objects = append(objects, it.manifest)
		strategy := string(it.strategy)
		if it.strategy == workv1.UpdateStrategyTypeServerSideApply {
			strategy += ", serverSideApply: {force: true}"
		}
		configs = append(configs, fmt.Sprintf(`{resourceIdentifier: {group: %q, resource: %s, namespace: NS, name: it}, updateStrategy: {type: %s}}`, group, resource, strategy))
	}
	name, spec := fmt.Sprint("w", q.works), "{"+more+" manifestConfigs: ["+strings.Join(configs, ", ")+"]}"
	if q.previews {
		defer q.foresee(q.site.work(name, spec, objects...))()
	}
	q.work = q.put(name, spec, objects...)
	Eventually(func(g Gomega) {
		applied := meta.FindStatusCondition(fresh(q.work).Status.Conditions, workv1.WorkApplied)
		g.Expect(applied).To(And(Not(BeNil()), HaveField("ObservedGeneration", q.work.Generation), HaveField("Status", q.settled)))
	}).Should(Succeed(), func() string { return strings.Join(failures(q.work), "\n") })
}

// foresee previews a work, and returns a function that compares what has come of it.
func (q *sequence) foresee(next *workv1.ManifestWork) func() {
	var before []*object
	for _, it := range q.subjects {
		before = append(before, live(it.manifest))
	}
	changes := q.preview(next)
	return func() {
		for i, it := range q.subjects {
			foreseen, after := reconcile.Change{Verb: plan.None}, live(it.manifest)
			if j := slices.IndexFunc(changes, func(c reconcile.Change) bool { return c.Ref.GroupResource().String() == it.resource }); j >= 0 {
				foreseen = changes[j]
			}
			about := fmt.Sprintf("round %d: %s under %s, foreseen: %s %s", q.round, it.resource, it.strategy, foreseen.Verb, foreseen.Note)
			switch {
			case before[i] == nil:
				Expect(foreseen.Verb).To(Equal(plan.Create), about)
			case before[i].GetUID() != after.GetUID():
				Expect(foreseen.Verb).To(Equal(plan.Recreate), about)
			case foreseen.Verb == plan.Update:
				Expect(cmp.Diff(content(foreseen.After), content(after))).To(BeEmpty(), about)
			default:
				Expect(foreseen.Verb).To(BeElementOf(plan.None, plan.Adopt, plan.Orphan), about)
				Expect(cmp.Diff(content(before[i]), content(after))).To(BeEmpty(), about)
			}
		}
	}
}

func failures(w *workv1.ManifestWork) (messages []string) {
	for _, m := range fresh(w).Status.ResourceStatus.Manifests {
		if c := meta.FindStatusCondition(m.Conditions, workv1.ManifestApplied); c != nil && c.Status != "True" {
			messages = append(messages, m.ResourceMeta.Kind+": "+c.Message)
		}
	}
	return messages
}

func (q *sequence) edit() {
	q.editAll()
	q.send("")
}

// adopt has another tool make the objects, and then a new work take them.
func (q *sequence) adopt() {
	remove(q.work)
	for _, it := range q.subjects {
		if q.leaks {
			Expect(client.IgnoreNotFound(managed.Client.Delete(ctx, it.manifest, client.PropagationPolicy(metav1.DeletePropagationBackground)))).To(Succeed())
		}
		Eventually(uid(it.manifest)).Should(BeNil())
		tool := client.FieldOwner([]string{"helm", "argocd-controller", "kustomize-controller", "kubectl-client-side-apply", "manager"}[q.random.IntN(5)])
		theirs := q.draw(it.sample, "labels: {theirs: x}")
		if q.random.IntN(2) == 0 {
			Expect(managed.Client.Create(ctx, theirs, tool)).To(Succeed())
		} else {
			Expect(managed.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(theirs), tool)).To(Succeed())
		}
		it.strategy, it.theirs = workv1.UpdateStrategyTypeUpdate, true
	}
	q.works++
	q.edit()
}

func (q *sequence) move() {
	old := q.work
	q.works++
	q.edit()
	remove(old)
}

// changeStrategies changes the manifests too, or leaves that to a later step.
func (q *sequence) changeStrategies() {
	for _, it := range q.subjects {
		next := []workv1.UpdateStrategyType{workv1.UpdateStrategyTypeUpdate}
		if it.strategy == workv1.UpdateStrategyTypeUpdate {
			next = append(next, workv1.UpdateStrategyTypeCreateOnly)
		}
		// A server-side apply can keep a dropped field once managers have written in versions that spell it differently.
		if it.strategy == workv1.UpdateStrategyTypeUpdate && strings.Count(it.text, "apiVersion: autoscaling") < 2 {
			next = append(next, workv1.UpdateStrategyTypeServerSideApply, workv1.UpdateStrategyTypeServerSideApply)
		}
		it.strategy = next[q.random.IntN(len(next))]
	}
	if q.random.IntN(2) == 0 {
		q.editAll()
	}
	q.send("")
}

func (q *sequence) writeByHand() {
	for _, it := range q.subjects {
		manager := []string{"kubectl-edit", "Mozilla"}[q.random.IntN(2)]
		edit(it.manifest, manager, `{metadata: {labels: {theirs: x}}}`)
		// Only Update undoes what its manifest does not speak of.
		if it.theirs = true; it.strategy == workv1.UpdateStrategyTypeUpdate {
			edit(it.manifest, manager, it.edit)
		}
	}
	q.edit()
}

func (q *sequence) restart() {
	q.run()
	q.edit()
}

// each takes the random steps, and after each tells judge how every object differs from a fresh one.
func (q *sequence) each(judge func(step string, it *subject, difference string)) {
	steps := map[string]func(){
		"edit": q.edit, "adopt": q.adopt, "move": q.move, "change strategies": q.changeStrategies, "write by hand": q.writeByHand, "restart": q.restart,
	}
	q.run()
	q.edit()
	var deck []string
	for q.round = 1; q.round <= *propertyRounds; q.round++ {
		if len(deck) == 0 {
			deck = append(slices.Sorted(maps.Keys(steps)), "change strategies", "edit")
			q.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		step := fmt.Sprintf("round %d, %s", q.round, deck[0])
		By(step)
		steps[deck[0]]()
		deck = deck[1:]
		for _, it := range q.subjects {
			if it.strategy != workv1.UpdateStrategyTypeCreateOnly {
				judge(step, it, q.difference(it))
			}
		}
	}
}

func (q *sequence) difference(it *subject) string {
	created := it.manifest.DeepCopy()
	created.SetNamespace(q.name + "-fresh")
	Expect(managed.Client.Create(ctx, created, client.DryRunAll)).To(Succeed())
	if it.theirs {
		labels := created.GetLabels()
		labels["theirs"] = "x"
		created.SetLabels(labels)
	}
	return cmp.Diff(content(created), content(live(it.manifest)))
}

// allocated matches what the server makes up for each object.
var allocated = regexp.MustCompile(`10\.\d+\.\d+\.\d+|kube-api-access-\w+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[nN]odePort": \d+`)

// content leaves out what the rule for Update exempts.
func content(o *object) []string {
	if o == nil {
		return nil
	}
	annotations := o.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return slices.Contains([]string{
			names.SpecHashAnnotation, "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation",
			"autoscaling.alpha.kubernetes.io/conditions", "autoscaling.alpha.kubernetes.io/current-metrics",
		}, key)
	})
	if len(annotations) == 0 {
		annotations = nil
	}
	o.Object["metadata"], o.Object["status"] = map[string]any{"labels": o.GetLabels(), "annotations": annotations}, nil
	text, err := json.MarshalIndent(o.Object, "", " ")
	Expect(err).NotTo(HaveOccurred())
	return strings.Split(allocated.ReplaceAllString(string(text), "X"), "\n")
}

var _ = Describe("After random edits, adoptions, moves, changes of strategy, writes by hand and restarts", func() {
	It("an object that is Applied is what creating its manifest would give, and what a preview has shown", func() {
		q := newSequence(func(s *site) { s.start() }, BeEquivalentTo("True"))
		q.previews = true
		q.each(func(step string, it *subject, difference string) {
			Expect(difference).To(BeEmpty(), "%s: %s under %s (-fresh +live)", step, it.resource, it.strategy)
		})
	})

	// Where the spec above passes, the reference is never right where we are not.
	It("the same check finds the reference implementation right in some cases, and wrong in others", suite.KubeOnly, func() {
		if harness.ReferenceBinDir() == "" {
			Skip("OCM_BIN_DIR is not set")
		}
		right := map[bool]int{}
		q := newSequence((*site).startReference, Not(BeEmpty()))
		q.leaks = true
		q.each(func(_ string, _ *subject, difference string) { right[difference == ""]++ })
		AddReportEntry("The reference", fmt.Sprintf("right %d times, wrong %d times", right[true], right[false]))
		Expect(right).To(HaveLen(2))
	})
})
