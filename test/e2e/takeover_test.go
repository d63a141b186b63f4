//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/podlab"
)

const (
	// referenceValues go after `helm install` or `helm template`. They are not all defaults, so that losing them shows.
	referenceValues = ` klusterlet "$OCM_CHART_DIR" -n open-cluster-management --set-file bootstrapHubKubeConfig=bootstrap.kubeconfig ` +
		`--set klusterlet.clusterName="$CLUSTER",klusterlet.mode="$MODE",klusterlet.workConfiguration.kubeAPIBurst=123 ` +
		`--set images.registry=` + harness.ReferenceRegistry + `,images.tag=test `
	ourImages = `--set images.overrides.operatorImage="$IMAGE",images.overrides.registrationImage="$IMAGE",images.overrides.workImage="$IMAGE" `

	enableHostingClaim = `kubectl delete clusterclaims --all; kubectl patch klusterlet klusterlet --type merge -p ` +
		`"spec: {deployOption: {reportHostingCluster: Enable}, registrationConfiguration: {clusterLabels: {site: north}}}"`

	// Each side sets fields that the other does not, and that its field manager must not leave behind.
	showSpecs       = "kubectl get -A klusterlets,deployments -o jsonpath='{.items[*].spec}'"
	referenceFields = harness.ReferenceRegistry + "|--status-sync-interval|failure-domain"
	ourFields       = "KLUSTERLET_|--leader-election|topology.kubernetes.io"

	// applyAsClusteradm leaves the reference's objects with no Helm release.
	applyAsClusteradm = "| kubectl apply --server-side --force-conflicts --field-manager=clusteradm -f -"
	prepareClusteradm = `kubectl create namespace open-cluster-management
		kubectl apply --server-side --force-conflicts --field-manager=clusteradm -f "$OCM_CHART_DIR/crds"
		kubectl wait crd/klusterlets.operator.open-cluster-management.io --for=condition=Established
		`
)

