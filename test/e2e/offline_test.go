//go:build e2e

package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("A site without its uplink", func() {
	It("has a deleted Deployment restored by a new pod of the agent", func(ctx SpecContext) {
		const name = "offline"
		uplink, err := lab.Hub.StartTCPProxy()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(uplink.Stop)
		bootstrap, err := lab.Hub.NewBootstrap(ctx, harness.AutoApprove, func(c *clientcmdapi.Cluster) { c.Server = uplink.URL() })
		Expect(err).NotTo(HaveOccurred())
		Expect(lab.InstallChart(ctx, name, bootstrap.Kubeconfig)).To(Succeed())
		sleeper := sleeperDeployment(name)
		work := harness.NewWork(name, "sleeper", sleeper)
		Eventually(ctx, func() error { return lab.Hub.Client.Create(ctx, work) }).Should(Succeed())
		Eventually(ctx, lab.Hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, func() ([]corev1.Pod, error) { return lab.Pods(ctx, "default", name) }).Should(HaveLen(1))

		Expect(uplink.SetMode(harness.Refuse)).To(Succeed())
		old, err := lab.Pods(ctx, harness.AgentNamespace, "klusterlet-agent")
		Expect(err).NotTo(HaveOccurred())
		Expect(lab.Managed.Client.Delete(ctx, &old[0])).To(Succeed())
		Eventually(ctx, func() error { return lab.Managed.Client.Get(ctx, client.ObjectKeyFromObject(&old[0]), &corev1.Pod{}) }).ShouldNot(Succeed())
		Expect(lab.Managed.Client.Delete(ctx, sleeper)).To(Succeed())

		Eventually(ctx, func() error { return lab.Managed.Client.Get(ctx, client.ObjectKeyFromObject(sleeper), sleeper) }).Should(Succeed())
		klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
		Eventually(ctx, lab.Managed.Holds(klusterlet, "RunningFromCopies", metav1.ConditionTrue)).Should(Succeed())

		Expect(uplink.SetMode(harness.Forward)).To(Succeed())
		Eventually(ctx, lab.Managed.Holds(klusterlet, "RunningFromCopies", metav1.ConditionFalse)).Should(Succeed())
	})
})
