package work_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

// startReference runs the reference implementation's work agent in place of ours.
func (s *site) startReference() {
	GinkgoHelper()
	s.stop()
	dir := GinkgoT().TempDir()
	hubFile, agentFile := filepath.Join(dir, "hub"), filepath.Join(dir, "agent")
	Expect(os.WriteFile(hubFile, s.hubKubeconfig, 0o600)).To(Succeed())
	Expect(os.WriteFile(agentFile, agentKubeconfig, 0o600)).To(Succeed())
	port, err := harness.ReservePort()
	Expect(err).NotTo(HaveOccurred())
	cmd := exec.Command(filepath.Join(harness.ReferenceBinDir(), "work"), "agent", "--spoke-cluster-name="+s.name, "--agent-id="+s.agentID,
		"--workload-source-config="+hubFile, "--kubeconfig="+agentFile, "--namespace="+harness.AgentNamespace,
		"--disable-leader-election", fmt.Sprint("--listen=127.0.0.1:", port), "--status-sync-interval=1s")
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	process, err := harness.StartProcess(cmd, filepath.Join(dir, "log"))
	Expect(err).NotTo(HaveOccurred())
	s.stop = process.Kill
	DeferCleanup(process.Kill)
}

// The Job is CreateOnly, because the reference cannot apply a Job a second time.
const ordinarySpec = `{
	deleteOption: {propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{resource: configmaps, namespace: NS, name: orphan}]}},
	manifestConfigs: [
		{resourceIdentifier: {resource: configmaps, namespace: NS, name: once}, updateStrategy: {type: CreateOnly}},
		{resourceIdentifier: {resource: configmaps, namespace: NS, name: "absent*"}, updateStrategy: {type: ReadOnly}},
		{resourceIdentifier: {resource: configmaps, namespace: NS, name: applied}, updateStrategy: {type: ServerSideApply},
		 feedbackRules: [{type: JSONPaths, jsonPaths: [{name: value, path: .data.value}, {name: none, path: .data.none}]}]},
		{resourceIdentifier: {group: example.test, resource: widgets, namespace: NS, name: ignoring}, updateStrategy: {type: ServerSideApply, serverSideApply: {
		 fieldManager: work-agent-blue, ignoreFields: [
			{condition: OnSpokePresent, jsonPaths: [.spec.a], jsonPointers: [/spec/list/0], jqPathExpressions: ['.spec.list[] | select(.n > 2)']},
			{condition: OnSpokeChange, jsonPaths: [.spec.b]}]}}},
		{resourceIdentifier: {group: example.test, resource: widgets, namespace: "*", name: "*"},
		 conditionRules: [{type: CEL, condition: Sized, celExpressions: ["object.spec.b > 1"], messageExpression: "'b is ' + string(object.spec.b)"}]},
		{resourceIdentifier: {group: apps, resource: deployments, namespace: NS, name: web}, feedbackRules: [{type: WellKnownStatus}]},
		{resourceIdentifier: {group: batch, resource: jobs, namespace: NS, name: once}, updateStrategy: {type: CreateOnly},
		 conditionRules: [{type: WellKnownConditions, condition: Complete}]}]}`

