package operator

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("With the reference implementation", Ordered, func() {
	const referenceOperator = harness.ReferenceRegistry + "/registration-operator:1"
	var k klusterlet

	BeforeAll(func(ctx SpecContext) {
		if harness.ReferenceBinDir() == "" || harness.ReferenceChartDir() == "" {
			Skip("OCM_BIN_DIR and OCM_CHART_DIR are not set")
		}
		useReferenceRole(ctx)
		k = newKlusterlet("mixed", operatorv1.InstallModeDefault).withGate("NetworkPolicies")
		// Outside a pod, the reference's agents know no other namespace.
		k.Spec.Namespace = harness.AgentNamespace
		// Its agents do not watch the lease: they look once in each retry period.
		k.Annotations = map[string]string{setting + "leader-election-retry-period": "1s"}
		k.Spec.ImagePullSpec = referenceOperator
		k.Spec.RegistrationImagePullSpec, k.Spec.WorkImagePullSpec = harness.ReferenceRegistry+"/registration:1", harness.ReferenceRegistry+"/work:1"
		k.Spec.ExternalServerURLs = []operatorv1.ServerURL{{URL: "https://a.test"}, {URL: "https://b.test"}}
		k.withBootstrap(ctx, harness.ManualApprove).create(ctx)
		// Its AppliedManifestWorks name no cluster, so the next Klusterlet of this hub would take them for its own.
		DeferCleanup(func(ctx SpecContext) {
			Expect(env.Hub.Client.DeleteAllOf(ctx, &workv1.ManifestWork{}, client.InNamespace(k.Name))).To(Succeed())
			Eventually(ctx, func() ([]workv1.ManifestWork, error) {
				var works workv1.ManifestWorkList
				err := env.Hub.Client.List(ctx, &works, client.InNamespace(k.Name))
				return works.Items, err
			}).Should(BeEmpty())
		})
	})

	It("our operator runs its agents to a joined cluster, under its ClusterRole", func(ctx SpecContext) {
		joinByHand(ctx, k)
		deliver(ctx, local, k.Name, "mixed")
		Expect(meta.FindStatusCondition(k.Status.Conditions, "HubRegistered")).To(BeNil())
		Expect(k.Status.RelatedResources).To(HaveLen(28))
	})

	It("its operator takes our objects back, and ours takes them over, with one roll each and no new CSR", func(ctx SpecContext) {
		ours := must(k.deployment("work-agent")(ctx))
		credential := must(read(local, secret(k.namespace(), hubSecret))(ctx))
		operator := &appsv1.Deployment{ObjectMeta: named(harness.OperatorNamespace, "klusterlet")}
		run := func(image string) (was string) {
			old := env.Node.Pods(harness.OperatorNamespace, "klusterlet")[0]
			edit(ctx, local, operator, func() {
				container := &operator.Spec.Template.Spec.Containers[0]
				was, container.Image = container.Image, image
			})
			Eventually(ctx, old.Process().Done()).Should(BeClosed())
			return was
		}

		own := run(referenceOperator)
		Eventually(ctx, k.deployment("work-agent")).Should(haveArgs("--status-sync-interval=60s"))
		theirs := must(k.deployment("work-agent")(ctx))

		run(own)
		operatorPod(ctx)
		Eventually(ctx, k.deployment("work-agent")).Should(HaveField("Spec", ours.Spec))
		k.settle(ctx)
		k.applied(ctx).joined(ctx)
		Expect(k.deployment("work-agent")(ctx)).To(And(HaveField("UID", ours.UID), HaveField("Generation", theirs.Generation+1)))
		Expect(k.Status.RelatedResources).To(HaveLen(28))
		Expect(read(local, credential)(ctx)).To(HaveField("Data", credential.Data))
		Expect(csrs(k.Name)(ctx)).To(HaveLen(1))
	})

	It("our operator runs its single agent, and shows no state that our agent left behind", func(ctx SpecContext) {
		k.withBootstrap(ctx, harness.AutoApprove).edit(ctx, func() {
			k.Spec.DeployOption.Mode, k.Spec.ImagePullSpec = operatorv1.InstallModeSingleton, ""
		})
		Eventually(ctx, csrs(k.Name)).Should(HaveLen(2))
		deliver(ctx, local, k.Name, "mixed-ours")
		k.await(ctx, "HubRegistered", metav1.ConditionTrue, "Joined")

		ourAgent := must(env.Node.Leader(ctx, k.namespace(), "klusterlet-agent"))
		k.edit(ctx, func() { k.Spec.ImagePullSpec = referenceOperator })
		Eventually(ctx, ourAgent.Process().Done()).Should(BeClosed())
		deliver(ctx, local, k.Name, "mixed-theirs")
		k.joined(ctx)
		k.settle(ctx)
		Expect(read(local, k.Klusterlet)(ctx)).To(HaveField("Status.Conditions", Not(ContainElement(HaveField("Type", "HubRegistered")))))
		Expect(env.Node.Pods(k.namespace(), "klusterlet-agent")).To(ConsistOf(HaveField("Spec.Containers", ConsistOf(
			WithTransform(func(c corev1.Container) string { return c.Image }, Equal(referenceOperator))))))
	})
})

// useReferenceRole gives the operator the rules in the reference implementation's chart, and no others.
func useReferenceRole(ctx context.Context) {
	GinkgoHelper()
	objects := must(harness.DecodeYAML(must(local.Helm(ctx, "template", harness.ReferenceChartDir(), "--show-only", "templates/cluster_role.yaml"))))
	var theirs rbacv1.ClusterRole
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(objects[0].Object, &theirs)).To(Succeed())
	restartWithRules(ctx, func([]rbacv1.PolicyRule) []rbacv1.PolicyRule { return theirs.Rules })
}
