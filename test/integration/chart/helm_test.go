package chart

import (
	"context"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

var _ = DescribeTableSubtree("A release of", Ordered, func(name, helm string) {
	const (
		upgrade = "helm upgrade klusterlet charts/klusterlet -n open-cluster-management "
		// One field that the chart sets and one that it does not.
		edit = `kubectl patch klusterlet klusterlet --type merge -p '{"spec":{"workImagePullSpec":"edited","workConfiguration":{"kubeAPIQPS":77}}}'`
	)
	var (
		u          *user
		hubProxy   *harness.Proxy
		klusterlet *operatorv1.Klusterlet
		work       *workv1.ManifestWork
		delivered  *corev1.ConfigMap
	)
	current := func(ctx context.Context) (*operatorv1.Klusterlet, error) {
		k := newKlusterlet()
		return k, env.Managed.Client.Get(ctx, client.ObjectKeyFromObject(k), k)
	}
	workload := func(ctx context.Context) (*corev1.ConfigMap, error) {
		live := &corev1.ConfigMap{}
		return live, env.Managed.Client.Get(ctx, harness.Key("default", name), live)
	}
	expectUndisturbed := func(ctx context.Context) {
		GinkgoHelper()
		Expect(current(ctx)).To(And(HaveField("UID", klusterlet.UID), HaveField("DeletionTimestamp", BeNil())))
		Expect(env.Hub.CSRs(ctx, name)).To(HaveLen(1))
		Expect(workload(ctx)).To(HaveField("ResourceVersion", delivered.ResourceVersion))
	}

	BeforeAll(func(ctx SpecContext) {
		if helm == "" {
			Skip("HELM4_BIN is not set")
		}
		var err error
		hubProxy, err = env.Hub.StartTCPProxy()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(hubProxy.Stop)
		u = newUser(ctx, helm, name, harness.ManualApprove, func(c *clientcmdapi.Cluster) { c.Server = hubProxy.URL() })
		Expect(u.runs(ctx, "helm version --short")).To(HavePrefix("v" + name[len(name)-1:]))
	})

	It("installs, joins and delivers", func(ctx SpecContext) {
		Expect(u.follows(ctx, "installing.md", "With Helm")).To(ContainSubstring("kubectl patch managedcluster " + name))
		Eventually(ctx, env.Hub.CSRs).WithArguments(name).Should(HaveLen(1))
		Expect(u.Follow(ctx, env.Hub.Cluster, "installing.md", "Accept the cluster")).Error().NotTo(HaveOccurred())
		u.follows(ctx, "installing.md", "Check the connection")
		u.seesItJoin(ctx)

		work = harness.NewWork(name, "settings", harness.NewConfigMap("default", name, "first"))
		Expect(env.Hub.Client.Create(ctx, work)).To(Succeed())
		Eventually(ctx, env.Hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue)).Should(Succeed())
		var err error
		delivered, err = workload(ctx)
		Expect(err).NotTo(HaveOccurred())
		klusterlet, err = current(ctx)
		Expect(err).NotTo(HaveOccurred())
	})

	It("upgrades, which brings an old CRD up to date, and rolls back", func(ctx SpecContext) {
		const crd = " crd klusterlets.operator.open-cluster-management.io "
		u.runs(ctx, "kubectl patch"+crd+`--type json -p '[
			{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/hubApiServerHostAlias"},
			{"op": "add", "path": "/metadata/annotations", "value": {"operator.open-cluster-management.io/version": "0.9.0"}}]'`)
		u.Env = append(u.Env, "IMAGE="+secondImage)
		u.follows(ctx, "upgrading.md", "Upgrade")
		Eventually(ctx, runsImage(secondImage)).Should(Succeed())
		Eventually(ctx, u.runs).WithArguments("kubectl get" + crd + "-o json").Should(ContainSubstring(`"hubApiServerHostAlias"`))
		u.follows(ctx, "upgrading.md", "Roll back")
		Eventually(ctx, runsImage(firstImage)).Should(Succeed())
		u.Env = append(u.Env, "IMAGE="+firstImage)
		u.seesItJoin(ctx)
		expectUndisturbed(ctx)
	})

	It("upgrades after someone edited the Klusterlet", func(ctx SpecContext) {
		const change = upgrade + "--reuse-values --set images.overrides.workImage=changed"
		u.runs(ctx, edit)
		if name == "helm3" {
			u.runs(ctx, upgrade+"--reuse-values")
			Expect(current(ctx)).To(HaveField("Spec.WorkImagePullSpec", "edited"))
			u.runs(ctx, change)
		} else {
			for _, command := range []string{upgrade + "--reuse-values", change} {
				Expect(u.Run(ctx, env.Managed, command)).Error().To(MatchError(MatchRegexp(`conflict.*\.spec\.workImagePullSpec`)))
			}
			u.runs(ctx, change+" --force-conflicts")
		}
		restored := And(HaveField("Spec.WorkImagePullSpec", "changed"), HaveField("Spec.WorkConfiguration.KubeAPIQPS", int32(77)))
		Expect(current(ctx)).To(restored)

		u.runs(ctx, edit)
		u.follows(ctx, "upgrading.md", "After someone edited the Klusterlet")
		Expect(current(ctx)).To(restored)
		u.runs(ctx, upgrade+"--reuse-values")
		expectUndisturbed(ctx)
	})

	It("keeps the hub credential when an upgrade drops the bootstrap kubeconfig", func(ctx SpecContext) {
		u.runs(ctx, upgrade+"--reuse-values --set bootstrapHubKubeConfig=")
		namespace := &corev1.Namespace{}
		Expect(env.Managed.Client.Get(ctx, harness.Key("", harness.AgentNamespace), namespace)).To(Succeed())
		Expect(namespace.DeletionTimestamp).To(BeNil())
		u.runs(ctx, upgrade+"--reuse-values --set-file bootstrapHubKubeConfig=bootstrap.kubeconfig")
		expectUndisturbed(ctx)
	})

	It("refuses to take the operator from another release's Klusterlet", func(ctx SpecContext) {
		u.runs(ctx, `helm install guest charts/klusterlet -n open-cluster-management --set images.overrides.operatorImage="$IMAGE" `+
			"--set klusterlet.mode=SingletonHosted,klusterlet.name=guest,klusterlet.clusterName=guest")
		Expect(u.Follow(ctx, env.Managed, "uninstalling.md", "With Helm")).Error().To(HaveOccurred())
		Expect(lastJobLog()).To(ContainSubstring("still serves other Klusterlets (guest)"))
		expectUndisturbed(ctx)

		u.follows(ctx, "uninstalling.md", "If it refuses")
		u.runs(ctx, upgrade+"--reuse-values")

		By("uninstalling the other release, which leaves this one alone")
		u.runs(ctx, "helm uninstall guest -n open-cluster-management")
		Expect(u.runs(ctx, "kubectl get klusterlets -o name")).To(HaveSuffix("/klusterlet\n"))
		expectUndisturbed(ctx)
	})

	It("uninstalls with the hub gone, and leaves only the workloads", func(ctx SpecContext) {
		Expect(u.leftovers(ctx)).NotTo(BeEmpty())
		Expect(hubProxy.SetMode(harness.Refuse)).To(Succeed())
		u.follows(ctx, "uninstalling.md", "With Helm")
		// Either would hold up a reinstall, so they must be gone by now.
		Expect(u.runs(ctx, "kubectl get -A namespaces,leases -o name")).NotTo(MatchRegexp("open-cluster-management-agent|klusterlet"))
		Eventually(ctx, u.leftovers).Should(BeEmpty())
		Expect(workload(ctx)).To(HaveField("ResourceVersion", delivered.ResourceVersion))
	})

	It("adopts the workloads when it is installed again, from the packaged chart", func(ctx SpecContext) {
		Expect(hubProxy.SetMode(harness.Forward)).To(Succeed())
		u.runs(ctx, "helm package charts/klusterlet && rm -r charts/klusterlet && mv klusterlet-*.tgz charts/klusterlet")
		u.follows(ctx, "installing.md", "With Helm")
		Eventually(ctx, env.Hub.CSRs).WithArguments(name).Should(HaveLen(2))
		Expect(u.Follow(ctx, env.Hub.Cluster, "installing.md", "Accept the cluster")).Error().NotTo(HaveOccurred())

		patch := client.MergeFrom(work.DeepCopy())
		work.Spec.Workload.Manifests = harness.Manifests(harness.NewConfigMap("default", name, "second"))
		Expect(env.Hub.Client.Patch(ctx, work, patch)).To(Succeed())
		Eventually(ctx, workload).Should(And(HaveField("UID", delivered.UID), HaveField("Data", HaveKeyWithValue("value", "second"))))
		Expect(env.Hub.Client.Delete(ctx, work)).To(Succeed())
		Eventually(ctx, func(ctx context.Context) error { _, err := workload(ctx); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})

	It("is installed over a Klusterlet that hangs in deletion", func(ctx SpecContext) {
		before, err := current(ctx)
		Expect(err).NotTo(HaveOccurred())
		u.runs(ctx, "kubectl -n open-cluster-management scale deployment klusterlet --replicas=0")
		Eventually(ctx, env.Node.Pods).WithArguments(harness.OperatorNamespace, "klusterlet").Should(BeEmpty())
		u.runs(ctx, "helm uninstall klusterlet -n open-cluster-management --no-hooks")
		Expect(current(ctx)).To(HaveField("DeletionTimestamp", Not(BeNil())))

		u.follows(ctx, "installing.md", "With Helm")
		Expect(current(ctx)).To(And(HaveField("DeletionTimestamp", BeNil()), HaveField("UID", Not(Equal(before.UID)))))
		Eventually(ctx, env.Hub.CSRs).WithArguments(name).Should(HaveLen(3))
	})

	It("says why it cannot uninstall while the operator is down, and finishes once that is back", func(ctx SpecContext) {
		u.runs(ctx, upgrade+"--reuse-values --set replicaCount=0,uninstall.timeoutSeconds=10")
		Eventually(ctx, env.Node.Pods).WithArguments(harness.OperatorNamespace, "klusterlet").Should(BeEmpty())
		Expect(u.Follow(ctx, env.Managed, "uninstalling.md", "With Helm")).Error().To(HaveOccurred())
		Expect(lastJobLog()).To(MatchRegexp("klusterlet-cleanup.*check that the operator is running"))

		u.runs(ctx, "kubectl -n open-cluster-management scale deployment klusterlet --replicas=1")
		Eventually(ctx, func(ctx context.Context) error { _, err := current(ctx); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
		u.follows(ctx, "uninstalling.md", "With Helm")
		Eventually(ctx, u.leftovers).Should(BeEmpty())
	})
},
	Entry("Helm 3", "helm3", "helm"),
	Entry("Helm 4", "helm4", os.Getenv("HELM4_BIN")),
)

// lastJobLog is the output of the latest uninstall Job.
func lastJobLog() (log string) {
	for _, pod := range env.Node.AllPods() {
		if pod.Labels["app"] == "klusterlet-uninstall" {
			log = pod.Logs()
		}
	}
	return log
}