var _ = Describe("Taking over from the reference implementation", func() {
	DescribeTable("upgrades and rolls back its Helm release", func(ctx SpecContext, name, mode, helm string) {
		t := newTakeover(ctx, name, mode, helm)
		t.run(ctx, "helm install --create-namespace $FORCE"+referenceValues)
		t.joinAndRecord(ctx)
		kept, spent := deliverEachStrategy(ctx, name, "kept"), deliverEachStrategy(ctx, name, "spent")

		By("upgrading to our chart")
		t.follow(ctx, "migrating.md", "Before you start")
		t.follow(ctx, "migrating.md", "From a Helm release")
		t.expectHandover(ctx, lab.Image, lab.Image, slices.Concat(kept, spent))
		Expect(t.follow(ctx, "migrating.md", "Check it")).To(ContainSubstring(lab.Image))
		Expect(t.run(ctx, showSpecs)).NotTo(MatchRegexp(referenceFields))
		expectOwned(ctx, spent)
		kept = append(kept, deliverEachStrategy(ctx, name, "new")...)

		By("rolling back")
		t.follow(ctx, "migrating.md", "Roll back a Helm release")
		t.expectHandover(ctx, harness.ReferenceRegistry, harness.ReferenceRegistry, kept)
		Expect(t.run(ctx, showSpecs)).To(And(MatchRegexp(referenceFields), Not(MatchRegexp(ourFields))))
		expectOwned(ctx, kept)
	},
		Entry("in Singleton mode, with Helm 3", "takeover-single", "Singleton", "helm"),
		Entry("in Default mode, with Helm 4", "takeover-split", "Default", os.Getenv("HELM4_BIN")),
	)

	DescribeTable("adopts an install that has no Helm release", func(ctx SpecContext, name, mode, helm string) {
		t := newTakeover(ctx, name, mode, helm)
		t.run(ctx, prepareClusteradm+"helm template"+referenceValues+applyAsClusteradm)
		t.joinAndRecord(ctx)
		works := deliverEachStrategy(ctx, name, "old")

		t.follow(ctx, "migrating.md", "Before you start")
		t.follow(ctx, "migrating.md", "From clusteradm or plain manifests")
		t.expectHandover(ctx, lab.Image, lab.Image, works)
		Expect(t.run(ctx, showSpecs)).NotTo(MatchRegexp(referenceFields))
		expectOwned(ctx, works)

		By("uninstalling what is now a release")
		t.follow(ctx, "uninstalling.md", "With Helm")
		Expect(t.run(ctx, "kubectl get klusterlets,clusterroles,clusterrolebindings -o name")).NotTo(ContainSubstring("klusterlet"))
	},
		Entry("in Default mode, with Helm 3", "adopt-split", "Default", "helm"),
		Entry("in Singleton mode, with Helm 4", "adopt-single", "Singleton", os.Getenv("HELM4_BIN")),
	)

	DescribeTable("runs our image under its operator, and then under its chart", func(ctx SpecContext, name, mode string) {
		t := newTakeover(ctx, name, mode, "helm")
		t.run(ctx, prepareClusteradm+"helm template"+referenceValues+applyAsClusteradm)
		t.joinAndRecord(ctx)
		works := deliverEachStrategy(ctx, name, "old")

		t.run(ctx, `kubectl patch klusterlet klusterlet --type merge -p `+
			`"spec: {imagePullSpec: '$IMAGE', registrationImagePullSpec: '$IMAGE', workImagePullSpec: '$IMAGE'}"`)
		t.expectHandover(ctx, harness.ReferenceRegistry, lab.Image, works)
		t.run(ctx, enableHostingClaim)
		t.expectHostingClaim(ctx)

		t.run(ctx, "helm template"+referenceValues+ourImages+applyAsClusteradm)
		t.expectHandover(ctx, lab.Image, lab.Image, works)
		expectOwned(ctx, works)
		t.follow(ctx, "uninstalling.md", "Without Helm")
	},
		Entry("in Singleton mode", "mixed-single", "Singleton"),
		Entry("in Default mode", "mixed-split", "Default"),
	)

	It("keeps the reference running under our chart while the values name its images", func(ctx SpecContext) {
		t := newTakeover(ctx, "kept-images", "Singleton", "helm")
		t.run(ctx, "helm install --create-namespace $FORCE"+referenceValues)
		t.joinAndRecord(ctx)
		works := deliverEachStrategy(ctx, t.cluster.Name, "old")

		// The log level makes the operator start again under our role, and the interval makes it roll the agent.
		Expect(t.run(ctx, "helm upgrade klusterlet charts/klusterlet -n open-cluster-management --wait --reuse-values "+
			"--set logLevel=1,klusterlet.workConfiguration.statusSyncInterval=7s")).To(ContainSubstring("WARNING: the images.* values"))
		Eventually(ctx, lab.Pods).WithArguments(harness.AgentNamespace, "klusterlet-agent").Should(ConsistOf(HaveField("Spec.Containers", ConsistOf(And(
			HaveField("Image", podlab.ReferenceImage("registration-operator")), HaveField("Args", ContainElement("--status-sync-interval=7s")))))))
		t.expectHandover(ctx, harness.ReferenceRegistry, harness.ReferenceRegistry, works)
	})

	It("confirms the reference's agent, and goes back to it from one that is mute", func(ctx SpecContext) {
		Expect(lab.Node.ImportBadImages(ctx)).To(Succeed())
		t := newTakeover(ctx, "their-agent", "Singleton", "helm")
		t.run(ctx, "helm install --create-namespace $FORCE"+referenceValues)
		t.joinAndRecord(ctx)
		t.follow(ctx, "migrating.md", "Before you start")
		t.run(ctx, `helm upgrade klusterlet charts/klusterlet -n open-cluster-management --wait --reuse-values --set images.overrides.operatorImage="$IMAGE"`)
		t.run(ctx, enableHostingClaim)
		t.changeImage(ctx, podlab.ReferenceImage("registration-operator"), "RevisionConfirmed", HaveField("Reason", "Confirmed"), HaveField("Message", Not(ContainSubstring("rolled back"))))
		// Only the reference's agent keeps the claim as an object.
		Expect(t.run(ctx, "kubectl get clusterclaim hosting-cluster.open-cluster-management.io -o jsonpath={.spec.value}")).To(Equal(t.cluster.Name))
		t.expectHostingClaim(ctx)
		t.run(ctx, "kubectl annotate klusterlet klusterlet klusterlet.open-cluster-management.io/rollback-timeout=20s")
		t.changeImage(ctx, podlab.MuteImage, "Applied", HaveField("Reason", "RolledBack"))
		deliverEachStrategy(ctx, t.cluster.Name, "after")
	})
})

// A takeover is a joined cluster, and what must stay the same while its klusterlet is replaced.
type takeover struct {
	reader  *harness.Reader
	cluster *clusterv1.ManagedCluster
	before  identity
}

