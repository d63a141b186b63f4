package operator

import (
	"context"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

// rollOperator changes the operator's container until the end of the spec, and waits for the new pod to lead.
func rollOperator(ctx context.Context, change func(*corev1.Container)) {
	GinkgoHelper()
	deployment := &appsv1.Deployment{ObjectMeta: named(harness.OperatorNamespace, "klusterlet")}
	roll := func(ctx context.Context, change func(*corev1.Container)) {
		GinkgoHelper()
		old := operatorPod(ctx)
		edit(ctx, local, deployment, func() { change(&deployment.Spec.Template.Spec.Containers[0]) })
		Eventually(ctx, old.Process().Done()).Should(BeClosed())
		operatorPod(ctx)
	}
	original := must(read(local, deployment)(ctx)).Spec.Template.Spec.Containers[0]
	DeferCleanup(func(ctx SpecContext) { roll(ctx, func(c *corev1.Container) { *c = original }) })
	roll(ctx, change)
}

// restartWithRules runs the operator with other rules in its ClusterRole, until the end of the spec.
func restartWithRules(ctx context.Context, change func([]rbacv1.PolicyRule) []rbacv1.PolicyRule) {
	GinkgoHelper()
	role := must(read(local, &rbacv1.ClusterRole{ObjectMeta: named("", "klusterlet")})(ctx))
	shipped := role.DeepCopy().Rules
	DeferCleanup(func(ctx SpecContext) {
		edit(ctx, local, role, func() { role.Rules = shipped })
		restartOperator(ctx)
	})
	edit(ctx, local, role, func() { role.Rules = change(role.Rules) })
	restartOperator(ctx)
}

func forbid(ctx context.Context, resource string) {
	GinkgoHelper()
	restartWithRules(ctx, func(rules []rbacv1.PolicyRule) []rbacv1.PolicyRule {
		return slices.DeleteFunc(rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, resource) })
	})
}

var _ = Describe("The operator, as it starts,", func() {
	const klusterlets = "klusterlets.operator.open-cluster-management.io"
	// outdate removes a field from the Klusterlet CRD, as if it were an earlier version's.
	outdate := func(ctx context.Context) {
		GinkgoHelper()
		definition := crd(klusterlets)
		edit(ctx, local, definition, func() {
			definition.Annotations = map[string]string{"theirs": "kept"}
			delete(definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties, "priorityClassName")
		})
	}
	hasField := func(ctx context.Context) (bool, error) {
		definition, err := read(local, crd(klusterlets))(ctx)
		if err != nil {
			return false, err
		}
		_, found := definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["priorityClassName"]
		return found, nil
	}

	It("brings the Klusterlet CRD up to date, and takes OpenShift's word on the topology", func(ctx SpecContext) {
		outdate(ctx)
		Expect(local.ApplyYAML(ctx, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: infrastructures.config.openshift.io}
spec:
  group: config.openshift.io
  scope: Cluster
  names: {kind: Infrastructure, plural: infrastructures}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`)).To(Succeed())
		infrastructure := func(ctx context.Context, topology string) {
			GinkgoHelper()
			Eventually(ctx, func() error {
				return local.ApplyYAML(ctx, `{apiVersion: config.openshift.io/v1, kind: Infrastructure, metadata: {name: cluster}, status: {controlPlaneTopology: "`+topology+`"}}`)
			}).Should(Succeed())
		}
		infrastructure(ctx, "HighlyAvailable")
		DeferCleanup(func(ctx SpecContext) {
			infrastructure(ctx, "")
			restartOperator(ctx)
		})
		restartOperator(ctx)

		Eventually(ctx, hasField).Should(BeTrue())
		Expect(read(local, crd(klusterlets))(ctx)).To(HaveField("Annotations", And(HaveKey("theirs"), HaveKeyWithValue(versionAnnotation, "1.4.1"))))
		k := newKlusterlet("openshift", operatorv1.InstallModeSingleton).withoutAgents().create(ctx).applied(ctx)
		Expect(k.deployment("agent")(ctx)).To(haveReplicas(3))
		infrastructure(ctx, "External")
		Eventually(ctx, k.deployment("agent")).Should(And(haveReplicas(1), haveArgs("--leader-election-lease-duration=137s")))
	})

	It("leaves the CRD to OLM, finds its own image, and obeys its flags", func(ctx SpecContext) {
		const image = harness.ProductRepository + ":found"
		// The rule that the reference implementation's ClusterRole has for this.
		create(ctx, local, &rbacv1.Role{ObjectMeta: named(harness.OperatorNamespace, "pods"), Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"},
		}}})
		create(ctx, local, &rbacv1.RoleBinding{
			ObjectMeta: named(harness.OperatorNamespace, "pods"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "pods"},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: operatorUser}},
		})
		outdate(ctx)
		DeferCleanup(func(ctx SpecContext) { Eventually(ctx, hasField).Should(BeTrue()) })
		rollOperator(ctx, func(c *corev1.Container) {
			c.Image = image
			c.Env = slices.DeleteFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == "KLUSTERLET_IMAGE" })
			c.Env = append(c.Env, corev1.EnvVar{Name: "OPERATOR_CONDITION_NAME", Value: "klusterlet.v0.1.0"})
			c.Args = append(c.Args, "--deployment-replicas=2", "--disable-default-addon-namespace", "--skip-placeholder-hub-secret")
		})

		k := newKlusterlet("flags", operatorv1.InstallModeSingleton)
		k.Spec.NodePlacement.NodeSelector = map[string]string{"example.test/node": "none"}
		k.create(ctx).applied(ctx)
		Expect(k.deployment("agent")(ctx)).To(And(haveReplicas(2), HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", image)))))
		Expect(stays(local, namespace(addonNamespace))(ctx)).To(BeFalse())
		Expect(hasField(ctx)).To(BeFalse())
	})

	It("needs no right to NetworkPolicies while no Klusterlet asks for them", func(ctx SpecContext) {
		forbid(ctx, "networkpolicies")
		newKlusterlet("no-policies", operatorv1.InstallModeSingleton).withoutAgents().create(ctx).applied(ctx).delete(ctx)
	})

	It("counts control-plane nodes by the selector that it is given", func(ctx SpecContext) {
		rollOperator(ctx, func(c *corev1.Container) {
			c.Args = append(c.Args, "--control-plane-node-label-selector=example.test/role=control")
		})
		k := newKlusterlet("selector", operatorv1.InstallModeSingleton).withoutAgents().create(ctx).applied(ctx)
		for _, name := range []string{"chosen-a", "chosen-b"} {
			node := &corev1.Node{ObjectMeta: named("", name)}
			node.Labels = map[string]string{"example.test/role": "control"}
			create(ctx, local, node)
		}
		Eventually(ctx, k.deployment("agent")).Should(haveReplicas(3))
	})
})