// ordinary returns the objects of a work that uses every strategy. A later edition changes most,
// but not in the ways that the reference ignores.
func (s *site) ordinary(edition int) []*object {
	value := fmt.Sprint(edition)
	return []*object{
		s.configMap("plain", value), s.configMap("orphan", value), s.configMap("once", value), s.configMap("applied", value),
		s.configMap("absent", value), s.configMap("edition-"+value, value),
		s.widget("example.test", "plain", "{b: "+value+"}"),
		s.widget("example.test", "ignoring", `{a: 1, b: 2, f: 1.5, big: 10000000, list: [{"n": 1}, {"n": 2}, {"n": 3}]}`),
		s.deployment("replicas: 0,", "args: ['"+value+"'], resources: {limits: {cpu: 1000m}},"), s.job("a.test/a"),
		s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS, labels: {l: x%d}}, stringData: {k: %q}}`, edition, value),
		s.object(`{apiVersion: v1, kind: Service, metadata: {name: web, namespace: NS}, spec: {selector: {a: b}, ports: [{port: %d}]}}`, edition),
		s.object(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: NS}, imagePullSecrets: [{name: pull}]}`),
		s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web, namespace: NS},
			roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: u%d}]}`, edition),
		s.object(`{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: NS}, spec: {attachRequired: false}}`),
	}
}

var (
	// particular matches what differs between any two sites.
	particular = regexp.MustCompile(`site\d+|[0-9a-f]{64}-|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:]+Z|10\.\d+\.\d+\.\d+`)
	// configHash covers the namespace, so only a takeover can compare it.
	configHash = regexp.MustCompile(`(config-spec-hash": ")[0-9a-f]{32}`)
)

// outcome describes a site's objects, work status and record.
func (s *site) outcome(w *workv1.ManifestWork, objects []*object) []string {
	status := fresh(w).Status
	byType := func(a, b metav1.Condition) int { return strings.Compare(a.Type, b.Type) }
	slices.SortFunc(status.Conditions, byType)
	for _, m := range status.ResourceStatus.Manifests {
		slices.SortFunc(m.Conditions, byType)
	}
	parts := []any{status, field(s.recordObject(w.Name), "status")()}
	// The second edition prunes the last of these.
	for _, o := range append(slices.Clone(objects), s.configMap("edition-1", "")) {
		if current := live(o); current != nil {
			var managers []string
			for _, entry := range current.GetManagedFields() {
				if entry.Operation == metav1.ManagedFieldsOperationApply {
					managers = append(managers, entry.Manager)
				}
			}
			for _, name := range []string{"managedFields", "resourceVersion"} {
				unstructured.RemoveNestedField(current.Object, "metadata", name)
			}
			// The deployment controller's writes count too, and come when they come.
			if current.GetKind() == "Deployment" {
				current.SetGeneration(0)
				current.SetAnnotations(nil)
			}
			delete(current.Object, "status")
			parts = append(parts, current, managers)
		}
	}
	text, err := json.MarshalIndent(parts, "", " ")
	Expect(err).NotTo(HaveOccurred())
	return strings.Split(configHash.ReplaceAllString(particular.ReplaceAllString(string(text), "X"), "$1"), "\n")
}

func incarnations(objects []*object) (all []string) {
	for _, o := range objects {
		if current := live(o); current != nil {
			all = append(all, fmt.Sprintln(current.GetKind(), current.GetName(), current.GetUID(), current.GetGeneration(),
				current.GetAnnotations()[workv1.ManifestConfigSpecHashAnnotationKey]))
		}
	}
	return all
}

var _ = Describe("Beside the reference implementation", suite.KubeOnly, func() {
	It("gives the same objects and conditions, and either takes over from the other without a change", func() {
		if harness.ReferenceBinDir() == "" {
			Skip("OCM_BIN_DIR is not set")
		}
		ours, theirs := newSite(), newSite()
		for _, s := range []*site{ours, theirs} {
			s.server, s.options.DriftRepair = hub.Server, names.DriftRepairImmediate
		}
		ours.start()
		theirs.startReference()
		var objects [2][]*object
		for edition := 1; edition <= 2; edition++ {
			objects = [2][]*object{ours.ordinary(edition), theirs.ordinary(edition)}
			a, b := ours.deliver(ours.name, ordinarySpec, objects[0]...), theirs.deliver(theirs.name, ordinarySpec, objects[1]...)
			Eventually(func() string {
				return cmp.Diff(theirs.outcome(b, objects[1]), ours.outcome(a, objects[0]))
			}).Should(BeEmpty())
		}

		By("taking over")
		before := incarnations(objects[1])
		theirs.start()
		Eventually(theirs.sent(toManaged("/widgets/ignoring"))).ShouldNot(BeEmpty())
		theirs.settle()
		Expect(theirs.sent(objectWrite)()).To(BeEmpty())
		Expect(incarnations(objects[1])).To(Equal(before))
		remove(theirs.deliver(theirs.name, ordinarySpec, theirs.ordinary(3)...))
		Expect(incarnations(objects[1])).To(ConsistOf(ContainSubstring("orphan")))

		By("rolling back")
		before = incarnations(objects[0])
		ours.startReference()
		w := ours.deliver(ours.name, ordinarySpec, append(objects[0], ours.configMap("proof", ""))...)
		Expect(incarnations(objects[0])).To(Equal(before))
		remove(w)
		Expect(incarnations(objects[0])).To(ConsistOf(ContainSubstring("orphan")))
	})
})
