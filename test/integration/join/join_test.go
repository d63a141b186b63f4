// Package join_test follows the main job from `helm install` to the Klusterlet's deletion.
package join_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

func TestJoin(t *testing.T) {
	suite.Run(t, "Join", 90*time.Second, 50*time.Millisecond)
}

var _ = Describe("A cluster with the chart installed", Ordered, func() {
	const name = "edge1"
	var (
		env       *harness.Env
		hub       *harness.Hub
		managed   *harness.Cluster
		bootstrap *harness.Bootstrap
		joined    harness.AuditMark
	)
	klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
	work := harness.NewWork(name, "greeting", harness.NewConfigMap("default", "first", "one"), harness.NewConfigMap("default", "second", "one"))

	valueOf := func(configMap string) func(context.Context) (string, error) {
		return func(ctx context.Context) (string, error) {
			found, err := managed.Kube.CoreV1().ConfigMaps("default").Get(ctx, configMap, metav1.GetOptions{})
			return found.Data["value"], err
		}
	}
	expectGone := func(ctx context.Context, c *harness.Cluster, object client.Object) {
		GinkgoHelper()
		Eventually(ctx, func() error {
			return c.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
		}).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	}

	BeforeAll(func(ctx SpecContext) {
		var err error
		env, err = harness.Start(ctx)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(env.Stop)
		hub, managed = env.Hub, env.Managed
		bootstrap, err = hub.NewBootstrap(ctx, harness.ManualApprove)
		Expect(err).NotTo(HaveOccurred())
		Expect(managed.InstallChart(ctx, name, bootstrap.Kubeconfig)).To(Succeed())
	})

	JustAfterEach(func() {
		if CurrentSpecReport().Failed() && env != nil {
			GinkgoWriter.Print(env.Node.RecentLogs(time.Time{}))
		}
	})

	It("runs an agent that asks to join", func(ctx SpecContext) {
		Eventually(ctx, managed.Holds(klusterlet, operatorv1.ConditionKlusterletApplied, metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, managed.Holds(klusterlet, operatorv1.ConditionKlusterletAvailable, metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, hub.CSRs).WithArguments(name).Should(HaveLen(1))
		Eventually(ctx, func() error { return hub.Client.Get(ctx, harness.Key("", name), cluster) }).Should(Succeed())
		Expect(cluster.Spec.HubAcceptsClient).To(BeFalse())

		lock := &coordinationv1.Lease{}
		Expect(managed.Client.Get(ctx, harness.Key(harness.AgentNamespace, "klusterlet-agent-lock"), lock)).To(Succeed())
		Expect(lock.Spec.HolderIdentity).To(HaveValue(Not(BeEmpty())))
	})

	// Specs rely on BeforeAll nodes and not on each other, so that each can be focused.
	Context("that the hub has approved and accepted", func() {
		BeforeAll(func(ctx SpecContext) {
			Eventually(ctx, hub.CSRs).WithArguments(name).Should(HaveLen(1))
			Eventually(ctx, func() error { return hub.Client.Get(ctx, harness.Key("", name), cluster) }).Should(Succeed())
			csrs, err := hub.CSRs(ctx, name)
			Expect(err).NotTo(HaveOccurred())
			Expect(hub.ApproveCSR(ctx, csrs[0].Name)).To(Succeed())
			Expect(hub.SetAccepted(ctx, name, true)).To(Succeed())

			Eventually(ctx, hub.Holds(cluster, clusterv1.ManagedClusterConditionJoined, metav1.ConditionTrue)).Should(Succeed())
			Eventually(ctx, hub.Holds(cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)).Should(Succeed())
			Eventually(ctx, managed.Holds(klusterlet, operatorv1.ConditionHubConnectionDegraded, metav1.ConditionFalse)).Should(Succeed())
			joined = hub.MarkAudit()
		})

		It("has its credential from one CSR", func(ctx SpecContext) {
			secret := &corev1.Secret{}
			Expect(managed.Client.Get(ctx, harness.Key(harness.AgentNamespace, "hub-kubeconfig-secret"), secret)).To(Succeed())
			Expect(secret.Data).To(And(HaveKey("kubeconfig"), HaveKey("tls.crt"), HaveKey("tls.key"),
				HaveKeyWithValue("cluster-name", []byte(name)), HaveKeyWithValue("agent-name", []byte(klusterlet.UID))))
			Expect(hub.CSRs(ctx, name)).To(HaveLen(1))
		})

		It("renews its lease at the period that the hub sets", func(ctx SpecContext) {
			Expect(hub.Client.Patch(ctx, cluster, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"leaseDurationSeconds":1}}`)))).To(Succeed())
			Eventually(ctx, func() ([]harness.Request, error) {
				return hub.Requests(joined, func(r harness.Request) bool {
					return r.Verb == "update" && r.ObjectRef.Name == "managed-cluster-lease" && r.ResponseStatus.Code == 200
				})
			}).WithTimeout(50 * time.Second).Should(WithTransform(func(r []harness.Request) int { return len(r) }, BeNumerically(">=", 3)))
			Expect(hub.Client.Patch(ctx, cluster, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"leaseDurationSeconds":60}}`)))).To(Succeed())
		})

		Context("and given a work", func() {
			BeforeAll(func(ctx SpecContext) {
				Expect(hub.Client.Create(ctx, work)).To(Succeed())
				Eventually(ctx, hub.Holds(work, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
				Eventually(ctx, hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue)).Should(Succeed())
			})

			It("applies it", func(ctx SpecContext) {
				Expect(valueOf("first")(ctx)).To(Equal("one"))

				Eventually(ctx, func() ([]workv1.AppliedManifestWork, error) {
					list := &workv1.AppliedManifestWorkList{}
					err := managed.Client.List(ctx, list)
					return list.Items, err
				}).Should(ConsistOf(And(
					HaveField("Spec.ManifestWorkName", work.Name),
					HaveField("Spec.AgentID", string(klusterlet.UID)),
					HaveField("Status.AppliedResources", HaveLen(2)),
				)))
			})

			It("follows an edit of it", func(ctx SpecContext) {
				patch := client.MergeFrom(work.DeepCopy())
				work.Spec.Workload.Manifests = harness.Manifests(harness.NewConfigMap("default", "first", "two"))
				Expect(hub.Client.Patch(ctx, work, patch)).To(Succeed())
				Eventually(ctx, valueOf("first")).Should(Equal("two"))
				expectGone(ctx, managed, harness.NewConfigMap("default", "second", ""))
				Eventually(ctx, hub.Holds(work, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
			})

			It("removes it when it is deleted", func(ctx SpecContext) {
				Expect(hub.Client.Delete(ctx, work)).To(Succeed())
				expectGone(ctx, hub.Cluster, work)
				Expect(valueOf("first")(ctx)).Error().To(MatchError(apierrors.IsNotFound, "IsNotFound"))
				list := &workv1.AppliedManifestWorkList{}
				Expect(managed.Client.List(ctx, list)).To(Succeed())
				Expect(list.Items).To(BeEmpty())
			})
		})

		It("announces an eviction on the Klusterlet, with its deadline", func(ctx SpecContext) {
			oldHub := strings.Repeat("0", 64)
			leftOver := &workv1.AppliedManifestWork{
				ObjectMeta: metav1.ObjectMeta{Name: oldHub + "-left-over"},
				Spec:       workv1.AppliedManifestWorkSpec{HubHash: oldHub, ManifestWorkName: "left-over", AgentID: string(klusterlet.UID)},
			}
			Expect(managed.Client.Create(ctx, leftOver)).To(Succeed())
			// Only an eviction that would delete something is announced.
			object := harness.NewConfigMap("default", "left-over", "")
			object.OwnerReferences = []metav1.OwnerReference{{APIVersion: workv1.GroupVersion.String(), Kind: "AppliedManifestWork", Name: leftOver.Name, UID: leftOver.UID}}
			Expect(managed.Client.Create(ctx, object)).To(Succeed())
			Expect(managed.Client.Status().Patch(ctx, leftOver, client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
				`{"status":{"appliedResources":[{"group":"","version":"v1","resource":"configmaps","namespace":"default","name":"left-over","uid":%q}]}}`, object.UID)))).To(Succeed())
			Eventually(ctx, managed.Holds(klusterlet, "WorkEvictionPending", metav1.ConditionTrue)).Should(Succeed())
			Expect(managed.Condition(ctx, klusterlet, "WorkEvictionPending")).
				To(HaveField("Message", And(ContainSubstring("left-over"), MatchRegexp(`\d{4}-\d\d-\d\dT\d\d:\d\d`))))

			Expect(managed.Client.Delete(ctx, leftOver)).To(Succeed())
			Eventually(ctx, managed.Holds(klusterlet, "WorkEvictionPending", metav1.ConditionFalse)).Should(Succeed())
		})

		It("has stayed within the hub's permissions, never restarted, and logged no token", func() {
			Expect(hub.Requests(joined, func(r harness.Request) bool { return r.ResponseStatus.Code == 403 })).To(BeEmpty())
			Expect(env.Node.AllPods()).To(HaveLen(2))
			for _, pod := range env.Node.AllPods() {
				Expect(pod.Restarts()).To(BeZero(), pod.Name)
				Expect(strings.Contains(pod.Logs(), bootstrap.Token)).To(BeFalse(), pod.Name)
			}
		})

		It("removes the agent with the Klusterlet, and leaves what was delivered", func(ctx SpecContext) {
			kept := harness.NewWork(name, "kept", harness.NewConfigMap("default", "kept", "still here"))
			Expect(hub.Client.Create(ctx, kept)).To(Succeed())
			Eventually(ctx, hub.Holds(kept, workv1.WorkAvailable, metav1.ConditionTrue)).Should(Succeed())

			Expect(managed.Client.Delete(ctx, klusterlet)).To(Succeed())
			expectGone(ctx, managed, klusterlet)
			expectGone(ctx, managed, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: harness.AgentNamespace}})
			Expect(env.Node.Pods(harness.AgentNamespace, "")).To(BeEmpty())
			roles := &rbacv1.ClusterRoleList{}
			Expect(managed.Client.List(ctx, roles)).To(Succeed())
			Expect(roles.Items).NotTo(ContainElement(HaveField("Name", HavePrefix("open-cluster-management:"))))
			// In the other order, the aggregation controller may bring the aggregate role back.
			Expect(managed.Requests(0, func(r harness.Request) bool {
				return r.Verb == "delete" && r.ObjectRef.Resource == "clusterroles"
			})).To(WithTransform(func(r []harness.Request) string { return r[0].ObjectRef.Name }, HaveSuffix("-work:aggregate")))
			Expect(valueOf("kept")(ctx)).To(Equal("still here"))
		})
	})
})
