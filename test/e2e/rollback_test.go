//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/podlab"
)

var _ = Describe("A bad change that the hub sends", Ordered, func() {
	const name, defaultResources = "changes", ", resourceRequirement: {type: Default}"
	klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
	work := harness.NewWork(name, "klusterlet")
	var alias string

	// send has the hub apply a Klusterlet with these annotations and fields, and waits until the site has taken it.
	send := func(ctx context.Context, annotations, spec string) {
		GinkgoHelper()
		objects, err := harness.DecodeYAML(fmt.Sprintf("---\n{apiVersion: operator.open-cluster-management.io/v1, kind: Klusterlet, "+
			"metadata: {name: klusterlet, annotations: {%s}}, spec: {%s}}", annotations, spec))
		Expect(err).NotTo(HaveOccurred())
		patch := client.MergeFrom(work.DeepCopy())
		work.Spec.Workload.Manifests = harness.Manifests(objects[0])
		Expect(lab.Hub.Client.Patch(ctx, work, patch)).To(Succeed())
		Eventually(ctx, lab.Hub.Holds(work, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
	}
	withImage := func(image string) string { return alias + ", imagePullSpec: " + image + defaultResources }
	confirmed := func(ctx context.Context) {
		GinkgoHelper()
		Eventually(ctx, lab.Managed.Holds(klusterlet, "Applied", metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, lab.Managed.Holds(klusterlet, "RevisionConfirmed", metav1.ConditionTrue)).Should(Succeed())
	}
	expectRefused := func(ctx context.Context, reason, cause string) {
		GinkgoHelper()
		Eventually(ctx, func(g Gomega) {
			applied, err := lab.Managed.Condition(ctx, klusterlet, "Applied")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(applied).To(And(HaveField("ObservedGeneration", klusterlet.Generation), HaveField("Reason", reason), HaveField("Message", MatchRegexp(cause))))
		}).Should(Succeed())
	}

	BeforeAll(func(ctx SpecContext) {
		if lab.Node == nil {
			Skip("an existing cluster does not have the bad images")
		}
		Expect(lab.Node.ImportBadImages(ctx)).To(Succeed())
		server, err := url.Parse(lab.Hub.Server)
		Expect(err).NotTo(HaveOccurred())
		if harness.OverGRPC() {
			server.Host = lab.Hub.GRPC
		}
		bootstrap, err := lab.Hub.NewBootstrap(ctx, harness.AutoApprove, func(c *clientcmdapi.Cluster) {
			c.Server = "https://" + lab.Hub.DNSName + ":" + server.Port()
		})
		Expect(err).NotTo(HaveOccurred())
		alias = fmt.Sprintf("hubApiServerHostAlias: {hostname: %s, ip: %s}", lab.Hub.DNSName, lab.Address)
		Expect(lab.InstallChart(ctx, name, bootstrap.Kubeconfig, "--set", "agent.rollback.timeout=20s",
			"--set", "klusterlet.hubApiServerHostAlias.hostname="+lab.Hub.DNSName+",klusterlet.hubApiServerHostAlias.ip="+lab.Address,
			"--set-json", `agent.extraWorkRules=[{"apiGroups":["operator.open-cluster-management.io"],"resources":["klusterlets"],"verbs":["*"]}]`,
		)).To(Succeed())
		confirmed(ctx)

		work.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
		work.Spec.ManifestConfigs = []workv1.ManifestConfigOption{{
			ResourceIdentifier: workv1.ResourceIdentifier{Group: operatorv1.GroupName, Resource: "klusterlets", Name: klusterlet.Name},
			UpdateStrategy:     &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeServerSideApply, ServerSideApply: &workv1.ServerSideApplyConfig{Force: true}},
		}}
		work.Spec.Workload.Manifests = harness.Manifests(harness.NewConfigMap("default", name, ""))
		Expect(lab.Hub.Client.Create(ctx, work)).To(Succeed())
	})

	DescribeTable("leaves the site in reach, and can be corrected from there", func(ctx SpecContext, change func() (annotations, spec string), reason, cause string) {
		annotations, spec := change()
		send(ctx, annotations, spec)
		expectRefused(ctx, reason, cause)
		send(ctx, "", withImage(lab.Image))
		confirmed(ctx)
	},
		Entry("a wrong alias", func() (string, string) {
			return "", fmt.Sprintf("hubApiServerHostAlias: {hostname: %s, ip: 127.0.0.1}, imagePullSpec: %s", lab.Hub.DNSName, lab.Image+defaultResources)
		}, "ChangeHeld", "hubApiServerHostAlias.*TCP step"),
		Entry("a wrong proxy", func() (string, string) {
			return `klusterlet.open-cluster-management.io/https-proxy: "http://127.0.0.1:9"`, withImage(lab.Image)
		}, "ChangeHeld", "https-proxy.*Proxy step"),
		Entry("an image that is missing", func() (string, string) { return "", withImage(harness.ProductRepository + ":missing") }, "RolledBack", "cannot pull"),
		Entry("an image that crashes", func() (string, string) { return "", withImage(podlab.CrashingImage) }, "RolledBack", "applet not found"),
		Entry("an image that is mute", func() (string, string) { return "", withImage(podlab.MuteImage) }, "RolledBack", "no new pod has become the leader"),
		Entry("too little memory", func() (string, string) {
			return "", strings.Replace(withImage(lab.Image), "type: Default", "type: ResourceRequirement, resourceRequirements: {limits: {memory: 8Mi}}", 1)
		}, "RolledBack", "spec.resourceRequirement.*out of memory"),
	)

	It("is undone with hostNetwork, where the old pod stops before the new one starts", func(ctx SpecContext) {
		const freePort, kubeletPort = 9443, 10250
		onHostPort := func(port int) string {
			return fmt.Sprintf(", agentConfiguration: {bindConfiguration: {hostNetwork: true, healthProbePort: %d}}", port)
		}
		send(ctx, "", withImage(lab.Image)+onHostPort(kubeletPort))
		expectRefused(ctx, "RolledBack", "spec.agentConfiguration.*address already in use")
		Eventually(ctx, listAgentHostPorts).Should(ConsistOf(0))

		send(ctx, "", withImage(lab.Image)+onHostPort(freePort))
		confirmed(ctx)
		Eventually(ctx, listAgentHostPorts).Should(ConsistOf(freePort))

		// The pod that cannot start holds the port, so the rollback must not surge either.
		send(ctx, "", withImage(harness.ProductRepository+":missing")+onHostPort(freePort))
		expectRefused(ctx, "RolledBack", "cannot pull")
		send(ctx, "", withImage(lab.Image))
		confirmed(ctx)
	})

	It("leaves the agents alone if an upgrade brings an image that is mute as the operator too", func(ctx SpecContext) {
		// Its pods would not do, since those of the last change may still be there.
		agents := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: harness.AgentNamespace, Name: "klusterlet-agent"}}
		generation := func() (int64, error) {
			err := lab.Managed.Client.Get(ctx, client.ObjectKeyFromObject(agents), agents)
			return agents.Generation, err
		}
		before, err := generation()
		Expect(err).NotTo(HaveOccurred())
		Expect(lab.Managed.Helm(ctx, "upgrade", "klusterlet", harness.ChartDir(), "--reuse-values", "--wait",
			"--set", "images.overrides.operatorImage="+podlab.MuteImage)).Error().NotTo(HaveOccurred())
		Eventually(ctx, lab.Pods).WithArguments(harness.OperatorNamespace, "klusterlet").
			Should(HaveExactElements(HaveField("Spec.Containers", HaveExactElements(HaveField("Image", podlab.MuteImage)))))
		Expect(generation()).To(Equal(before))
		Expect(lab.Managed.Helm(ctx, "rollback", "klusterlet", "--wait")).Error().NotTo(HaveOccurred())
		confirmed(ctx)
	})
})
