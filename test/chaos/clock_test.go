package chaos

import (
	"context"
	"fmt"
	"os"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"

	"example.com/klusterlet/test/harness"
)

const (
	year       = 365 * 24 * time.Hour
	clockError = 5 * year
	// A hub's certificate of longValidity is trusted in spite of clockError, and one of shortValidity is not.
	longValidity, shortValidity = 9 * year, year
	// offsetFile is read by the binary that hack/build-with-clock.sh makes.
	offsetFile = "/tmp/clock-offset"
)

// bootWithWrongClock restarts every pod with a clock that is years early or late. set corrects it
// under the running processes, as NTP does.
func (w *world) bootWithWrongClock(ctx context.Context) (set func()) {
	offset := time.Duration(2*w.random.IntN(2)-1) * clockError
	pods := w.Node.Pods(operator.namespace, operator.app)
	for _, r := range w.agents {
		pods = append(pods, w.Node.Pods(r.namespace, r.app)...)
	}
	for _, pod := range pods {
		w.Expect(os.WriteFile(pod.Path(offsetFile), fmt.Append(nil, int64(offset.Seconds())), 0o600)).To(Succeed())
		w.kill(pod)
	}
	for _, pod := range pods {
		w.Eventually(pod.Clock).WithArguments(ctx).ShouldNot(BeZero())
		w.Expect(pod.Clock(ctx)).To(BeTemporally("~", time.Now().Add(offset), time.Hour), "this fault needs the binary that `make chaos` builds")
	}
	return func() {
		for _, pod := range pods {
			w.Expect(os.Remove(pod.Path(offsetFile))).To(Succeed())
		}
	}
}

// wrongClock expects the agent to serve its hub all the same, though its own certificate looks invalid to it.
func (w *world) wrongClock(ctx context.Context) {
	start := time.Now()
	defer w.bootWithWrongClock(ctx)()
	before, err := w.delivered(ctx)
	w.Expect(err).NotTo(HaveOccurred())
	w.Eventually(w.delivered).WithArguments(ctx).ShouldNot(Equal(before))
	w.Eventually(func(g Gomega) {
		var lease coordinationv1.Lease
		g.Expect(w.hub().Client.Get(ctx, harness.Key(clusterName, "managed-cluster-lease"), &lease)).To(Succeed())
		g.Expect(lease.Spec.RenewTime.Time).To(And(BeTemporally(">", start), BeTemporally("<", time.Now().Add(time.Minute))))
	}).Should(Succeed(), "a heartbeat should carry the hub's time")
	w.hold(time.Second, 20*time.Second)
}

func (w *world) wrongClockFailsTLS(ctx context.Context) {
	w.Expect(w.proxy().ServeCertificate(shortValidity)).To(Succeed())
	set := w.bootWithWrongClock(ctx)
	w.hold(3*time.Second, 10*time.Second)
	set()
	// The longer certificate must not be what ends the outage.
	before, err := w.delivered(ctx)
	w.Expect(err).NotTo(HaveOccurred())
	w.Eventually(w.delivered).WithArguments(ctx).ShouldNot(Equal(before))
	w.Expect(w.proxy().ServeCertificate(longValidity)).To(Succeed())
}
