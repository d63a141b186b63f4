// Package leader tests the election with the real operator and agents, under their shipped RBAC.
package leader

import (
	"context"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

var env *harness.Env

func TestLeader(t *testing.T) {
	suite.Run(t, "Leader election", 2*time.Minute, 100*time.Millisecond)
}

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	env, err = harness.Start(ctx)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
	Expect(env.Managed.InstallChart(ctx, "unused", nil, "--set", "klusterlet.create=false,replicaCount=2",
		"--set", "leaderElection.leaseDuration="+endless.lease+",leaderElection.renewDeadline="+endless.renew+",leaderElection.retryPeriod="+endless.retry,
	)).To(Succeed())
})

var _ = JustAfterEach(func() {
	if CurrentSpecReport().Failed() {
		AddReportEntry("Pods", env.Node.RecentLogs(CurrentSpecReport().StartTime))
	}
})

type timings struct{ lease, renew, retry string }

var (
	// Under endless timings nothing polls or expires during a spec, so no spec has to measure speed.
	endless = timings{"1h", "40m", "10m"}
	brief   = timings{"8s", "6s", "1s"}
)

// awaitPods waits for the given number of pods, all healthy, and returns them with their leader first.
func awaitPods(ctx context.Context, namespace, app string, count int) (pods []*harness.LocalPod) {
	GinkgoHelper()
	Eventually(ctx, func(g Gomega) {
		leader, err := env.Node.Leader(ctx, namespace, app)
		g.Expect(err).NotTo(HaveOccurred())
		others := slices.DeleteFunc(env.Node.Pods(namespace, app), func(pod *harness.LocalPod) bool { return pod == leader })
		pods = append([]*harness.LocalPod{leader}, others...)
		var names []string
		for _, pod := range pods {
			g.Expect(pod.Get(ctx, "/healthz")).To(Equal("ok"))
			names = append(names, pod.Name)
		}
		g.Expect(names).To(HaveLen(count))
	}).Should(Succeed())
	return pods
}

// writes returns what the pod has tried to write to either cluster since a time, in order.
func writes(pod *harness.LocalPod, since time.Time) []harness.Request {
	GinkgoHelper()
	var all []harness.Request
	for _, cluster := range []*harness.Cluster{env.Managed, env.Hub.Cluster} {
		requests, err := cluster.Requests(0, func(r harness.Request) bool {
			return r.IsWrite() && r.Sender() == pod.Name && r.Received.After(since)
		})
		Expect(err).NotTo(HaveOccurred())
		all = append(all, requests...)
	}
	slices.SortFunc(all, func(a, b harness.Request) int { return a.Received.Compare(b.Received) })
	return all
}

// expectOrderlyHandover checks that the old leader exited 0 and made its last write before the new one's first.
func expectOrderlyHandover(ctx context.Context, old, next *harness.LocalPod, since time.Time) {
	GinkgoHelper()
	Eventually(ctx, old.Process().Done()).Should(BeClosed())
	Expect(old.Process().ExitCode()).To(BeZero())
	Eventually(ctx, func(g Gomega) {
		before, after := writes(old, since), writes(next, since)
		g.Expect(before).NotTo(BeEmpty())
		g.Expect(after).NotTo(BeEmpty())
		release := before[len(before)-1]
		g.Expect(release.ObjectRef.Name).To(HaveSuffix("-lock"), "the last write must be the release")
		g.Expect(after[0].Received).To(BeTemporally(">", release.Received))
	}).Should(Succeed())
}
