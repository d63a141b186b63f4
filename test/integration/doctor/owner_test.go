package doctor_test

import (
	"context"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
)

const versionClaim = "version.klusterlet.open-cluster-management.io"

// owner follows docs/fleet.md, with nothing but the hub.
type owner struct {
	*site
	reader *harness.Reader
}

func newOwner(s *site) owner {
	GinkgoHelper()
	reader, err := harness.NewReader(GinkgoT().TempDir(), "helm")
	Expect(err).NotTo(HaveOccurred())
	reader.Env = append(reader.Env, "CLUSTER="+clusterName)
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	Expect(os.Symlink(self, filepath.Join(reader.Dir, pluginName))).To(Succeed())
	return owner{s, reader}
}

func (o owner) follow(ctx context.Context, heading string, variables ...string) string {
	GinkgoHelper()
	o.reader.Env = append(o.reader.Env, variables...)
	out, err := o.reader.Follow(ctx, o.Hub.Cluster, "fleet.md", heading)
	Expect(err).NotTo(HaveOccurred())
	return out
}

func (o owner) await(ctx context.Context, work, conditionType string, status metav1.ConditionStatus) {
	GinkgoHelper()
	Eventually(ctx, o.Hub.Holds(harness.NewWork(clusterName, work), conditionType, status)).Should(Succeed())
}

func (o owner) told(ctx context.Context) (metav1.Condition, error) {
	return o.Hub.Condition(ctx, managedCluster(), "KlusterletDegraded")
}

func (o owner) claims(ctx context.Context) ([]clusterv1.ManagedClusterClaim, error) {
	cluster := managedCluster()
	err := o.Hub.Client.Get(ctx, harness.Key("", clusterName), cluster)
	return cluster.Status.ClusterClaims, err
}

func (o owner) runs(ctx context.Context, namespace, app, image string) {
	GinkgoHelper()
	Eventually(ctx, func() []*harness.LocalPod { return o.Node.Pods(namespace, app) }).
		Should(HaveExactElements(HaveField("Spec.Containers", HaveExactElements(HaveField("Image", image)))))
}

// upgrade stands in for the hub's controller of ManifestWorkReplicaSets.
func (o owner) upgrade(ctx context.Context, image string) {
	GinkgoHelper()
	o.follow(ctx, "Upgrade, a few clusters first", "IMAGE="+image)
	set := &unstructured.Unstructured{}
	set.SetGroupVersionKind(schema.GroupVersionKind{Group: workv1.GroupName, Version: "v1alpha1", Kind: "ManifestWorkReplicaSet"})
	Expect(o.Hub.Client.Get(ctx, harness.Key("default", "klusterlet-version"), set)).To(Succeed())
	template, _, _ := unstructured.NestedMap(set.Object, "spec", "manifestWorkTemplate")
	work := &unstructured.Unstructured{Object: map[string]any{"apiVersion": workv1.GroupVersion.String(), "kind": "ManifestWork", "spec": template}}
	work.SetNamespace(clusterName)
	work.SetName(set.GetName())
	Expect(o.Hub.Apply(ctx, work)).To(Succeed())
}