type identity struct {
	Klusterlet     types.UID
	Mode           operatorv1.InstallMode
	WorkBurst      int32
	AvailableSince time.Time
	CSRs           []string
	// Certificates are the agent's and the add-on's.
	Certificates []string
}

func newTakeover(ctx context.Context, name, mode, helm string, edits ...harness.ClusterEdit) *takeover {
	if harness.ReferenceBinDir() == "" || harness.ReferenceChartDir() == "" || helm == "" {
		Skip("OCM_BIN_DIR, OCM_CHART_DIR or HELM4_BIN is not set")
	}
	reader, err := harness.NewReader(GinkgoT().TempDir(), helm)
	Expect(err).NotTo(HaveOccurred())
	reader.Env = append(reader.Env, "CLUSTER="+name, "MODE="+mode, "IMAGE="+lab.Image)
	if helm != "helm" {
		reader.Env = append(reader.Env, "FORCE=--force-conflicts")
	}
	bootstrap, err := lab.Hub.NewBootstrap(ctx, harness.AutoApprove, edits...)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(filepath.Join(reader.Dir, "bootstrap.kubeconfig"), bootstrap.Kubeconfig, 0o600)).To(Succeed())

	// The hub gives up after five leases: 100 s here, where the usual 300 s would outlast any handover.
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true, LeaseDurationSeconds: 20}}
	Expect(lab.Hub.Client.Create(ctx, cluster)).To(Succeed())
	return &takeover{reader: reader, cluster: cluster}
}

func (t *takeover) run(ctx context.Context, script string) string {
	GinkgoHelper()
	out, err := t.reader.Run(ctx, lab.Managed, script)
	Expect(err).NotTo(HaveOccurred())
	return out
}

func (t *takeover) follow(ctx context.Context, page, heading string) string {
	GinkgoHelper()
	out, err := t.reader.Follow(ctx, lab.Managed, page, heading)
	Expect(err).NotTo(HaveOccurred())
	return out
}

// changeImage sets the single agent's image, and waits for a condition of that generation.
func (t *takeover) changeImage(ctx context.Context, image, conditionType string, matchers ...gomegatypes.GomegaMatcher) {
	GinkgoHelper()
	t.run(ctx, `kubectl patch klusterlet klusterlet --type merge -p "spec: {imagePullSpec: '`+image+`'}"`)
	Eventually(ctx, func(g Gomega) {
		klusterlet := &operatorv1.Klusterlet{Name: "klusterlet"}
		condition, err := lab.Managed.Condition(ctx, klusterlet, conditionType)
		g.Expect(condition, err).To(And(append(matchers, HaveField("ObservedGeneration", klusterlet.Generation))...))
	}).WithTimeout(5 * time.Minute).Should(Succeed())
}

func (t *takeover) joinAndRecord(ctx context.Context) {
	GinkgoHelper()
	Eventually(ctx, lab.Hub.Holds(t.cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)).Should(Succeed())
	Expect(lab.Hub.EnableAddon(ctx, t.cluster.Name, "monitor", harness.AgentNamespace+"-addon")).To(Succeed())
	Eventually(ctx, func() (err error) {
		t.before, err = t.identity(ctx)
		return err
	}).Should(Succeed())
	Expect(len(t.before.CSRs)).To(BeNumerically(">=", 2))
}

func (t *takeover) identity(ctx context.Context) (identity, error) {
	klusterlet, csrs := &operatorv1.Klusterlet{}, &certificatesv1.CertificateSigningRequestList{}
	if err := errors.Join(
		lab.Managed.Client.Get(ctx, harness.Key("", "klusterlet"), klusterlet),
		lab.Hub.Client.List(ctx, csrs, client.MatchingLabels{clusterv1.ClusterNameLabelKey: t.cluster.Name}),
		lab.Hub.Holds(t.cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)(ctx),
	); err != nil {
		return identity{}, err
	}
	id := identity{
		Klusterlet: klusterlet.UID, Mode: klusterlet.Spec.DeployOption.Mode, WorkBurst: klusterlet.Spec.WorkConfiguration.KubeAPIBurst,
		AvailableSince: meta.FindStatusCondition(t.cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable).LastTransitionTime.Time,
	}
	for _, csr := range csrs.Items {
		id.CSRs = append(id.CSRs, csr.Name)
	}
	for _, key := range []client.ObjectKey{
		harness.Key(harness.AgentNamespace, "hub-kubeconfig-secret"), harness.Key(harness.AgentNamespace+"-addon", "monitor-hub-kubeconfig"),
	} {
		secret := &corev1.Secret{}
		if err := lab.Managed.Client.Get(ctx, key, secret); err != nil || len(secret.Data[corev1.TLSCertKey]) == 0 {
			return identity{}, errors.Join(err, fmt.Errorf("%s has no certificate", key))
		}
		id.Certificates = append(id.Certificates, string(secret.Data[corev1.TLSCertKey]))
	}
	return id, nil
}

