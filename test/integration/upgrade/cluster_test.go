package upgrade_test

import (
	"context"
	"fmt"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const (
	clusterName = "edge1"
	addOnName   = "viewer"
)

// With the default delay, an object that a version takes for edited would be rewritten after the spec has ended.
const values = `
bootstrapHubKubeConfig: %q
klusterlet: {clusterName: %s, mode: %s}
images: {overrides: {operatorImage: %q}}
agent:
  driftRepair: immediate
  extraWorkRules: [{apiGroups: ["*"], resources: [widgets], verbs: ["*"]}]
`

// cluster is a managed cluster with a hub of its own.
type cluster struct {
	*harness.Env
	mode operatorv1.InstallMode
	// delivered has the name of each call to deliver.
	delivered []string
}

// agentPods are the pods that do the two jobs. In Singleton mode they are one.
type agentPods struct{ registration, work *harness.LocalPod }

func startCluster(ctx context.Context, mode operatorv1.InstallMode, versions ...version) *cluster {
	GinkgoHelper()
	env, err := harness.Start(ctx)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
	DeferCleanup(func() {
		if CurrentSpecReport().Failed() {
			GinkgoWriter.Print(env.Node.RecentLogs(time.Time{}))
		}
	})
	for _, v := range versions {
		env.Managed.LoadImage(v.image, v.binary)
	}
	return &cluster{Env: env, mode: mode}
}

func (c *cluster) install(ctx context.Context, v version, approval harness.Approval) {
	bootstrap, err := c.Hub.NewBootstrap(ctx, approval)
	Expect(err).NotTo(HaveOccurred())
	file := c.Managed.Path("values.yaml")
	Expect(os.WriteFile(file, fmt.Appendf(nil, values, bootstrap.Kubeconfig, clusterName, c.mode, v.image), 0o600)).To(Succeed())
	Expect(c.Managed.Helm(ctx, "install", "klusterlet", v.chart, "--create-namespace", "--values", file)).Error().To(Succeed())
}

// upgrade runs the command of docs/upgrading.md.
func (c *cluster) upgrade(ctx context.Context, v version) {
	Expect(c.Managed.Helm(ctx, "upgrade", "klusterlet", v.chart, "--reset-then-reuse-values",
		"--set", "images.overrides.operatorImage="+v.image)).Error().To(Succeed())
}

func (c *cluster) awaitRegistered(ctx context.Context) {
	Eventually(ctx, c.Managed.Holds(klusterlet(), "HubRegistered", metav1.ConditionTrue)).Should(Succeed())
}

// expectOneCSR returns the CSR that the pod waits for, which must be the cluster's first.
func (c *cluster) expectOneCSR(ctx context.Context, pod *harness.LocalPod) string {
	Eventually(ctx, func() ([]harness.Request, error) {
		return c.Hub.Requests(0, func(r harness.Request) bool {
			return r.Sender() == pod.Name && r.Verb == "watch" && r.ObjectRef.Resource == "certificatesigningrequests"
		})
	}).ShouldNot(BeEmpty())
	requests, err := c.Hub.CSRs(ctx, clusterName)
	Expect(err).NotTo(HaveOccurred())
	Expect(requests).To(HaveLen(1))
	return requests[0].Name
}

// expectServedBy sees each role do its job with v. A version that did nothing would also touch nothing.
func (c *cluster) expectServedBy(ctx context.Context, v version, delivery string) {
	pods := c.awaitRollout(ctx, v)
	c.expectRegistration(ctx, pods)
	for _, name := range c.delivered {
		c.expectRepair(ctx, pods, name)
	}
	c.deliver(ctx, pods, delivery)
}

// awaitOperator waits until the operator of v has applied the Klusterlet. The last operator may have
// rolled the agents out already, and this one may do it again.
func (c *cluster) awaitOperator(ctx context.Context, v version) {
	c.awaitPod(ctx, v, harness.OperatorNamespace, "klusterlet")
	Expect(c.Managed.Client.Status().Patch(ctx, klusterlet(), dropConditions)).To(Succeed())
	Eventually(ctx, c.Managed.Holds(klusterlet(), operatorv1.ConditionKlusterletApplied, metav1.ConditionTrue)).Should(Succeed())
}

// awaitRollout waits until the operator and the agents run v, and the operator has reported on them.
func (c *cluster) awaitRollout(ctx context.Context, v version) agentPods {
	c.awaitOperator(ctx, v)
	var pods agentPods
	if c.mode == operatorv1.InstallModeSingleton {
		pods.registration = c.awaitPod(ctx, v, harness.AgentNamespace, "klusterlet-agent")
		pods.work = pods.registration
	} else {
		pods.registration = c.awaitPod(ctx, v, harness.AgentNamespace, "klusterlet-registration-agent")
		pods.work = c.awaitPod(ctx, v, harness.AgentNamespace, "klusterlet-work-agent")
	}
	Eventually(ctx, c.Managed.Holds(klusterlet(), operatorv1.ConditionKlusterletAvailable, metav1.ConditionTrue)).Should(Succeed())
	Eventually(ctx, c.Managed.Holds(klusterlet(), operatorv1.ConditionHubConnectionDegraded, metav1.ConditionFalse)).Should(Succeed())
	c.awaitRegistered(ctx)
	return pods
}

// awaitPod returns the only pod of a Deployment, once that runs v and leads.
func (c *cluster) awaitPod(ctx context.Context, v version, namespace, name string) *harness.LocalPod {
	var pods []*harness.LocalPod
	Eventually(ctx, func(g Gomega) {
		deployment := &appsv1.Deployment{}
		g.Expect(c.Managed.Client.Get(ctx, harness.Key(namespace, name), deployment)).To(Succeed())
		g.Expect(deployment.Status).To(And(HaveField("ObservedGeneration", deployment.Generation),
			HaveField("Replicas", int32(1)), HaveField("UpdatedReplicas", int32(1)), HaveField("AvailableReplicas", int32(1))))
		pods = c.Node.Pods(namespace, deployment.Spec.Selector.MatchLabels["app"])
		running := len(pods) // A failure would print whole pods.
		g.Expect(running).To(Equal(1), "running pods")
		g.Expect(pods[0].Spec.Containers[0].Image).To(Equal(v.image))
		g.Expect(pods[0].Sample(ctx, "klusterlet_leader")).To(BeEquivalentTo(1))
	}).Should(Succeed(), "Deployment %s", name)
	return pods[0]
}

// expectRegistration sees the agent renew its lease on the hub, and judge the add-on's certificate.
func (c *cluster) expectRegistration(ctx context.Context, pods agentPods) {
	Eventually(ctx, func() ([]harness.Request, error) {
		return c.Hub.Requests(0, func(r harness.Request) bool {
			return r.Sender() == pods.registration.Name && r.IsWrite() && r.ObjectRef.Name == "managed-cluster-lease" && r.ResponseStatus.Code == 200
		})
	}).ShouldNot(BeEmpty())

	addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: clusterName, Name: addOnName}}
	Expect(c.Hub.Client.Status().Patch(ctx, addOn, dropConditions)).To(Succeed())
	Eventually(ctx, c.Hub.Holds(addOn, "ClusterCertificateRotated", metav1.ConditionTrue)).Should(Succeed())
}

// dropConditions makes sure that a condition seen afterwards is not an earlier pod's.
var dropConditions = client.RawPatch(types.MergePatchType, []byte(`{"status":{"conditions":[]}}`))

func klusterlet() *operatorv1.Klusterlet {
	return &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
}
