//go:build e2e

package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("A default installation", func() {
	It("joins the hub, runs a delivered Deployment and removes it with its work", func(ctx SpecContext) {
		const name = "deliver"
		By("installing the chart")
		bootstrap, err := lab.Hub.NewBootstrap(ctx, harness.AutoApprove)
		Expect(err).NotTo(HaveOccurred())
		Expect(lab.InstallChart(ctx, name, bootstrap.Kubeconfig)).To(Succeed())

		By("waiting for the cluster to join")
		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
		Eventually(ctx, lab.Hub.Holds(cluster, clusterv1.ManagedClusterConditionJoined, metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, lab.Hub.Holds(cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)).Should(Succeed())
		klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
		Eventually(ctx, lab.Managed.Holds(klusterlet, "Available", metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, lab.Managed.Holds(klusterlet, "HubConnectionDegraded", metav1.ConditionFalse)).Should(Succeed())

		By("delivering a Deployment")
		work := harness.NewWork(name, "sleeper", sleeperDeployment(name))
		Expect(lab.Hub.Client.Create(ctx, work)).To(Succeed())
		Eventually(ctx, lab.Hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue)).Should(Succeed())
		pods := func(ctx context.Context) ([]corev1.Pod, error) {
			var list corev1.PodList
			err := lab.Managed.Client.List(ctx, &list, client.InNamespace("default"), client.MatchingLabels{"app": name})
			return list.Items, err
		}
		Eventually(ctx, pods).Should(ConsistOf(HaveField("Status.Phase", corev1.PodRunning)))

		By("deleting the work")
		Expect(lab.Hub.Client.Delete(ctx, work)).To(Succeed())
		Eventually(ctx, pods).Should(BeEmpty())
		Eventually(ctx, func(ctx context.Context) error {
			return lab.Hub.Client.Get(ctx, client.ObjectKeyFromObject(work), work)
		}).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))

		By("checking that nothing crashed on the way")
		for namespace, app := range map[string]string{harness.OperatorNamespace: "klusterlet", harness.AgentNamespace: "klusterlet-agent"} {
			Expect(lab.Pods(ctx, namespace, app)).To(And(
				Not(BeEmpty()), HaveEach(HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", BeZero()))))))
		}
	})
})

// sleeperDeployment is a Deployment in the default namespace with one idle pod, labelled app=name.
func sleeperDeployment(name string) *appsv1.Deployment {
	labels := map[string]string{"app": name}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec: corev1.PodSpec{
					// As process 1, sleep ignores SIGTERM.
					TerminationGracePeriodSeconds: ptr.To[int64](1),
					Containers:                    []corev1.Container{{Name: "sleep", Image: lab.WorkloadImage, Command: []string{"sleep", "inf"}}},
				},
			},
		},
	}
}
