package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const (
	clusterName       = "chaos"
	workloadNamespace = "workloads"
	// leaseDuration is short, so that a pause can outlast it.
	leaseDuration = 8 * time.Second
	changePeriod  = 250 * time.Millisecond
)

// role is an agent or the operator.
type role struct{ namespace, deployment, app, lease string }

var (
	agent             = role{harness.AgentNamespace, "klusterlet-agent", "klusterlet-agent", "klusterlet-agent-lock"}
	registrationAgent = role{harness.AgentNamespace, "klusterlet-registration-agent", "klusterlet-registration-agent", "registration-agent-lock"}
	workAgent         = role{harness.AgentNamespace, "klusterlet-work-agent", "klusterlet-manifestwork-agent", "work-agent-lock"}
	operator          = role{harness.OperatorNamespace, "klusterlet", "klusterlet", "klusterlet-lock"}
)

// world is a managed cluster with two pods of each agent, and two hubs that hold the same works.
type world struct {
	*WithT
	*harness.Env
	// random paces the faults. The model has a source of its own, as it is drawn from by the clock.
	random *rand.Rand
	// agents are those of the mode. The last one applies the works.
	agents  []role
	proxies [2]*harness.TLSProxy
	// resumed holds the times at which each pod woke from a pause.
	resumed map[string][]time.Time
	kills   int

	mu     sync.Mutex
	model  *model
	active int
}

func startWorld(t *testing.T, seed uint64) *world {
	ctx := t.Context()
	w := &world{WithT: NewWithT(t), random: rand.New(rand.NewPCG(seed, 1)), model: newModel(rand.New(rand.NewPCG(seed, 2))), resumed: map[string][]time.Time{}}
	w.agents = map[string][]role{"Singleton": {agent}, "Default": {registrationAgent, workAgent}}[*modeFlag]
	w.Expect(w.agents).NotTo(BeEmpty(), "-mode must be Singleton or Default")
	var err error
	w.Env, err = harness.Start(ctx, harness.HubOptions{}, harness.HubOptions{})
	w.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { NewWithT(t).Expect(w.Stop()).To(Succeed()) })
	for i, protocol := range []harness.Protocol{harness.HTTP1, harness.HTTP2} {
		hub := w.Hubs[i]
		w.proxies[i], err = hub.StartTLSProxy(protocol)
		w.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(w.proxies[i].Stop)
		w.Expect(w.proxies[i].ServeCertificate(longValidity)).To(Succeed())
		hub.SetCertificateLife(clusterName, *lifeFlag)
		w.Expect(hub.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: clusterName}})).To(Succeed())
	}
	w.Expect(w.Managed.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: workloadNamespace}})).To(Succeed())

	mute, err := harness.MuteBinary()
	w.Expect(err).NotTo(HaveOccurred())
	w.Managed.LoadImage(muteImage, mute)

	election := fmt.Sprintf(`{"leaseDuration":%q,"renewDeadline":"6s","retryPeriod":"1s"}`, leaseDuration)
	w.Expect(w.Managed.InstallChart(ctx, clusterName, w.bootstrap(ctx, 0),
		"--set-json", "leaderElection="+election, "--set-json", "agent.leaderElection="+election,
		"--set", "profiling=true,agent.profiling=true,agent.replicas=2,agent.rollback.timeout="+trialTime+",klusterlet.mode="+*modeFlag,
		"--set-json", `agent.extraWorkRules=[{"apiGroups":["*"],"resources":["things"],"verbs":["*"]}]`,
		"--set", "klusterlet.workConfiguration.appliedManifestWorkEvictionGracePeriod=10s",
	)).To(Succeed())
	return w
}

func (w *world) bootstrap(ctx context.Context, hub int) []byte {
	bootstrap, err := w.Hubs[hub].NewBootstrap(ctx, harness.AutoApprove, func(c *clientcmdapi.Cluster) { c.Server = w.proxies[hub].URL() })
	w.Expect(err).NotTo(HaveOccurred())
	return bootstrap.Kubeconfig
}

func (w *world) hub() *harness.Hub        { return w.Hubs[w.active] }
func (w *world) proxy() *harness.TLSProxy { return w.proxies[w.active] }

// publish brings both hubs up to date. The standby is first, so that it never lacks what an agent has applied.
func (w *world) publish(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return errors.Join(w.model.publish(ctx, w.Hubs[1-w.active], true), w.model.publish(ctx, w.hub(), false))
}

// churn keeps changing the works until it is stopped.
func (w *world) churn(ctx context.Context) (stop func()) {
	churning, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		wait.UntilWithContext(churning, func(context.Context) {
			w.mu.Lock()
			w.model.change()
			w.mu.Unlock()
			_ = w.publish(ctx) // a hub may be down, and the next round catches up
		}, changePeriod)
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func (w *world) leader(ctx context.Context, r role) (pod *harness.LocalPod) {
	w.Eventually(func() (err error) {
		pod, err = w.Node.Leader(ctx, r.namespace, r.app)
		return err
	}).Should(Succeed())
	return pod
}

func (w *world) anyAgent() role { return w.agents[w.random.IntN(len(w.agents))] }

func (w *world) kill(pod *harness.LocalPod) {
	w.kills++
	pod.Process().Kill()
}

// hold lets a fault last for a random time.
func (w *world) hold(least, most time.Duration) time.Duration {
	duration := least + time.Duration(w.random.Int64N(int64(most-least)))
	time.Sleep(duration)
	return duration
}

func (w *world) patch(ctx context.Context, object client.Object, format string, args ...any) {
	w.Expect(w.Managed.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...)))).To(Succeed())
}