var _ = Describe("An owner who can reach only the hub", Ordered, func() {
	var (
		o         owner
		bootstrap *harness.Bootstrap
	)
	BeforeAll(func(ctx SpecContext) {
		o = newOwner(startSite(ctx))
		for folder, plural := range map[string]string{"cluster/v1beta1": "placements", "work/v1alpha1": "manifestworkreplicasets"} {
			crd, err := harness.APIModuleCRD(folder, plural)
			Expect(err).NotTo(HaveOccurred())
			Expect(o.Hub.Apply(ctx, crd)).To(Succeed())
		}
		bootstrap = o.newBootstrap(ctx, harness.AutoApprove)
		Expect(o.Managed.InstallChart(ctx, clusterName, bootstrap.Kubeconfig, "--set", "agent.rollback.timeout=15s")).To(Succeed())
		Eventually(ctx, o.told).Should(HaveField("Reason", "AsExpected"))
	})
	JustAfterEach(func() { o.showLogsOnFailure() })

	It("sees the cluster and its version", func(ctx SpecContext) {
		Expect(o.follow(ctx, "See every site")).To(And(MatchRegexp(`edge1 +ok +\d\S+ +True +\d+s +0 +0 +0 +0 +-\n`), ContainSubstring("ok    heartbeat is fresh")))
		Eventually(ctx, o.reader.Run).WithArguments(o.Managed, "kubectl get klusterlet").
			Should(MatchRegexp(`NAME +CLUSTER +MODE +APPLIED +AVAILABLE +HUB +AGE\nklusterlet +edge1 +Singleton +True +True +Joined `))
	})

	It("is not told by the chart to bootstrap a cluster that has joined", func(ctx SpecContext) {
		notes := func(klusterlet string) (string, error) {
			return o.Managed.Helm(ctx, "install", "again", harness.ChartDir(), "--dry-run=server", "--take-ownership", "--set", "klusterlet.name="+klusterlet)
		}
		Expect(notes("another")).To(ContainSubstring("waits for a bootstrap kubeconfig"))
		Expect(notes("klusterlet")).NotTo(Or(ContainSubstring("waits for a bootstrap kubeconfig"), ContainSubstring("certificate approve")))
	})

	diffSpecs(func() *site { return o.site })
	fleetSpecs(func() *site { return o.site })

	It("changes the Klusterlet, and then sees an edit that is left as it is", func(ctx SpecContext) {
		o.follow(ctx, "Let the agent edit its Klusterlet")
		o.follow(ctx, "Change the Klusterlet")
		o.await(ctx, "klusterlet-settings", workv1.WorkApplied, metav1.ConditionTrue)
		o.follow(ctx, "See whether workloads are healthy")
		o.await(ctx, "web", "Degraded", metav1.ConditionTrue)
		patch(ctx, o.Managed, deployment("default", "web"), `{"spec":{"template":{"spec":{"containers":[{"name":"web","image":"example.com/other"}]}}}}`)
		Eventually(ctx, func() string { return o.fleet(ctx, clusterName).out }).Should(And(
			ContainSubstring("web: Degraded: It lacks pods"),
			MatchRegexp(`web: Deployment default/web: .* changed \.spec\.template\.spec\.containers\[0\]\.image.*; not repairing`), Not(ContainSubstring("example.com/other"))))
		Expect(o.fleet(ctx).out).To(MatchRegexp(`edge1 +warn .* 3 +1 +1 +0 +works are failing\n`))
		remove(ctx, o.Hub.Cluster, harness.NewWork(clusterName, "web"))
	})

	It("hears of each problem that leaves the cluster connected", func(ctx SpecContext) {
		o.setBootstrap(ctx, kubeconfigFor(o.Hub.Cluster, "revoked"))
		Expect(o.Hub.EnableAddon(ctx, clusterName, "homeless", "absent")).To(Succeed())
		k := klusterlet()
		patch(ctx, o.Managed, k, `{"spec":{"hubApiServerHostAlias":{"hostname":"127.0.0.1","ip":"127.0.0.2"}}}`)
		left := o.leaveWork(ctx)
		Eventually(ctx, o.told).Should(And(HaveField("Reason", "EvictionPending"), HaveField("Message", MatchRegexp(
			`^EvictionPending: .*\(left\).*\nChangeHeld: .*hubApiServerHostAlias.*\nBootstrapCredentialDead: .*401.*\nAddOnsNotRegistered: Add-on homeless: .*$`))))
		Expect(o.Hub.ApplyYAML(ctx, "---\n{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: edge2}, spec: {}}")).To(Succeed())
		all := o.fleet(ctx).out
		Expect(all).To(MatchRegexp(`edge1 +warn .* workloads will be evicted\n`))
		AddReportEntry("output", all, ReportEntryVisibilityFailureOrVerbose)

		remove(ctx, o.Managed, left)
		remove(ctx, o.Hub.Cluster, addon("homeless"))
		patch(ctx, o.Managed, k, `{"spec":{"hubApiServerHostAlias":null}}`)
		Expect(os.WriteFile(filepath.Join(o.reader.Dir, "bootstrap.kubeconfig"), bootstrap.Kubeconfig, 0o600)).To(Succeed())
		o.follow(ctx, "Replace the bootstrap secret")
		Eventually(ctx, o.told).Should(HaveField("Reason", "AsExpected"))
		Expect(o.Managed.Client.Get(ctx, harness.Key(harness.AgentNamespace, "bootstrap-hub-kubeconfig"), &corev1.Secret{})).To(Succeed())
	})

	It("upgrades the operator and the agent, and sees when that is done", func(ctx SpecContext) {
		const next = harness.ProductRepository + ":next"
		binary, err := harness.ProductBinary()
		Expect(err).NotTo(HaveOccurred())
		o.Managed.LoadImage(next, binary)
		o.upgrade(ctx, next)
		o.await(ctx, "klusterlet-version", workv1.WorkProgressing, metav1.ConditionTrue)
		o.await(ctx, "klusterlet-version", workv1.WorkProgressing, metav1.ConditionFalse)
		o.await(ctx, "klusterlet-version", workv1.WorkDegraded, metav1.ConditionFalse)
		o.runs(ctx, harness.OperatorNamespace, "klusterlet", next)
		o.runs(ctx, harness.AgentNamespace, "klusterlet-agent", next)
	})

	It("can turn the claim and the condition off", func(ctx SpecContext) {
		patch(ctx, o.Managed, klusterlet(), `{"metadata":{"annotations":{"`+setting+`report-to-hub":"false"}}}`)
		Eventually(ctx, o.claims).Should(BeEmpty())
		Expect(o.Hub.Holds(managedCluster(), "KlusterletDegraded", metav1.ConditionFalse)(ctx)).NotTo(Succeed())
	})

	It("detaches the cluster by deleting a work that owns the Klusterlet", func(ctx SpecContext) {
		for _, name := range []string{"klusterlet-settings", "klusterlet-version"} {
			remove(ctx, o.Hub.Cluster, harness.NewWork(clusterName, name))
		}
		k := klusterlet()
		work := harness.NewWork(clusterName, "owner", k)
		work.Spec.ManifestConfigs = []workv1.ManifestConfigOption{{
			ResourceIdentifier: workv1.ResourceIdentifier{Group: "operator.open-cluster-management.io", Resource: "klusterlets", Name: k.Name},
			UpdateStrategy:     &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly},
		}}
		Expect(o.Hub.Client.Create(ctx, work)).To(Succeed())
		o.await(ctx, work.Name, workv1.WorkApplied, metav1.ConditionTrue)
		Expect(o.Hub.Client.Delete(ctx, work)).To(Succeed())
		Eventually(ctx, func() error { return o.Managed.Client.Get(ctx, harness.Key("", k.Name), k) }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Expect(o.Node.Pods(harness.AgentNamespace, "")).To(BeEmpty())
	})
})

