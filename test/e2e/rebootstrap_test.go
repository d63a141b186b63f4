//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("Rebootstrap", func() {
	const name = "rebootstrap"

	bootstrapFor := func(ctx context.Context, hub *harness.Hub, edits ...harness.ClusterEdit) []byte {
		bootstrap, err := hub.NewBootstrap(ctx, harness.AutoApprove, edits...)
		Expect(err).NotTo(HaveOccurred())
		return bootstrap.Kubeconfig
	}
	setSecret := func(ctx context.Context, secret string, kubeconfig []byte) {
		stored := &corev1.Secret{}
		Expect(lab.Managed.Client.Get(ctx, harness.Key(harness.AgentNamespace, secret), stored)).To(Succeed())
		stored.Data["kubeconfig"] = kubeconfig
		Expect(lab.Managed.Client.Update(ctx, stored)).To(Succeed())
	}
	registered := func(ctx context.Context) (metav1.Condition, error) {
		return lab.Managed.Condition(ctx, &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}, "HubRegistered")
	}
	expectServed := func(ctx context.Context, hub *harness.Hub, cluster string) {
		managed := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: cluster}}
		Eventually(ctx, hub.Holds(managed, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)).Should(Succeed())
		delivered := harness.NewConfigMap("default", cluster+"-from-"+hub.Name, "delivered")
		work := harness.NewWork(cluster, delivered.Name, delivered)
		Expect(hub.Client.Create(ctx, work)).To(Succeed())
		Eventually(ctx, hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, registered).Should(And(HaveField("Reason", "Joined"), HaveField("Message", ContainSubstring(hub.Server))))
	}
	// sameContainer returns a check that the agent's container is still the first one of its pod.
	sameContainer := func(ctx context.Context) func() {
		var pods []corev1.Pod
		Eventually(ctx, func(ctx context.Context) (_ []corev1.Pod, err error) {
			pods, err = lab.Pods(ctx, harness.AgentNamespace, "klusterlet-agent")
			return pods, err
		}).Should(HaveLen(1))
		return func() {
			Expect(lab.Pods(ctx, harness.AgentNamespace, "klusterlet-agent")).To(ConsistOf(And(
				HaveField("UID", pods[0].UID), HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", BeZero()))))))
		}
	}

	It("joins with a corrected secret, without a restart", func(ctx SpecContext) {
		wrongCA := func(c *clientcmdapi.Cluster) { c.CertificateAuthorityData = lab.Hubs[1].ServingCA.CertPEM }
		Expect(lab.InstallChart(ctx, name, bootstrapFor(ctx, lab.Hub, wrongCA))).To(Succeed())
		Eventually(ctx, registered).Should(And(HaveField("Reason", "Bootstrapping"), HaveField("Message", ContainSubstring("TLS"))))
		expectNoRestart := sameContainer(ctx)

		setSecret(ctx, "bootstrap-hub-kubeconfig", bootstrapFor(ctx, lab.Hub))
		expectServed(ctx, lab.Hub, name)
		expectNoRestart()
	})

	It("fails over at a denial, without a restart", func(ctx SpecContext) {
		const cluster = "failover"
		var args []string
		for i, secret := range []string{"first", "second"} {
			file := filepath.Join(GinkgoT().TempDir(), secret)
			Expect(os.WriteFile(file, bootstrapFor(ctx, lab.Hubs[i]), 0o600)).To(Succeed())
			entry := fmt.Sprintf("multiHubBootstrapHubKubeConfigs[%d]", i)
			args = append(args, "--set", entry+".name="+secret, "--set-file", entry+".kubeConfig="+file)
		}
		Expect(lab.InstallChart(ctx, cluster, nil, args...)).To(Succeed())
		expectServed(ctx, lab.Hubs[0], cluster)
		expectNoRestart := sameContainer(ctx)

		Expect(lab.Hubs[0].SetAccepted(ctx, cluster, false)).To(Succeed())
		expectServed(ctx, lab.Hubs[1], cluster)
		expectNoRestart()
		Expect(lab.Managed.Client.Get(ctx, harness.Key("default", cluster+"-from-"+lab.Hubs[0].Name), &corev1.ConfigMap{})).To(Succeed())
	})
})