// expectHandover waits until only pods whose images start as given are left, and are at work. Then it
// expects that neither the hub nor a workload could tell.
func (t *takeover) expectHandover(ctx context.Context, operatorImage, agentImage string, works []*delivery) {
	GinkgoHelper()
	Eventually(ctx, func(g Gomega) {
		expectRolledOut(ctx, g, harness.OperatorNamespace, operatorImage)
		// Until the new operator leads, the agents may be in for one more rollout.
		lease := &coordinationv1.Lease{}
		g.Expect(lab.Managed.Client.Get(ctx, harness.Key(harness.OperatorNamespace, "klusterlet-lock"), lease)).To(Succeed())
		operators, err := lab.Pods(ctx, harness.OperatorNamespace, "klusterlet")
		g.Expect(operators, err).To(HaveLen(1))
		g.Expect(lease.Spec.HolderIdentity).To(HaveValue(HavePrefix(operators[0].Name)))
		expectRolledOut(ctx, g, harness.AgentNamespace, agentImage)
	}).Should(Succeed())

	since := time.Now()
	expectUnchanged(ctx, works)
	Eventually(ctx, func(g Gomega) {
		heartbeat := &coordinationv1.Lease{}
		g.Expect(lab.Hub.Client.Get(ctx, harness.Key(t.cluster.Name, "managed-cluster-lease"), heartbeat)).To(Succeed())
		g.Expect(heartbeat.Spec.RenewTime.Time).To(BeTemporally(">", since))
		expectRolledOut(ctx, g, harness.AgentNamespace, agentImage)
		klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
		g.Expect(lab.Managed.Holds(klusterlet, operatorv1.ConditionKlusterletApplied, metav1.ConditionTrue)(ctx)).To(Succeed())
		g.Expect(lab.Managed.Holds(klusterlet, operatorv1.ConditionHubConnectionDegraded, metav1.ConditionFalse)(ctx)).To(Succeed())
	}).Should(Succeed())
	// An add-on that is enabled now shows that this agent has been through the add-ons.
	addon := fmt.Sprint("later-", since.Unix())
	Expect(lab.Hub.EnableAddon(ctx, t.cluster.Name, addon, harness.AgentNamespace+"-addon")).To(Succeed())
	Eventually(ctx, func(g Gomega) {
		secret := &corev1.Secret{}
		g.Expect(lab.Managed.Client.Get(ctx, harness.Key(harness.AgentNamespace+"-addon", addon+"-hub-kubeconfig"), secret)).To(Succeed())
		g.Expect(secret.Data).To(HaveKey(corev1.TLSCertKey))
	}).Should(Succeed())

	after, err := t.identity(ctx)
	Expect(err).NotTo(HaveOccurred())
	after.CSRs = slices.DeleteFunc(after.CSRs, func(name string) bool { return strings.Contains(name, "-later-") })
	Expect(after).To(BeComparableTo(t.before))
}

func expectRolledOut(ctx context.Context, g Gomega, namespace, image string) {
	deployments, pods := &appsv1.DeploymentList{}, &corev1.PodList{}
	g.Expect(lab.Managed.Client.List(ctx, deployments, client.InNamespace(namespace))).To(Succeed())
	g.Expect(lab.Managed.Client.List(ctx, pods, client.InNamespace(namespace))).To(Succeed())
	g.Expect(pods.Items).To(HaveLen(len(deployments.Items)))
	g.Expect(pods.Items).To(HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Image", HavePrefix(image))))))
	for _, deployment := range deployments.Items {
		g.Expect(deployment.Status).To(And(
			HaveField("ObservedGeneration", deployment.Generation), HaveField("UpdatedReplicas", int32(1)), HaveField("AvailableReplicas", int32(1))))
	}
}
