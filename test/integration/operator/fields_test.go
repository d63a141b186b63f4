package operator

import (
	"context"
	"encoding/json"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// patchSpec sets fields that the API module's type lacks.
func (k klusterlet) patchSpec(ctx context.Context, spec string) {
	GinkgoHelper()
	Expect(local.Client.Patch(ctx, k.Klusterlet, client.RawPatch(types.MergePatchType, []byte(`{"spec":`+spec+`}`)), client.FieldValidation("Strict"))).To(Succeed())
}

var _ = Describe("A Klusterlet's newer fields", func() {
	It("names one that the operator does not implement, in a condition and on the hub", func(ctx SpecContext) {
		Expect(local.AddKlusterletField(ctx, "futureField", json.RawMessage(`{"type":"string","default":"Off"}`))).To(Succeed())
		DeferCleanup(func(ctx SpecContext) { Expect(local.RemoveKlusterletField(ctx, "futureField")).To(Succeed()) })
		k := newKlusterlet("future", operatorv1.InstallModeSingleton).withBootstrap(ctx, harness.AutoApprove).create(ctx)
		k.joined(ctx)
		k.await(ctx, "ValidFields", metav1.ConditionTrue, "AllFieldsSupported")

		k.patchSpec(ctx, `{"futureField":"On"}`)
		k.applied(ctx).await(ctx, "ValidFields", metav1.ConditionFalse, "UnsupportedField", "spec.futureField")
		Eventually(ctx, env.Hub.Condition).WithArguments(&clusterv1.ManagedCluster{Name: k.Name}, "KlusterletDegraded").
			Should(And(HaveField("Status", metav1.ConditionTrue), HaveField("Message", MatchRegexp(`UnsupportedField: .*spec\.futureField`))))

		k.patchSpec(ctx, `{"futureField":null}`)
		k.await(ctx, "ValidFields", metav1.ConditionTrue, "AllFieldsSupported")
	})

	It("removes the role from the ServiceAccount for Pod Identity, whoever set it", func(ctx SpecContext) {
		const roleAnnotation = "eks.amazonaws.com/role-arn"
		k := newKlusterlet("pod-identity", operatorv1.InstallModeSingleton).withoutAgents()
		k.Spec.RegistrationConfiguration.RegistrationDriver = operatorv1.RegistrationDriver{AuthType: operatorv1.AwsIrsaAuthType, AwsIrsa: &operatorv1.AwsIrsa{
			HubClusterArn: "arn:aws:eks:eu-north-1:123456789012:cluster/hub", ManagedClusterArn: "arn:aws:eks:eu-north-1:123456789012:cluster/edge",
		}}
		account := &corev1.ServiceAccount{ObjectMeta: named(k.namespace(), k.Name+"-work-sa")}
		setSource := func(source string) {
			k.patchSpec(ctx, fmt.Sprintf(`{"registrationConfiguration":{"registrationDriver":{"awsIrsa":{"credentialSource":%q}}}}`, source))
			k.applied(ctx)
		}
		k.create(ctx).applied(ctx)
		Expect(read(local, account)(ctx)).To(HaveField("Annotations", HaveKey(roleAnnotation)))

		setSource("PodIdentity")
		Expect(read(local, account)(ctx)).NotTo(HaveField("Annotations", HaveKey(roleAnnotation)))
		Expect(k.deployment("agent")(ctx)).To(HaveField("Spec.Template.Annotations", HaveKeyWithValue("open-cluster-management.io/aws-credential-source", "PodIdentity")))
		edit(ctx, local, account, func() { metav1.SetMetaDataAnnotation(&account.ObjectMeta, roleAnnotation, "another operator's") })
		Eventually(ctx, read(local, account)).ShouldNot(HaveField("Annotations", HaveKey(roleAnnotation)))

		setSource("IRSA")
		Expect(read(local, account)(ctx)).To(HaveField("Annotations", HaveKey(roleAnnotation)))
	})
})
