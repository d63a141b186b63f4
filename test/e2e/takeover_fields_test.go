//go:build e2e

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/podlab"
)

// fieldsWithoutValues are set by hand, because the reference's chart has no value for most of them.
const fieldsWithoutValues = `
spec:
  deployOption: {reportHostingCluster: Enable}
  hubApiServerHostAlias: {hostname: unused.example.test, ip: 192.0.2.1}
  nodePlacement: {nodeSelector: {kubernetes.io/os: linux}}
  registrationConfiguration: {clusterLabels: {site: north}, clientCertExpirationSeconds: 7200}
  workConfiguration:
    featureGates:
    - {feature: ManifestWorkApplyLogs, mode: Enable}
    - {feature: ManifestWorkApplyMetrics, mode: Enable}
    - {feature: ManifestWorkExpectedOwner, mode: Enable}
  agentConfiguration:
    bindConfiguration: {hostNetwork: true, healthProbePort: 9443}
    workAgentConfiguration: {bindConfiguration: {hostNetwork: true, healthProbePort: 9444}}
`

var _ = DescribeTable("A takeover from the reference and a return keep hostNetwork and every other field", func(ctx SpecContext, name, mode, helm string, ports []int) {
	t := newTakeover(ctx, name, mode, helm)
	expectHostPorts := func(ctx context.Context) {
		GinkgoHelper()
		Eventually(ctx, listAgentHostPorts).Should(ConsistOf(ports))
	}

	t.joinWithHostNetwork(ctx)
	expectHostPorts(ctx)
	works, spec := deliverEachStrategy(ctx, name, "old"), t.getSpecWithoutImages(ctx)

	t.follow(ctx, "migrating.md", "Before you start")
	t.follow(ctx, "migrating.md", "From a Helm release")
	t.expectHandover(ctx, lab.Image, lab.Image, works)
	Expect(t.getSpecWithoutImages(ctx)).To(BeComparableTo(spec))
	expectHostPorts(ctx)
	t.expectHostingClaim(ctx)

	t.follow(ctx, "migrating.md", "Roll back a Helm release")
	t.expectHandover(ctx, harness.ReferenceRegistry, harness.ReferenceRegistry, works)
	Expect(t.getSpecWithoutImages(ctx)).To(BeComparableTo(spec))
	expectHostPorts(ctx)
},
	Entry("in Singleton mode, with Helm 3", "fields-single", "Singleton", "helm", []int{9443}),
	Entry("in Default mode, with Helm 4", "fields-split", "Default", os.Getenv("HELM4_BIN"), []int{9443, 9444}),
)

var _ = It("Where only the node has a route to the hub, the operator confirms the reference's agent and goes back to it", func(ctx SpecContext) {
	proxy, err := lab.Hub.StartLoopbackProxy()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(proxy.Stop)
	t := newTakeover(ctx, "node-route", "Singleton", "helm", func(c *clientcmdapi.Cluster) { c.Server = proxy.URL() })
	t.joinWithHostNetwork(ctx)
	Expect(lab.Node.ImportBadImages(ctx)).To(Succeed())
	// The reference's operator replaces the pod after the join, to add this flag.
	Eventually(ctx, func(g Gomega) {
		g.Expect(lab.Pods(ctx, harness.AgentNamespace, "klusterlet-agent")).To(ConsistOf(
			HaveField("Spec.Containers", ConsistOf(HaveField("Args", ContainElement(HavePrefix("--hub-cluster-name")))))))
		expectRolledOut(ctx, g, harness.AgentNamespace, harness.ReferenceRegistry)
	}).Should(Succeed())

	// The operator keeps the reference's ClusterRole, which allows no list of pods.
	t.run(ctx, `kubectl annotate klusterlet klusterlet klusterlet.open-cluster-management.io/rollback-timeout=20s
		kubectl -n open-cluster-management set image deployment/klusterlet klusterlet="$IMAGE"`)
	t.changeImage(ctx, podlab.ReferenceImage("registration-operator"), "RevisionConfirmed", HaveField("Reason", "Confirmed"),
		HaveField("Message", And(ContainSubstring("found running"), ContainSubstring("as the operator renders them"), Not(ContainSubstring("rolled back")))))
	Expect(lab.Managed.Holds(&operatorv1.Klusterlet{Name: "klusterlet"}, "HubConnectionDegraded", metav1.ConditionTrue)(ctx)).To(Succeed())

	t.changeImage(ctx, podlab.MuteImage, "Applied", HaveField("Reason", "RolledBack"))
	deliverEachStrategy(ctx, t.cluster.Name, "after")
})

// joinWithHostNetwork installs the reference on its own CRD, and sets fieldsWithoutValues.
func (t *takeover) joinWithHostNetwork(ctx context.Context) {
	GinkgoHelper()
	crds, err := filepath.Glob(filepath.Join(harness.ReferenceChartDir(), "crds", "*klusterlets*"))
	Expect(crds, err).To(HaveLen(1))
	crd, err := os.ReadFile(crds[0])
	Expect(err).NotTo(HaveOccurred())
	if !strings.Contains(string(crd), "agentConfiguration:") {
		Skip("this reference has no agentConfiguration")
	}
	t.run(ctx, "kubectl delete crd klusterlets.operator.open-cluster-management.io --ignore-not-found; helm install --create-namespace $FORCE"+referenceValues)
	t.run(ctx, "kubectl patch klusterlet klusterlet --type merge -p '"+fieldsWithoutValues+"'")
	t.joinAndRecord(ctx)
}

// listAgentHostPorts returns the host port of each agent pod, or 0 for one that is not in the host's network.
func listAgentHostPorts(ctx context.Context) (ports []int, err error) {
	pods := &corev1.PodList{}
	err = lab.Managed.Client.List(ctx, pods, client.InNamespace(harness.AgentNamespace))
	for _, pod := range pods.Items {
		port := 0
		if pod.Spec.HostNetwork {
			port = int(pod.Spec.Containers[0].Ports[0].HostPort)
		}
		ports = append(ports, port)
	}
	return ports, err
}

func (t *takeover) getSpecWithoutImages(ctx context.Context) map[string]any {
	GinkgoHelper()
	var spec map[string]any
	Expect(yaml.Unmarshal([]byte(t.run(ctx, "kubectl get klusterlet klusterlet -o jsonpath={.spec}")), &spec)).To(Succeed())
	for _, field := range []string{"imagePullSpec", "registrationImagePullSpec", "workImagePullSpec"} {
		unstructured.RemoveNestedField(spec, field)
	}
	return spec
}

func (t *takeover) expectHostingClaim(ctx context.Context) {
	GinkgoHelper()
	Eventually(ctx, func() ([]clusterv1.ManagedClusterClaim, error) {
		cluster := &clusterv1.ManagedCluster{}
		err := lab.Hub.Client.Get(ctx, client.ObjectKeyFromObject(t.cluster), cluster)
		return cluster.Status.ClusterClaims, err
	}).Should(ContainElement(clusterv1.ManagedClusterClaim{Name: "hosting-cluster.open-cluster-management.io", Value: t.cluster.Name}))
}