// takeoverSpec takes a site on which the reference implementation has joined.
func takeoverSpec(site func() *site) {
	It("rehearses a takeover that changes nothing, which the hub then makes and takes back", func(ctx SpecContext) {
		o := newOwner(site())
		o.follow(ctx, "Let the agent edit its Klusterlet")
		o.follow(ctx, "See whether workloads are healthy")
		o.await(ctx, "web", workv1.WorkApplied, metav1.ConditionTrue)
		Eventually(ctx, func() call { return o.diff(ctx, "") }).Should(Equal(call{}))
		Expect(o.fleet(ctx, clusterName).out).To(ContainSubstring("skip  agent reports no other problem (it reports no version"))
		csrs, err := o.Hub.CSRs(ctx, clusterName)
		Expect(err).NotTo(HaveOccurred())

		const heading, ours, theirs = "Take over a cluster, or go back", harness.ProductRepository + ":test", harness.ReferenceRegistry
		o.follow(ctx, heading, "OPERATOR_IMAGE="+ours, "REGISTRATION_IMAGE="+ours, "WORK_IMAGE="+ours)
		Eventually(ctx, o.claims).Should(ContainElement(HaveField("Name", versionClaim)))
		o.runs(ctx, harness.OperatorNamespace, "klusterlet", ours)
		o.runs(ctx, harness.AgentNamespace, "klusterlet-manifestwork-agent", ours)

		o.follow(ctx, heading, "OPERATOR_IMAGE="+theirs+"/registration-operator:back", "REGISTRATION_IMAGE="+theirs+"/registration:back", "WORK_IMAGE="+theirs+"/work:back")
		Eventually(ctx, o.claims).WithTimeout(5 * time.Minute).Should(BeEmpty())
		o.runs(ctx, harness.OperatorNamespace, "klusterlet", theirs+"/registration-operator:back")
		Expect(o.Hub.CSRs(ctx, clusterName)).To(HaveLen(len(csrs)))
		Expect(o.Hub.Client.Delete(ctx, harness.NewWork(clusterName, "web"))).To(Succeed())
	})
}
