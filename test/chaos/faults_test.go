package chaos

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"syscall"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

// maxRetryRate is the requests a second that one cluster may send to a hub that fails them all,
// beyond a first burst.
const maxRetryRate, retryBurst = 10, 40

// fault does harm and ends it. The works keep changing meanwhile.
type fault struct {
	name   string
	inject func(*world, context.Context)
}

var faults = []fault{
	{"kill-agent", func(w *world, ctx context.Context) { w.kill(w.leader(ctx, w.anyAgent())) }},
	{"kill-operator", func(w *world, ctx context.Context) { w.kill(w.leader(ctx, operator)) }},
	{"pause-agent", func(w *world, ctx context.Context) { w.pause(ctx, w.anyAgent()) }},
	{"pause-operator", func(w *world, ctx context.Context) { w.pause(ctx, operator) }},
	{"roll-agent", (*world).rollAgent},
	{"roll-operator", (*world).rollOperator},
	{"restart-managed", func(w *world, ctx context.Context) { w.restart(ctx, w.Managed) }},
	{"restart-hub", func(w *world, ctx context.Context) { w.restart(ctx, w.hub().Cluster) }},
	{"refuse", func(w *world, _ context.Context) { w.cutOff(harness.Refuse) }},
	{"silence", func(w *world, _ context.Context) { w.cutOff(harness.Severed) }},
	{"kill-cut-off", func(w *world, ctx context.Context) { w.restartCutOff(ctx, w.kill) }},
	{"replace-cut-off", func(w *world, ctx context.Context) {
		w.restartCutOff(ctx, func(pod *harness.LocalPod) { w.Expect(w.Managed.Client.Delete(ctx, pod.DeepCopy())).To(Succeed()) })
	}},
	{"bad-alias", (*world).badAlias},
	{"bad-image", func(w *world, ctx context.Context) { w.badImage(ctx, func() {}) }},
	{"bad-image-kill-operator", func(w *world, ctx context.Context) { w.badImage(ctx, func() { w.kill(w.leader(ctx, operator)) }) }},
	{"bad-image-refuse", func(w *world, ctx context.Context) { w.badImage(ctx, func() { w.cutOff(harness.Refuse) }) }},
	{"drop-watches", func(w *world, _ context.Context) { w.endWatches(harness.Dropped) }},
	{"expire-watches", func(w *world, _ context.Context) { w.endWatches(harness.Expired) }},
	{"reply-429", func(w *world, _ context.Context) { w.fail(http.StatusTooManyRequests) }},
	{"reply-500", func(w *world, _ context.Context) { w.fail(http.StatusInternalServerError) }},
	{"wrong-clock", (*world).wrongClock},
	{"wrong-clock-tls", (*world).wrongClockFailsTLS},
	{"restore-hub", (*world).restoreHub},
	{"switch-hub", (*world).switchHub},
}

var grpcFaults = []fault{{"restart-grpc", func(w *world, ctx context.Context) {
	w.hub().StopGRPC()
	w.hold(0, 6*time.Second)
	w.Expect(w.hub().StartGRPC(ctx)).To(Succeed())
}}}

func klusterlet() *operatorv1.Klusterlet {
	return &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
}

// pause mostly outlasts the lease, and sometimes ends before it.
func (w *world) pause(ctx context.Context, r role) {
	pod := w.leader(ctx, r)
	w.Expect(pod.Process().Signal(syscall.SIGSTOP)).To(Succeed())
	w.hold(leaseDuration/2, 2*leaseDuration)
	w.resumed[pod.Name] = append(w.resumed[pod.Name], time.Now())
	w.Expect(pod.Process().Signal(syscall.SIGCONT)).To(Succeed())
}

func (w *world) rollAgent(ctx context.Context) {
	old, k := w.Node.Pods(harness.AgentNamespace, w.agents[len(w.agents)-1].app), klusterlet()
	w.Expect(w.Managed.Client.Get(ctx, harness.Key("", k.Name), k)).To(Succeed())
	w.patch(ctx, k, `{"spec":{"workConfiguration":{"kubeAPIBurst":%d}}}`, 100+k.Generation)
	for _, pod := range old {
		w.Eventually(pod.Process().Done()).Should(BeClosed())
		w.Expect(pod.Process().ExitCode()).To(BeZero())
	}
}

func (w *world) rollOperator(ctx context.Context) {
	old := w.leader(ctx, operator)
	w.Expect(w.Managed.Client.Delete(ctx, old.DeepCopy())).To(Succeed())
	w.Eventually(old.Process().Done()).Should(BeClosed())
	w.Expect(old.Process().ExitCode()).To(BeZero())
}

func (w *world) restart(ctx context.Context, cluster *harness.Cluster) {
	cluster.StopAPIServer()
	w.hold(0, 6*time.Second)
	w.Expect(cluster.StartAPIServer(ctx)).To(Succeed())
}

func (w *world) cutOff(mode harness.ProxyMode) {
	w.Expect(w.proxy().SetMode(mode)).To(Succeed())
	w.hold(time.Second, 10*time.Second)
	w.Expect(w.proxy().SetMode(harness.Forward)).To(Succeed())
}

func (w *world) endWatches(end harness.WatchEnd) {
	w.Eventually(w.proxy().EndWatches).WithArguments(end).ShouldNot(BeZero(), "the agent should be watching")
}

// fail also closes the watches, so that the agent has to retry everything.
func (w *world) fail(status int) {
	// An API server's flow control asks for 1 to 32 s.
	proxy, retryAfter := w.proxy(), strconv.Itoa(1<<w.random.IntN(6))
	proxy.Intercept(func(call harness.Call, _ func() (*http.Response, error)) (*http.Response, error) {
		response := call.Fail(status)
		if status == http.StatusTooManyRequests {
			response.Header.Set("Retry-After", retryAfter)
		}
		return response, nil
	})
	proxy.ForgetCalls()
	proxy.EndWatches(harness.Closed)
	lasted := w.hold(3*time.Second, 10*time.Second)
	proxy.Intercept(nil)
	w.Expect(len(proxy.Calls(nil))).To(BeNumerically("<=", retryBurst+maxRetryRate*lasted.Seconds()), "requests to a failing hub in %s", lasted)
}

// restoreHub takes the hub, and with it what is wanted, back to a snapshot.
func (w *world) restoreHub(ctx context.Context) {
	var then works
	func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.Expect(w.model.publish(ctx, w.hub(), false)).To(Succeed())
		then = w.model.wanted.clone()
		w.Expect(w.hub().Snapshot(ctx)).To(Succeed())
	}()
	// The agent must have seen the future that it is to forget.
	w.hold(time.Second, 3*time.Second)
	w.Eventually(func(g Gomega) {
		w.mu.Lock()
		defer w.mu.Unlock()
		g.Expect(w.delivered(ctx)).NotTo(Equal(then.delivered()))
	}).Should(Succeed())

	w.mu.Lock()
	defer w.mu.Unlock()
	w.model.want(then)
	w.Expect(w.hub().Restore(ctx)).To(Succeed())
}

func (w *world) switchHub(ctx context.Context) {
	data, err := json.Marshal(harness.BootstrapSecret(w.bootstrap(ctx, 1-w.active)))
	w.Expect(err).NotTo(HaveOccurred())
	w.mu.Lock()
	defer w.mu.Unlock()
	w.active = 1 - w.active
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: agent.namespace, Name: "bootstrap-hub-kubeconfig"}}
	w.patch(ctx, secret, `{"data":%s}`, data)
}
