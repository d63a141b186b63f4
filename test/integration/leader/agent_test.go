package leader

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const (
	annotationPrefix = "klusterlet.open-cluster-management.io/"
	agentApp         = "klusterlet-agent"
)

// agent is the Singleton agent of one spec's own Klusterlet, whose name is also its cluster's.
type agent struct {
	name, namespace string
	klusterlet      *operatorv1.Klusterlet
}

func startAgent(ctx context.Context, name string, replicas int, t timings, approval harness.Approval) *agent {
	GinkgoHelper()
	a := &agent{name: name, namespace: "open-cluster-management-" + name}
	a.klusterlet = &operatorv1.Klusterlet{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{
			annotationPrefix + "agent-replicas":                 fmt.Sprint(replicas),
			annotationPrefix + "leader-election-lease-duration": t.lease,
			annotationPrefix + "leader-election-renew-deadline": t.renew,
			annotationPrefix + "leader-election-retry-period":   t.retry,
		}},
		Spec: operatorv1.KlusterletSpec{
			Namespace: a.namespace, ClusterName: name,
			DeployOption: operatorv1.KlusterletDeployOption{Mode: operatorv1.InstallModeSingleton},
		},
	}
	Expect(env.Managed.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: a.namespace}})).To(Succeed())
	Expect(env.Managed.Client.Create(ctx, a.bootstrapSecret(ctx, "bootstrap-hub-kubeconfig", approval))).To(Succeed())
	Expect(env.Managed.Client.Create(ctx, a.klusterlet)).To(Succeed())
	DeferCleanup(func(ctx SpecContext) { Expect(env.Managed.Client.Delete(ctx, a.klusterlet)).To(Succeed()) })
	if approval == harness.AutoApprove {
		a.awaitAvailable(ctx)
	}
	return a
}

func (a *agent) bootstrapSecret(ctx context.Context, name string, approval harness.Approval, edits ...harness.ClusterEdit) *corev1.Secret {
	GinkgoHelper()
	bootstrap, err := env.Hub.NewBootstrap(ctx, approval, edits...)
	Expect(err).NotTo(HaveOccurred())
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: name},
		Data:       map[string][]byte{"kubeconfig": bootstrap.Kubeconfig},
	}
}

func (a *agent) awaitAvailable(ctx context.Context) {
	GinkgoHelper()
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: a.name}}
	Eventually(ctx, env.Hub.Holds(cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)).Should(Succeed())
}

func (a *agent) pods(ctx context.Context, count int) []*harness.LocalPod {
	GinkgoHelper()
	return awaitPods(ctx, a.namespace, agentApp, count)
}

// deliver makes a work and waits until some pod has served it.
func (a *agent) deliver(ctx context.Context, name string) {
	GinkgoHelper()
	work := harness.NewWork(a.name, name, harness.NewConfigMap("default", a.name+"-"+name, "v"))
	Expect(env.Hub.Client.Create(ctx, work)).To(Succeed())
	Eventually(ctx, env.Hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue)).Should(Succeed())
}

func (a *agent) leaseName() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: "klusterlet-agent-lock"}}
}

func (a *agent) lease(ctx context.Context) (*coordinationv1.Lease, error) {
	lease := a.leaseName()
	return lease, env.Managed.Client.Get(ctx, client.ObjectKeyFromObject(lease), lease)
}

func (a *agent) holder(ctx context.Context) (string, error) {
	lease, err := a.lease(ctx)
	return ptr.Deref(lease.Spec.HolderIdentity, ""), err
}

func patch(ctx context.Context, object client.Object, format string, args ...any) {
	GinkgoHelper()
	Expect(env.Managed.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...)))).To(Succeed())
}
