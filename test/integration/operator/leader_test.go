package operator

import (
	"context"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("An agent's state", Ordered, func() {
	var k klusterlet
	lease := func(ctx context.Context) (*coordinationv1.Lease, error) {
		return read(local, &coordinationv1.Lease{ObjectMeta: named(k.namespace(), "klusterlet-agent-lock")})(ctx)
	}
	isTheLeaders := func(ctx context.Context) {
		GinkgoHelper()
		k.await(ctx, "HubRegistered", metav1.ConditionTrue, "Joined")
		k.await(ctx, "WorkEvictionPending", metav1.ConditionFalse, "NoEvictionPending")
		for _, name := range []string{"klusterlet-registration-state", "klusterlet-work-state"} {
			Eventually(ctx, func(g Gomega) {
				g.Expect(read(local, &corev1.ConfigMap{ObjectMeta: named(k.namespace(), name)})(ctx)).To(HaveField("Data",
					HaveKeyWithValue("v1.json", ContainSubstring(`"writer":%q`, *must(lease(ctx)).Spec.HolderIdentity))))
			}).Should(Succeed())
		}
	}

	BeforeAll(func(ctx SpecContext) {
		k = newKlusterlet("writer", operatorv1.InstallModeSingleton)
		k.Annotations = map[string]string{
			setting + "leader-election-lease-duration": "12s", setting + "leader-election-renew-deadline": "10s", setting + "leader-election-retry-period": "1s",
		}
		k.withBootstrap(ctx, harness.AutoApprove).create(ctx).joined(ctx)
		isTheLeaders(ctx)
	})

	It("stops counting when its pod hangs, and counts again when that leads again", func(ctx SpecContext) {
		agent := must(env.Node.Leader(ctx, k.namespace(), "klusterlet-agent")).Process()
		Expect(agent.Signal(syscall.SIGSTOP)).To(Succeed())
		defer func() { _ = agent.Signal(syscall.SIGCONT) }()
		k.await(ctx, "HubRegistered", metav1.ConditionUnknown, "NoLeader", k.namespace()+"/writer-agent")
		k.await(ctx, "WorkEvictionPending", metav1.ConditionUnknown, "NoLeader")
		Expect(agent.Signal(syscall.SIGCONT)).To(Succeed())
		isTheLeaders(ctx)
	})

	It("passes to the next pod of a rollout, and is never False on the way", func(ctx SpecContext) {
		old := must(env.Node.Leader(ctx, k.namespace(), "klusterlet-agent"))
		unregistered := func() []string {
			return slices.DeleteFunc(must(k.events(ctx)), func(event string) bool { return !strings.Contains(event, "HubRegistered is False") })
		}
		before := unregistered()
		k.edit(ctx, func() { k.Annotations[setting+"log-level"] = "1" })
		Eventually(ctx, old.Process().Done()).Should(BeClosed())
		Eventually(ctx, lease).Should(HaveField("Spec.HolderIdentity", HaveValue(Not(Or(BeEmpty(), HavePrefix(old.Name))))))
		isTheLeaders(ctx)
		Expect(unregistered()).To(ConsistOf(before))
	})

	It("costs the operator no request while the lease is renewed", func(ctx SpecContext) {
		k.whole(ctx)
		// The rollout's last changes may still bring a pass, but renewals must leave a whole lease duration without one.
		Eventually(ctx, func() ([]harness.Request, error) {
			mark, since := local.MarkAudit(), must(lease(ctx)).Spec.RenewTime.Time
			Eventually(ctx, lease).Should(HaveField("Spec.RenewTime.Time", BeTemporally(">", since.Add(13*time.Second))))
			return local.Requests(mark, func(r harness.Request) bool {
				return r.User.Username == operatorUser && (r.ObjectRef.Namespace == k.namespace() || r.ObjectRef.Name == k.Name)
			})
		}).Should(BeEmpty())
	})
})
