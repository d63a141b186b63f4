package operator

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("The topology", Ordered, func() {
	var (
		k       klusterlet
		oneNode = haveArgs("--leader-election-lease-duration=200s", "--leader-election-renew-deadline=135s", "--leader-election-retry-period=60s")
		usual   = haveArgs("--leader-election-lease-duration=137s", "--leader-election-renew-deadline=107s", "--leader-election-retry-period=26s")
	)

	BeforeAll(func(ctx SpecContext) {
		k = newKlusterlet("topology", operatorv1.InstallModeSingleton).withoutAgents().create(ctx).applied(ctx)
	})

	It("gives one node a long lease, for the operator too", func(ctx SpecContext) {
		Expect(k.deployment("agent")(ctx)).To(And(haveReplicas(1), oneNode))
		Expect(read(local, &coordinationv1.Lease{ObjectMeta: named(harness.OperatorNamespace, "klusterlet-lock")})(ctx)).
			To(HaveField("Spec.LeaseDurationSeconds", HaveValue(BeEquivalentTo(200))))
	})

	It("follows the nodes, but not their readiness", func(ctx SpecContext) {
		node := &corev1.Node{ObjectMeta: named("", "second")}
		create(ctx, local, node)
		Eventually(ctx, k.deployment("agent")).Should(And(haveReplicas(1), usual))
		template := must(k.deployment("agent")(ctx)).Spec.Template

		edit(ctx, local, node, func() { node.Labels = map[string]string{"node-role.kubernetes.io/master": "true"} })
		Eventually(ctx, k.deployment("agent")).Should(And(haveReplicas(3), HaveField("Spec.Template", template)))

		generation := must(k.deployment("agent")(ctx)).Generation
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionFalse}}
		Expect(local.Client.Status().Update(ctx, node)).To(Succeed())
		k.settle(ctx)
		Expect(k.deployment("agent")(ctx)).To(HaveField("Generation", generation))

		Expect(local.Client.Delete(ctx, node)).To(Succeed())
		Eventually(ctx, k.deployment("agent")).Should(And(haveReplicas(1), oneNode))
	})

	It("keeps its shape while the only node registers again", func(ctx SpecContext) {
		before, node := must(k.deployment("agent")(ctx)), must(read(local, &corev1.Node{ObjectMeta: named("", harness.LocalNodeName)})(ctx))
		Expect(local.Client.Delete(ctx, node)).To(Succeed())
		DeferCleanup(func(ctx SpecContext) {
			node.ResourceVersion = ""
			Expect(local.Client.Create(ctx, node)).To(Succeed())
		})
		k.settle(ctx)
		Expect(k.deployment("agent")(ctx)).To(HaveField("Generation", before.Generation))
	})

	It("changes nothing while the nodes cannot be read", func(ctx SpecContext) {
		before, mark := must(k.deployment("agent")(ctx)), local.MarkAudit()
		forbid(ctx, "nodes")
		// One read as it starts, and then two rounds of watch and list.
		Eventually(ctx, func() (int, error) {
			refused, err := local.Requests(mark, func(r harness.Request) bool {
				return r.User.Username == operatorUser && r.ObjectRef.Resource == "nodes" && r.ResponseStatus.Code == http.StatusForbidden
			})
			return len(refused), err
		}).Should(BeNumerically(">=", 5))
		Expect(k.deployment("agent")(ctx)).To(HaveField("Generation", before.Generation))
	})

	It("yields to the Klusterlet's annotations", func(ctx SpecContext) {
		k.edit(ctx, func() {
			k.Annotations = map[string]string{setting + "agent-replicas": "2", setting + "leader-election-retry-period": "10s"}
		})
		Eventually(ctx, k.deployment("agent")).Should(And(haveReplicas(2), haveArgs("--leader-election-retry-period=10s")))
		k.edit(ctx, func() { k.Annotations = map[string]string{setting + "leader-election-lease-duration": "100s"} })
		k.await(ctx, "Applied", metav1.ConditionFalse, "KlusterletApplyFailed", "two pods could lead at once")
	})
})
