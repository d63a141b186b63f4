// Package parity compares the product with the reference implementation in OCM_BIN_DIR and OCM_CHART_DIR,
// and lists what the product lacks. It has no expected values of its own, so it works with any release.
package parity

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/operator"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

// The names of the two ManagedClusters. Both implementations' agents run on one API server.
const (
	referenceCluster = "reference"
	productCluster   = "product"
)

func TestParity(t *testing.T) {
	suite.Run(t, "Parity", 3*time.Minute, 250*time.Millisecond)
}

var _ = It("The product has every flag, feature gate, CRD field and well-known feedback value of the reference implementation", func(ctx SpecContext) {
	env := startEnvironment(ctx)
	installReference(ctx, env, "--set", "klusterlet.mode=Singleton")
	productCRDs := installProductAgent(ctx, env)

	gaps := slices.Concat(findCommandGaps(ctx), findCRDGaps(ctx, env.Managed, productCRDs), findFeedbackGaps(ctx, env))
	if len(gaps) > 0 {
		Fail("The product lacks:\n  " + strings.Join(gaps, "\n  "))
	}
})

// startEnvironment starts a hub and a managed cluster, or skips the spec if no reference was given.
func startEnvironment(ctx context.Context) *harness.Env {
	GinkgoHelper()
	if harness.ReferenceBinDir() == "" || harness.ReferenceChartDir() == "" {
		Skip("OCM_BIN_DIR and OCM_CHART_DIR are not set")
	}
	env, err := harness.Start(ctx)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
	return env
}

// installReference installs the reference chart, with the gate that adds the optional CRD, and waits for the join.
func installReference(ctx context.Context, env *harness.Env, helmArgs ...string) {
	GinkgoHelper()
	_, err := env.Managed.Helm(ctx, append([]string{
		"install", "klusterlet", harness.ReferenceChartDir(), "--create-namespace",
		"--set", "klusterlet.clusterName=" + referenceCluster + ",images.registry=" + harness.ReferenceRegistry,
		"--set-json", `klusterlet.registrationConfiguration.featureGates=[{"feature":"ClusterProperty","mode":"Enable"}]`,
		"--set-literal", "bootstrapHubKubeConfig=" + string(createBootstrapKubeconfig(ctx, env.Hub)),
	}, helmArgs...)...)
	Expect(err).NotTo(HaveOccurred())
	waitForJoin(ctx, env, referenceCluster)
}

// installProductAgent applies what the product's operator renders, except for the CRDs, which it returns.
func installProductAgent(ctx context.Context, env *harness.Env) (crds []*unstructured.Unstructured) {
	GinkgoHelper()
	const namespace = "open-cluster-management-" + productCluster
	objects, err := operator.Render(&operatorv1.Klusterlet{
		ObjectMeta: metav1.ObjectMeta{Name: productCluster, UID: productCluster},
		Spec: operatorv1.KlusterletSpec{
			ClusterName: productCluster, Namespace: namespace,
			DeployOption: operatorv1.KlusterletDeployOption{Mode: operatorv1.InstallModeSingleton},
			RegistrationConfiguration: &operatorv1.RegistrationConfiguration{
				FeatureGates: []operatorv1.FeatureGate{{Feature: "ClusterProperty", Mode: operatorv1.FeatureGateModeTypeEnable}},
			},
		},
	}, operator.RenderOptions{Nodes: 1, ControlPlaneNodes: 1})
	Expect(err).NotTo(HaveOccurred())
	for _, object := range objects {
		if object.GetKind() == "CustomResourceDefinition" {
			crds = append(crds, object)
		} else {
			Expect(env.Managed.Apply(ctx, object)).To(Succeed())
		}
	}
	Expect(env.Managed.Client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "bootstrap-hub-kubeconfig"},
		Data:       harness.BootstrapSecret(createBootstrapKubeconfig(ctx, env.Hub)),
	})).To(Succeed())
	waitForJoin(ctx, env, productCluster)
	return crds
}

func createBootstrapKubeconfig(ctx context.Context, hub *harness.Hub) []byte {
	GinkgoHelper()
	bootstrap, err := hub.NewBootstrap(ctx, harness.AutoApprove)
	Expect(err).NotTo(HaveOccurred())
	return bootstrap.Kubeconfig
}

func waitForJoin(ctx context.Context, env *harness.Env, name string) {
	GinkgoHelper()
	start, cluster := time.Now(), &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
	Eventually(ctx, env.Hub.Holds(cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)).
		Should(Succeed(), func() string { return env.Node.RecentLogs(start) })
}
