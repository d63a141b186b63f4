//go:build e2e

package e2e

import (
	"context"
	"net/url"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("The modes of a Klusterlet", Ordered, func() {
	const name = "modes"
	klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
	patch := func(ctx context.Context, spec string) {
		GinkgoHelper()
		Expect(lab.Managed.Client.Patch(ctx, klusterlet, client.RawPatch(types.MergePatchType, []byte(`{"spec":`+spec+`}`)))).To(Succeed())
	}
	serves := func(ctx context.Context, k *operatorv1.Klusterlet, managed *harness.Cluster, cluster, workName string) {
		GinkgoHelper()
		Eventually(ctx, lab.Managed.Holds(k, "Available", metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, lab.Managed.Holds(k, "HubConnectionDegraded", metav1.ConditionFalse)).Should(Succeed())
		work := harness.NewWork(cluster, workName, harness.NewConfigMap("default", workName, "delivered"))
		Expect(lab.Hub.Client.Create(ctx, work)).To(Succeed())
		Eventually(ctx, lab.Hub.Holds(work, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
		Expect(managed.Client.Get(ctx, harness.Key("default", workName), &corev1.ConfigMap{})).To(Succeed())
	}

	It("says DNS for a hub name that no resolver knows, and joins in Singleton mode with a host alias", func(ctx SpecContext) {
		server, err := url.Parse(lab.Hub.Server)
		Expect(err).NotTo(HaveOccurred())
		bootstrap, err := lab.Hub.NewBootstrap(ctx, harness.AutoApprove, func(c *clientcmdapi.Cluster) {
			c.Server = "https://" + lab.Hub.DNSName + ":" + server.Port()
		})
		Expect(err).NotTo(HaveOccurred())
		Expect(lab.InstallChart(ctx, name, bootstrap.Kubeconfig)).To(Succeed())
		Eventually(ctx, func() (metav1.Condition, error) {
			return lab.Managed.Condition(ctx, klusterlet, "HubConnectionDegraded")
		}).Should(And(
			HaveField("Status", metav1.ConditionTrue), HaveField("Message", And(ContainSubstring(lab.Hub.DNSName), ContainSubstring("DNS step")))))

		patch(ctx, `{"hubApiServerHostAlias":{"hostname":"`+lab.Hub.DNSName+`","ip":"`+lab.Address+`"}}`)
		serves(ctx, klusterlet, lab.Managed, name, "modes-singleton")
		Expect(lab.Pods(ctx, harness.OperatorNamespace, "klusterlet")).To(ConsistOf(HaveField("Spec.HostAliases", BeEmpty())))
	})

	It("changes to Default mode with the same certificate", func(ctx SpecContext) {
		patch(ctx, `{"deployOption":{"mode":"Default"}}`)
		serves(ctx, klusterlet, lab.Managed, name, "modes-default")
		Expect(lab.Pods(ctx, harness.AgentNamespace, "klusterlet-agent")).To(BeEmpty())
		for _, app := range []string{"klusterlet-registration-agent", "klusterlet-manifestwork-agent"} {
			Expect(lab.Pods(ctx, harness.AgentNamespace, app)).To(ConsistOf(HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", BeZero())))))
		}
		Expect(lab.Hub.CSRs(ctx, name)).To(HaveLen(1))
		Expect(lab.Managed.Client.Get(ctx, harness.Key("default", "modes-singleton"), &corev1.ConfigMap{})).To(Succeed())
	})

	It("hosts the agent of another cluster in SingletonHosted mode", func(ctx SpecContext) {
		const guestName = "modes-guest"
		guest, err := lab.StartCluster(ctx, guestName)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(guest.Stop)
		admin, err := os.ReadFile(guest.Kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		bootstrap, err := lab.Hub.NewBootstrap(ctx, harness.AutoApprove)
		Expect(err).NotTo(HaveOccurred())
		file := func(name string, content []byte) string {
			path := filepath.Join(GinkgoT().TempDir(), name)
			Expect(os.WriteFile(path, content, 0o600)).To(Succeed())
			return path
		}

		_, err = lab.Managed.Helm(ctx, "install", "guest", harness.ChartDir(),
			"--set", "klusterlet.mode=SingletonHosted", "--set", "klusterlet.name=klusterlet-guest", "--set", "klusterlet.clusterName="+guestName,
			"--set", "images.overrides.operatorImage="+lab.Image,
			"--set-file", "bootstrapHubKubeConfig="+file("bootstrap", bootstrap.Kubeconfig),
			"--set-file", "externalManagedKubeConfig="+file("admin", admin))
		Expect(err).NotTo(HaveOccurred())
		hosted := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet-guest"}}
		serves(ctx, hosted, guest, guestName, "modes-hosted")

		_, err = lab.Managed.Helm(ctx, "uninstall", "guest")
		Expect(err).NotTo(HaveOccurred())
		Expect(lab.Pods(ctx, hosted.Name, "klusterlet-agent")).To(BeEmpty())
		Expect(guest.Client.Get(ctx, harness.Key("default", "modes-hosted"), &corev1.ConfigMap{})).To(Succeed())
	})
})
