package chaos

import (
	"context"
	"maps"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/test/harness"
)

// restartCutOff ends the work agent's leader while the hub is away and goes on editing and deleting
// works. One object is deleted and one edited, and both must be repaired before the hub is back.
func (w *world) restartCutOff(ctx context.Context, end func(*harness.LocalPod)) {
	w.Expect(w.proxy().SetMode(harness.Refuse)).To(Succeed())
	// What had arrived is applied first. A work that is cut short has no usable copy.
	w.Eventually(func() []harness.Request {
		since := marks{w.Managed: w.Managed.MarkAudit()}
		time.Sleep(2 * time.Second)
		return slices.DeleteFunc(w.writes(since), func(r harness.Request) bool { return r.ObjectRef.Resource == "leases" })
	}).Should(BeEmpty())
	before, err := w.delivered(ctx)
	w.Expect(err).NotTo(HaveOccurred())

	leader := w.leader(ctx, w.agents[len(w.agents)-1])
	process := leader.Process()
	end(leader)
	w.Eventually(process.Done()).Should(BeClosed())
	deleted := w.lastingBundle("secret")
	w.Expect(w.Managed.Client.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: workloadNamespace, Name: deleted}})).To(Succeed())
	w.patch(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: workloadNamespace, Name: w.lastingBundle("settings")}}, `{"data":null}`)
	w.mu.Lock()
	delete(w.model.uids, "Secret "+deleted)
	w.mu.Unlock()

	w.Eventually(w.Managed.Holds(klusterlet(), "RunningFromCopies", metav1.ConditionTrue)).WithContext(ctx).WithTimeout(*limitFlag).Should(Succeed())
	w.Eventually(func(g Gomega) {
		now, err := w.delivered(ctx)
		g.Expect(err).NotTo(HaveOccurred())
		// What was being deleted may go meanwhile, but nothing else changes.
		for _, key := range []string{"Secret " + deleted, "ConfigMap " + w.lastingBundle("settings")} {
			g.Expect(now).To(HaveKeyWithValue(key, before[key]))
		}
		for key, value := range now {
			g.Expect(before).To(HaveKeyWithValue(key, value))
		}
	}).Should(Succeed())
	w.Expect(w.proxy().SetMode(harness.Forward)).To(Succeed())
}

// lastingBundle returns the bundle of a sort that the first lasting work has had from the start.
func (w *world) lastingBundle(sort string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	held := slices.Collect(maps.Keys(w.model.wanted[lasting[0]]))
	return held[slices.IndexFunc(held, func(bundle string) bool { return sortOf(bundle) == sort })]
}
