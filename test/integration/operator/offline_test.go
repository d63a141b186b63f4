package operator

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// joinThrough joins by way of a proxy that can cut the cluster off, and returns its managed cluster.
func (k klusterlet) joinThrough(ctx context.Context) (uplink *harness.Proxy, managed *harness.Cluster) {
	GinkgoHelper()
	uplink, managed = must(env.Hub.StartHTTPProxy(nil)), local
	DeferCleanup(uplink.Stop)
	// Loopback is never proxied. A URL of its own also keeps the AppliedManifestWorks apart from other Klusterlets'.
	_, port, _ := strings.Cut(uplink.Address, ":")
	k.annotate("https-proxy", uplink.URL()).putSecret(ctx, bootstrapSecret, newBootstrap(ctx, harness.AutoApprove, server("https://"+env.Hub.DNSName+":"+port)).Kubeconfig)
	if k.namespace() == k.Name {
		managed = remote
		k.putSecret(ctx, externalSecret, adminKubeconfig(remote))
	}
	k.create(ctx).joined(ctx)
	return uplink, managed
}

func storedCopies(managed *harness.Cluster, namespace string) func(context.Context) (int, error) {
	return func(ctx context.Context) (int, error) {
		var copies corev1.SecretList
		err := managed.Client.List(ctx, &copies, client.InNamespace(namespace), client.HasLabels{setting + "work-copy"})
		return len(copies.Items), err
	}
}

var _ = Describe("A site that is cut off from its hub", func() {
	DescribeTable("is repaired by new pods, also in another namespace, and says so", func(ctx SpecContext, name string, mode operatorv1.InstallMode, move bool) {
		k := newKlusterlet(name, mode)
		uplink, managed := k.joinThrough(ctx)
		delivered := deliver(ctx, managed, name, name)
		Eventually(ctx, storedCopies(managed, k.Spec.Namespace)).Should(Equal(1))
		k.await(ctx, "RunningFromCopies", metav1.ConditionFalse, "NoCopyInUse")

		Expect(uplink.SetMode(harness.Refuse)).To(Succeed())
		old := env.Node.Pods(k.namespace(), "")
		if move {
			k.edit(ctx, func() { k.Spec.Namespace += "-moved" })
		} else {
			Expect(local.Client.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(k.namespace()))).To(Succeed())
		}
		for _, pod := range old {
			Eventually(ctx, pod.Process().Done()).Should(BeClosed())
		}
		Expect(managed.Client.Delete(ctx, delivered)).To(Succeed())
		Eventually(ctx, exists(managed, delivered)).Should(BeTrue())
		k.await(ctx, "RunningFromCopies", metav1.ConditionTrue, "WorksNotCurrent", "have not been known since 20", "nothing pruned: 1")
		Eventually(ctx, func() (since float64) {
			for _, pod := range env.Node.Pods(k.namespace(), "") {
				sample, _ := pod.Sample(ctx, "klusterlet_work_offline_since_timestamp_seconds")
				since = max(since, sample)
			}
			return since
		}).Should(BeNumerically(">", 0))

		Expect(uplink.SetMode(harness.Forward)).To(Succeed())
		k.await(ctx, "RunningFromCopies", metav1.ConditionFalse, "NoCopyInUse")
	},
		Entry("in Singleton mode", "offline-singleton", operatorv1.InstallModeSingleton, false),
		Entry("in Default mode", "offline-default", operatorv1.InstallModeDefault, true),
		Entry("in Hosted mode", "offline-hosted", operatorv1.InstallModeHosted, false),
		Entry("in SingletonHosted mode", "offline-singleton-hosted", operatorv1.InstallModeSingletonHosted, true),
	)

	It("is repaired while its CSR waits for approval", func(ctx SpecContext) {
		k := newKlusterlet("offline-csr", operatorv1.InstallModeSingleton)
		k.joinThrough(ctx)
		delivered := deliver(ctx, local, k.Name, k.Name)
		Eventually(ctx, storedCopies(local, k.namespace())).Should(Equal(1))
		env.Hub.HoldSigning(k.Name, true)
		old := must(env.Node.Leader(ctx, k.namespace(), "klusterlet-agent"))
		Expect(local.Client.Delete(ctx, secret(k.namespace(), hubSecret))).To(Succeed())
		Expect(local.Client.Delete(ctx, old.DeepCopy())).To(Succeed())
		Eventually(ctx, old.Process().Done()).Should(BeClosed())

		Expect(local.Client.Delete(ctx, delivered)).To(Succeed())
		Eventually(ctx, exists(local, delivered)).Should(BeTrue())
		k.await(ctx, "HubRegistered", metav1.ConditionFalse, "AwaitingApproval")
	})

	It("leaves no copy in a namespace that outlasts the Klusterlet", func(ctx SpecContext) {
		k := newKlusterlet("offline-kept", operatorv1.InstallModeSingleton)
		k.Annotations = map[string]string{"meta.helm.sh/release-namespace": k.namespace()}
		k.joinThrough(ctx)
		delivered := deliver(ctx, local, k.Name, k.Name)
		Eventually(ctx, storedCopies(local, k.namespace())).Should(Equal(1))
		k.delete(ctx)
		Expect(exists(local, secret(k.namespace(), bootstrapSecret))(ctx)).To(BeTrue())
		Expect(storedCopies(local, k.namespace())(ctx)).To(BeZero())
		Expect(ownedBy(ctx, local, k.Name)).To(BeEmpty())
		Expect(exists(local, delivered)(ctx)).To(BeTrue())
	})
})
