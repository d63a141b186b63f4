package leader

import (
	"context"
	"os/exec"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const lostLease = "The lease was lost or not renewed in time"

var _ = Describe("The election", func() {
	It("keeps a follower Ready and silent, and hands over on SIGTERM without waiting for the lease", func(ctx SpecContext) {
		a := startAgent(ctx, "handover", 2, endless, harness.AutoApprove)
		pods := a.pods(ctx, 2)
		leader, follower := pods[0], pods[1]
		a.deliver(ctx, "first")
		Expect(follower.Sample(ctx, "klusterlet_leader")).To(BeZero())
		Expect(writes(follower, time.Time{})).To(onlyLeaseWrites)
		Expect(writes(leader, time.Time{})).To(ContainElement(HaveField("ObjectRef.Resource", "manifestworks")), "writes to the hub must be attributed too")

		signalled := time.Now()
		Expect(env.Managed.Client.Delete(ctx, leader.DeepCopy())).To(Succeed())
		Eventually(ctx, leader.Process().Done()).Should(BeClosed())
		a.deliver(ctx, "second")
		expectOrderlyHandover(ctx, leader, a.pods(ctx, 2)[0], signalled)
	})

	It("does the same for the operator", func(ctx SpecContext) {
		pods := awaitPods(ctx, harness.OperatorNamespace, "klusterlet", 2)
		leader, follower := pods[0], pods[1]
		a := startAgent(ctx, "operator", 1, endless, harness.AutoApprove)
		Eventually(ctx, env.Managed.Holds(a.klusterlet, "HubConnectionDegraded", metav1.ConditionFalse)).Should(Succeed())
		Expect(writes(follower, time.Time{})).To(onlyLeaseWrites)

		signalled := time.Now()
		Expect(env.Managed.Client.Delete(ctx, leader.DeepCopy())).To(Succeed())
		Eventually(ctx, leader.Process().Done()).Should(BeClosed())
		patch(ctx, a.klusterlet, `{"spec":{"workConfiguration":{"kubeAPIBurst":120}}}`)
		Eventually(ctx, env.Managed.Holds(a.klusterlet, "Applied", metav1.ConditionTrue)).Should(Succeed())
		expectOrderlyHandover(ctx, leader, awaitPods(ctx, harness.OperatorNamespace, "klusterlet", 2)[0], signalled)
	})

	It("lets a container that was killed reclaim its own lease", func(ctx SpecContext) {
		a := startAgent(ctx, "reclaim", 2, endless, harness.AutoApprove)
		leader := a.pods(ctx, 2)[0]
		identity, err := a.holder(ctx)
		Expect(err).NotTo(HaveOccurred())

		leader.Process().Kill()
		a.deliver(ctx, "after")
		Expect(a.holder(ctx)).To(Equal(identity))
		Expect(a.pods(ctx, 2)[0].Name).To(Equal(leader.Name))
		Expect(leader.Restarts()).To(Equal(1))
	})

	It("steps down for another holder and waits it out, however often the Lease is touched", func(ctx SpecContext) {
		a := startAgent(ctx, "foreign", 1, brief, harness.AutoApprove)
		pod := a.pods(ctx, 1)[0]
		taken := time.Now()
		patch(ctx, a.leaseName(), `{"spec":{"holderIdentity":"another","leaseDurationSeconds":5}}`)
		Eventually(ctx, func(ctx context.Context) (string, error) {
			patch(ctx, a.leaseName(), `{"metadata":{"annotations":{"touched":%q}}}`, time.Now().String())
			return a.holder(ctx)
		}).ShouldNot(Equal("another"))

		Expect(a.lease(ctx)).To(HaveField("Spec.AcquireTime.Time", BeTemporally(">=", taken.Add(5*time.Second))))
		Expect(pod.Logs()).To(ContainSubstring(lostLease))
		a.deliver(ctx, "after")
		Expect(pod.Restarts()).To(BeZero())
	})

	It("takes a lease when it expires, and not only at the next poll", func(ctx SpecContext) {
		a := startAgent(ctx, "expired", 1, endless, harness.AutoApprove)
		a.pods(ctx, 1)
		taken := time.Now()
		patch(ctx, a.leaseName(), `{"spec":{"holderIdentity":"lost","leaseDurationSeconds":2}}`)
		Eventually(ctx, a.holder).ShouldNot(Equal("lost"))
		Expect(a.lease(ctx)).To(HaveField("Spec.AcquireTime.Time", BeTemporally(">=", taken.Add(2*time.Second))))
	})

	It("takes over from a pod that is gone, whose process then writes nothing though it wakes", func(ctx SpecContext) {
		a := startAgent(ctx, "gone", 1, endless, harness.AutoApprove)
		a.deliver(ctx, "before")
		gone := a.pods(ctx, 1)[0]
		Expect(gone.Process().Signal(syscall.SIGSTOP)).To(Succeed())
		deleted := time.Now()
		Expect(env.Managed.Client.Delete(ctx, gone.DeepCopy(), client.GracePeriodSeconds(0))).To(Succeed())
		a.deliver(ctx, "meanwhile")
		Expect(a.lease(ctx)).To(HaveField("Spec.AcquireTime.Time", BeTemporally(">", deleted.Add(11*time.Second))))

		resumed := time.Now()
		_ = gone.Process().Signal(syscall.SIGCONT) // The node may have killed it by now.
		Eventually(ctx, gone.Process().Done()).Should(BeClosed())
		Expect(writes(gone, resumed)).NotTo(ContainElement(And(HaveField("ResponseStatus.Code", BeNumerically("<", 300)), Not(HaveField("ObjectRef.Name", "managed-cluster-lease")))))
	})

	It("does so for an operator that an earlier installation has left the lease of", func(ctx SpecContext) {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: harness.OperatorNamespace, Name: "klusterlet-lock"}}
		const holder = "klusterlet-5d9c7b7d6f-gone0_abc"
		patch(ctx, lease, `{"spec":{"holderIdentity":%q}}`, holder)
		Eventually(ctx, func() (*string, error) {
			err := env.Managed.Client.Get(ctx, client.ObjectKeyFromObject(lease), lease)
			return lease.Spec.HolderIdentity, err
		}).ShouldNot(HaveValue(Equal(holder)))
		awaitPods(ctx, harness.OperatorNamespace, "klusterlet", 2)
	})

	It("fences a leader that was paused, and lets it stand again", func(ctx SpecContext) {
		a := startAgent(ctx, "paused", 2, brief, harness.AutoApprove)
		a.deliver(ctx, "before")
		pods := a.pods(ctx, 2)
		paused, follower := pods[0], pods[1]
		Expect(paused.Process().Signal(syscall.SIGSTOP)).To(Succeed())
		stopped := time.Now()

		By("deleting the Lease, which must not shorten the wait, and queueing events for the paused process")
		Eventually(ctx, func() ([]harness.Request, error) {
			return env.Managed.Requests(0, func(r harness.Request) bool {
				return r.Sender() == follower.Name && r.Verb == "get" && r.ObjectRef.Resource == "leases" && r.Received.After(stopped)
			})
		}).ShouldNot(BeEmpty())
		Expect(env.Managed.Client.Delete(ctx, a.leaseName())).To(Succeed())
		a.deliver(ctx, "meanwhile")
		Expect(a.lease(ctx)).To(HaveField("Spec.AcquireTime.Time", BeTemporally(">", stopped.Add(4*time.Second))))

		By("resuming it")
		resumed, losses := time.Now(), strings.Count(paused.Logs(), lostLease)
		Expect(paused.Process().Signal(syscall.SIGCONT)).To(Succeed())
		Eventually(ctx, func() int { return strings.Count(paused.Logs(), lostLease) }).Should(BeNumerically(">", losses))
		Eventually(ctx, paused.Sample).WithArguments("klusterlet_leader").Should(BeZero())
		a.deliver(ctx, "after")
		Expect(writes(paused, resumed)).To(onlyLeaseWrites)

		By("pausing the other pod")
		Expect(follower.Process().Signal(syscall.SIGSTOP)).To(Succeed())
		a.deliver(ctx, "again")
		Expect(follower.Process().Signal(syscall.SIGCONT)).To(Succeed())
		Expect(paused.Restarts()).To(BeZero())
	})

	It("has one writer and few CSRs when an agent is rolled to another bootstrap secret while it awaits approval", func(ctx SpecContext) {
		a := startAgent(ctx, "rolled", 1, endless, harness.ManualApprove)
		Eventually(ctx, env.Hub.CSRs).WithArguments(a.name).Should(HaveLen(1))
		old := a.pods(ctx, 1)[0]

		// Under another URL the hub is another hub, so old and new pods disagree about the hub secret.
		proxy, err := env.Hub.StartTCPProxy()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(proxy.Stop)
		other := a.bootstrapSecret(ctx, "other", harness.ManualApprove, func(c *clientcmdapi.Cluster) { c.Server = proxy.URL() })
		Expect(env.Managed.Client.Create(ctx, other)).To(Succeed())
		patch(ctx, a.klusterlet, `{"metadata":{"annotations":{%q:"other"}}}`, annotationPrefix+"bootstrap-secret")
		Eventually(ctx, old.Process().Done()).Should(BeClosed())
		expectOrderlyHandover(ctx, old, a.pods(ctx, 1)[0], time.Time{})

		Expect(env.Hub.SetAccepted(ctx, a.name, true)).To(Succeed())
		Eventually(ctx, func(g Gomega) {
			csrs, err := env.Hub.CSRs(ctx, a.name)
			g.Expect(err).NotTo(HaveOccurred())
			for _, csr := range csrs {
				if len(csr.Status.Conditions) == 0 {
					g.Expect(env.Hub.ApproveCSR(ctx, csr.Name)).To(Succeed())
				}
			}
			secret, err := env.Managed.Kube.CoreV1().Secrets(a.namespace).Get(ctx, "hub-kubeconfig-secret", metav1.GetOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(string(secret.Data["kubeconfig"])).To(ContainSubstring(proxy.URL()))
			g.Expect(secret.Data["tls.crt"]).NotTo(BeEmpty())
		}).Should(Succeed())
		a.awaitAvailable(ctx)
		Expect(env.Hub.CSRs(ctx, a.name)).To(Or(HaveLen(1), HaveLen(2)))
	})

	DescribeTable("refuses timings that allow two leaders", func(ctx SpecContext, argv0, subcommand string) {
		binary, err := harness.ProductBinary()
		Expect(err).NotTo(HaveOccurred())
		cmd := exec.CommandContext(ctx, binary, subcommand,
			"--leader-election-lease-duration=270s", "--leader-election-renew-deadline=270s", "--leader-election-retry-period=60s")
		if subcommand == "agent" {
			cmd.Args = append(cmd.Args, "--spoke-cluster-name=edge1", "--kubeconfig=/dev/null")
			if argv0 != "/work" {
				cmd.Args = append(cmd.Args, "--bootstrap-kubeconfig=/dev/null")
			}
		}
		cmd.Args[0], cmd.Env = argv0, []string{}
		output, err := cmd.CombinedOutput()
		Expect(err).To(MatchError("exit status 1"))
		Expect(string(output)).To(And(ContainSubstring("--leader-election-renew-deadline"), ContainSubstring("must be under the lease duration (4m30s)")))
	},
		Entry("in the operator", "/klusterlet", "operator"),
		Entry("under the reference's name for the operator", "/registration-operator", "klusterlet"),
		Entry("in the singleton agent", "/registration-operator", "agent"),
		Entry("in the registration agent", "/registration", "agent"),
		Entry("in the work agent", "/work", "agent"),
	)

	// Last, since every watch in the suite backs off afterwards.
	It("stops writing while its API server is down, stays healthy, says so once, and resumes", func(ctx SpecContext) {
		a := startAgent(ctx, "outage", 1, brief, harness.AutoApprove)
		pod := a.pods(ctx, 1)[0]
		identity, err := a.holder(ctx)
		Expect(err).NotTo(HaveOccurred())

		env.Managed.StopAPIServer()
		Eventually(ctx, pod.Sample).WithArguments("klusterlet_leader").Should(BeZero())
		Expect(pod.Get(ctx, "/healthz")).To(Equal("ok"))
		// The first failure may be a broken connection. Then come the renewal's refusals and the read's.
		Expect(strings.Count(pod.Logs(), "Cannot use the lease")).To(BeElementOf(1, 2, 3))
		Expect(env.Managed.StartAPIServer(ctx)).To(Succeed())

		a.deliver(ctx, "after")
		Expect(a.holder(ctx)).To(Equal(identity))
		Expect(pod.Restarts()).To(BeZero())
	})
})

// onlyLeaseWrites allows a candidate's tries for the lease, and nothing else.
var onlyLeaseWrites = Or(BeEmpty(), HaveEach(HaveField("ObjectRef.Name", HaveSuffix("-lock"))))
