package operator

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("A spec that cannot work", Ordered, func() {
	var k klusterlet

	BeforeAll(func(ctx SpecContext) {
		k = newKlusterlet("bad", operatorv1.InstallModeSingleton).withoutAgents().create(ctx).applied(ctx)
	})

	DescribeTable("is refused by field, and leaves the agents alone",
		func(ctx SpecContext, change func(*operatorv1.KlusterletSpec), text string) {
			before, good := must(k.deployment("agent")(ctx)), k.Spec.DeepCopy()
			k.edit(ctx, func() { change(&k.Spec) })
			k.refused(ctx, text)
			Expect(k.Status.ObservedGeneration).To(Equal(k.Generation))
			k.await(ctx, "Available", metav1.ConditionFalse, "NoAvailablePods", before.Namespace+"/"+before.Name)
			Expect(read(local, before)(ctx)).To(And(HaveField("UID", before.UID), HaveField("Generation", before.Generation)))

			k.edit(ctx, func() { k.Spec = *good })
			k.applied(ctx)
		},
		Entry("MultipleHubs without secrets", func(*operatorv1.KlusterletSpec) { k.withGate("MultipleHubs") },
			"spec.registrationConfiguration.bootstrapKubeConfigs.localSecretsConfig.kubeConfigSecrets: Required"),
		Entry("awsirsa without ARNs", func(s *operatorv1.KlusterletSpec) {
			s.RegistrationConfiguration.RegistrationDriver.AuthType = "awsirsa"
		},
			"spec.registrationConfiguration.registrationDriver.awsIrsa: Required"),
		Entry("an unknown mode", func(s *operatorv1.KlusterletSpec) { s.DeployOption.Mode = "singleton" }, "spec.deployOption.mode: Unsupported value"),
		Entry("a URL that is not https", func(s *operatorv1.KlusterletSpec) {
			s.ExternalServerURLs = []operatorv1.ServerURL{{URL: "http://a.test"}}
		},
			"spec.externalServerURLs[0].url"),
		Entry("a change to a hosted mode", func(s *operatorv1.KlusterletSpec) { s.DeployOption.Mode = operatorv1.InstallModeHosted },
			"cannot change between a hosted mode and one that is not"),
		Entry("a toleration that the API server refuses", func(s *operatorv1.KlusterletSpec) {
			s.NodePlacement.Tolerations = []corev1.Toleration{{Operator: "Sometimes"}}
		}, "tolerations[0].operator"),
	)

	It("does not stop the old agents for a move that would fail", func(ctx SpecContext) {
		before, good := must(k.deployment("agent")(ctx)), k.Spec.DeepCopy()
		k.edit(ctx, func() {
			k.Spec.DeployOption.Mode, k.Spec.NodePlacement.Tolerations = operatorv1.InstallModeDefault, []corev1.Toleration{{Operator: "Sometimes"}}
		})
		k.refused(ctx, "the old agents were left running", "tolerations[0].operator")
		Expect(stays(local, before)(ctx)).To(BeTrue())
		k.edit(ctx, func() { k.Spec = *good })
		k.applied(ctx)
	})

	It("refuses another Klusterlet's namespace, and takes nothing of it along when deleted", func(ctx SpecContext) {
		k.putSecret(ctx, hubSecret, []byte("theirs"))
		other := newKlusterlet("bad-neighbour", operatorv1.InstallModeSingleton).withoutAgents().create(ctx).applied(ctx)
		own := other.namespace()
		other.edit(ctx, func() { other.Spec.Namespace = k.Spec.Namespace })
		other.refused(ctx, "is the namespace of Klusterlet bad")
		other.delete(ctx)
		Expect(stays(local, namespace(own))(ctx)).To(BeFalse())
		Expect(stays(local, namespace(k.namespace()))(ctx)).To(BeTrue())
		Expect(stays(local, secret(k.namespace(), hubSecret))(ctx)).To(BeTrue())
	})

	It("survives a value that the schema admits and the Go types do not", func(ctx SpecContext) {
		raw := &unstructured.Unstructured{}
		raw.SetGroupVersionKind(schema.GroupVersion(operatorv1.GroupVersion).WithKind("Klusterlet"))
		raw.SetName(k.Name)
		interval := func(value string) {
			patch := `{"spec":{"workConfiguration":{"statusSyncInterval":"` + value + `"}}}`
			Expect(local.Client.Patch(ctx, raw, client.RawPatch(types.MergePatchType, []byte(patch)))).To(Succeed())
		}
		interval("99999999999h")
		Eventually(ctx, func() (any, error) {
			err := local.Client.Get(ctx, client.ObjectKeyFromObject(raw), raw)
			conditions, _, _ := unstructured.NestedSlice(raw.Object, "status", "conditions")
			return conditions, err
		}).Should(ContainElement(HaveKeyWithValue("message", And(ContainSubstring("spec.workConfiguration"), ContainSubstring("99999999999h")))))
		interval("9s")
		Eventually(ctx, k.deployment("agent")).Should(haveArgs("--status-sync-interval=9s"))
	})

	It("can still be deleted, with all that was made for it", func(ctx SpecContext) {
		k.edit(ctx, func() {
			k.withGate("MultipleHubs")
			k.Spec.DeployOption.Mode, k.Spec.Namespace = operatorv1.InstallModeHosted, "open-cluster-management-elsewhere"
		})
		k.refused(ctx)
		k.delete(ctx)
		Expect(ownedBy(ctx, local, k.Name)).To(BeEmpty())
	})
})
