package parity

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

var _ = It("Under the reference operator and its RBAC, the product's agents report the hosting claim and an unsupported flag", func(ctx SpecContext) {
	env := startEnvironment(ctx)
	const image = harness.ProductRepository + ":parity"
	installReference(ctx, env, "--set", "klusterlet.mode=Default,images.overrides.registrationImage="+image+",images.overrides.workImage="+image)
	applyPatch := func(object client.Object, patchType types.PatchType, patch string) {
		GinkgoHelper()
		Expect(env.Managed.Client.Patch(ctx, object, client.RawPatch(patchType, []byte(patch)))).To(Succeed())
	}
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: referenceCluster}}

	klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
	applyPatch(klusterlet, types.MergePatchType, `{"spec":{"deployOption":{"reportHostingCluster":"Enable"}}}`)
	// The CRD of a release before v1.4.0 prunes the field.
	if klusterlet.Spec.DeployOption.ReportHostingCluster != "" {
		Eventually(ctx, func(ctx context.Context) ([]clusterv1.ManagedClusterClaim, error) {
			err := env.Hub.Client.Get(ctx, client.ObjectKeyFromObject(cluster), cluster)
			return cluster.Status.ClusterClaims, err
		}).Should(ContainElement(clusterv1.ManagedClusterClaim{Name: "hosting-cluster.open-cluster-management.io", Value: referenceCluster}))
	}

	By("stopping the operator, which would remove the flag")
	applyPatch(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: harness.OperatorNamespace, Name: "klusterlet"}}, types.MergePatchType, `{"spec":{"replicas":0}}`)
	Eventually(ctx, env.Node.Pods).WithArguments(harness.OperatorNamespace, "klusterlet").Should(BeEmpty())
	applyPatch(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: harness.AgentNamespace, Name: "klusterlet-work-agent"}}, types.JSONPatchType,
		`[{"op":"add","path":"/spec/template/spec/containers/0/args/-","value":"--future-flag=1"},{"op":"add","path":"/spec/replicas","value":1}]`)
	Eventually(ctx, env.Hub.Condition).WithArguments(cluster, "KlusterletDegraded").
		Should(And(HaveField("Reason", "UnsupportedFlag"), HaveField("Message", ContainSubstring("--future-flag"))))
})
