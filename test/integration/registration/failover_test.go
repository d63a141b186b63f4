package registration_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

// hubTimeout is far below what the Klusterlet's schema allows, so it goes in as a flag.
const hubTimeout = 15 * time.Second

// installWithHubs lists the kubeconfigs in the secrets hub-0, hub-1 and so on.
func (s *site) installWithHubs(kubeconfigs ...[]byte) {
	local := &operatorv1.LocalSecretsConfig{HubConnectionTimeoutSeconds: 600}
	for i, kubeconfig := range kubeconfigs {
		s.setHub(i, kubeconfig)
		local.KubeConfigSecrets = append(local.KubeConfigSecrets, operatorv1.KubeConfigSecret{Name: fmt.Sprint("hub-", i)})
	}
	config := s.klusterlet.Spec.RegistrationConfiguration
	config.FeatureGates = []operatorv1.FeatureGate{{Feature: "MultipleHubs", Mode: operatorv1.FeatureGateModeTypeEnable}}
	config.BootstrapKubeConfigs = operatorv1.BootstrapKubeConfigs{Type: operatorv1.LocalSecrets, LocalSecrets: local}
	s.args = []string{fmt.Sprint("--hub-connection-timeout-seconds=", hubTimeout.Seconds())}
	s.install()
}

func (s *site) setHub(i int, kubeconfig []byte) {
	s.setSecret(fmt.Sprint("hub-", i), harness.BootstrapSecret(kubeconfig))
}

func skips(secret, step string) types.GomegaMatcher {
	return HaveField("Hubs", ContainElement(And(
		HaveField("Secret", secret), HaveField("SkipUntil", BeTemporally(">", time.Now())), HaveField("LastError.Step", step))))
}

func TestSeveralHubs(t *testing.T) {
	t.Parallel()
	sideBySide(t, "failover", "moves on at a denial, remembers the failed hub, and goes back only when it has to", func(s *site) {
		first := s.bootstrap(hubA, harness.AutoApprove).Kubeconfig
		s.installWithHubs(first, s.bootstrap(hubB, harness.AutoApprove).Kubeconfig)
		s.expectJoined(hubA)
		s.setLease(hubA, 1)
		s.deliver(hubA, "from-a")
		s.Expect(s.csrs(hubB)).To(BeEmpty())

		s.must(hubA.SetAccepted(s.ctx, s.name, false))
		s.expectJoined(hubB)
		s.deliver(hubB, "from-b")
		s.Expect(s.state()).To(And(skips("hub-0", "Acceptance"), HaveField("Server", at(hubB.Server))))
		s.expectMetric(`klusterlet_failovers_total{reason="denied"}`, 1)
		s.expectMetric(`klusterlet_hub_connected{hub="hub-0"}`, 0)
		s.expectMetric(`klusterlet_hub_connected{hub="hub-1"}`, 1)

		s.must(hubA.SetAccepted(s.ctx, s.name, true))
		s.kill()
		s.must(hubA.Client.Delete(s.ctx, s.work("from-a")))
		s.expectSilence(hubA)
		s.Expect(s.delivered("from-a")).To(Succeed(), "the old hub is not served, and the switch touches no workload")
		s.Expect(s.state()).To(And(says("Joined"), skips("hub-0", "Acceptance"), HaveField("Server", at(hubB.Server))))

		s.setHub(0, append(first, "# edited\n"...))
		s.Eventually(s.state).Should(HaveField("Hubs", HaveEach(HaveField("SkipUntil", BeZero()))))
		s.Consistently(s.state).Should(HaveField("Server", at(hubB.Server)))

		s.must(hubB.SetAccepted(s.ctx, s.name, false))
		s.expectBeats(hubA)
		s.deliver(hubA, "back")
	})

	sideBySide(t, "silent", "rides out a short outage, and moves on when the hub stays silent", func(s *site) {
		proxy := s.proxy(hubA)
		s.installWithHubs(s.bootstrap(hubA, harness.AutoApprove, via(proxy.URL())).Kubeconfig, s.bootstrap(hubB, harness.AutoApprove).Kubeconfig)
		s.expectJoined(hubA)
		s.setLease(hubA, 1)
		s.expectBeats(hubA)

		s.must(proxy.SetMode(harness.Refuse))
		s.Eventually(s.state).Should(says("Unreachable", "TCP step"))
		s.must(proxy.SetMode(harness.Forward))
		s.Eventually(s.state).Should(says("Joined"))
		s.Expect(s.csrs(hubB)).To(BeEmpty())

		cut := time.Now()
		s.must(proxy.SetMode(harness.Silent))
		s.expectJoined(hubB)
		s.Expect(s.csrs(hubB)).To(ConsistOf(HaveField("CreationTimestamp.Time", BeTemporally(">", cut.Add(hubTimeout-time.Second)))))
		s.deliver(hubB, "work")
		s.expectMetric(`klusterlet_failovers_total{reason="unreachable"}`, 1)
	})

	sideBySide(t, "unjoined", "waits for a first acceptance, but not for a hub that goes away during bootstrap", func(s *site) {
		proxy := s.proxy(hubA)
		s.installWithHubs(s.bootstrap(hubA, harness.ManualApprove, via(proxy.URL())).Kubeconfig, s.bootstrap(hubB, harness.ManualApprove).Kubeconfig)
		s.Eventually(s.state).Should(And(says("AwaitingApproval"), HaveField("Server", at(proxy.URL()))))
		s.must(proxy.SetMode(harness.Refuse))
		s.Eventually(s.state).Should(And(says("AwaitingApproval"), HaveField("Server", at(hubB.Server)), skips("hub-0", "TCP")))
		s.must(proxy.SetMode(harness.Forward))

		s.must(hubB.ApproveCSR(s.ctx, s.state().PendingCSR.Name))
		s.Eventually(s.state).Should(says("AwaitingAcceptance"))
		s.kill()
		s.Consistently(s.state).WithTimeout(hubTimeout + 2*time.Second).Should(And(says("AwaitingAcceptance"), HaveField("Server", at(hubB.Server))))
		s.must(hubB.SetAccepted(s.ctx, s.name, true))
		s.expectJoined(hubB)
	})

	sideBySide(t, "patient", "does not count the wait for a first acceptance as part of an outage", func(s *site) {
		proxy := s.tlsProxy(hubA)
		s.installWithHubs(s.bootstrap(hubA, harness.ManualApprove, via(proxy.URL())).Kubeconfig, s.bootstrap(hubB, harness.AutoApprove).Kubeconfig)
		s.Eventually(s.state).Should(says("AwaitingApproval"))
		s.must(hubA.ApproveCSR(s.ctx, s.state().PendingCSR.Name))
		s.Eventually(s.state).Should(says("AwaitingAcceptance"))
		s.Consistently(s.csrs).WithArguments(hubB).WithTimeout(hubTimeout).Should(BeEmpty())

		cut := time.Now()
		proxy.Intercept(failing(harness.Call.HasCertificate, http.StatusInternalServerError))
		s.expectJoined(hubB)
		s.Expect(s.csrs(hubB)).To(ConsistOf(HaveField("CreationTimestamp.Time", BeTemporally(">", cut.Add(hubTimeout-time.Second)))))
	})

	sideBySide(t, "withdrawn", "moves on at a denial that comes while the CSR waits", func(s *site) {
		s.installWithHubs(s.bootstrap(hubA, harness.ManualApprove).Kubeconfig, s.bootstrap(hubB, harness.AutoApprove).Kubeconfig)
		s.Eventually(s.state).Should(says("AwaitingApproval"))
		s.must(hubA.SetAccepted(s.ctx, s.name, true))
		s.expectCondition(hubA, s.object(), clusterv1.ManagedClusterConditionHubAccepted, metav1.ConditionTrue)
		s.must(hubA.SetAccepted(s.ctx, s.name, false))
		s.expectJoined(hubB)
	})

	sideBySide(t, "loyal", "leaves a working hub neither for a typo nor for a hub that has yet to approve", func(s *site) {
		first := s.bootstrap(hubA, harness.AutoApprove)
		s.installWithHubs(first.Kubeconfig, s.bootstrap(hubB, harness.ManualApprove).Kubeconfig)
		s.expectJoined(hubA)
		s.setLease(hubA, 1)
		closed := s.proxy(hubA)
		s.must(closed.SetMode(harness.Refuse))
		s.setHub(0, s.kubeconfig(hubA, first.Token, via(closed.URL())))
		s.Eventually(s.state).Should(says("Joined", "TCP step"))
		s.Consistently(s.csrs).WithArguments(hubB).WithTimeout(7 * time.Second).Should(BeEmpty())
		s.setHub(0, first.Kubeconfig)
		s.Eventually(s.state).Should(HaveField("Message", ""))

		s.must(hubA.SetAccepted(s.ctx, s.name, false))
		s.Eventually(s.state).Should(And(says("AwaitingApproval"), HaveField("Server", at(hubB.Server))))
		s.must(hubA.SetAccepted(s.ctx, s.name, true))
		s.Eventually(s.state).Should(And(says("Joined"), HaveField("Server", at(hubA.Server))))
		s.deliver(hubA, "work")
		s.Expect(s.csrs(hubA)).To(HaveLen(1))
	})

	overKube(t, "rerouted", "goes back from a hub that has yet to approve when the way to its own is corrected", func(s *site) {
		proxy, err := hubA.StartHTTPProxy(nil)
		s.must(err)
		defer proxy.Stop()
		first := s.bootstrap(hubA, harness.AutoApprove, func(c *clientcmdapi.Cluster) { c.ProxyURL = proxy.URL() })
		s.installWithHubs(first.Kubeconfig, s.bootstrap(hubB, harness.ManualApprove).Kubeconfig)
		s.expectJoined(hubA)
		s.must(proxy.SetMode(harness.Refuse))
		s.Eventually(s.state).Should(And(says("AwaitingApproval"), HaveField("Server", at(hubB.Server))))

		s.setHub(0, s.kubeconfig(hubA, "a-dead-token"))
		s.Eventually(s.state).Should(And(says("Joined"), HaveField("Server", at(hubA.Server))))
		s.deliver(hubA, "work")
		s.Expect(s.csrs(hubA)).To(HaveLen(1))
	})

	sideBySide(t, "readmitted", "goes back from a hub that has yet to approve when it can bootstrap with its own again", func(s *site) {
		proxy := s.tlsProxy(hubA)
		first := s.bootstrap(hubA, harness.AutoApprove, via(proxy.URL()))
		s.installWithHubs(first.Kubeconfig, s.bootstrap(hubB, harness.ManualApprove).Kubeconfig)
		s.expectJoined(hubA)
		s.setLease(hubA, 1)
		s.setHub(0, s.kubeconfig(hubA, "a-dead-token", via(proxy.URL())))
		proxy.Intercept(failing(harness.Call.HasCertificate, http.StatusUnauthorized))
		s.Eventually(s.state).Should(And(says("AwaitingApproval"), HaveField("Server", at(hubB.Server))))

		s.setHub(0, first.Kubeconfig)
		s.Eventually(s.csrs).WithArguments(hubA).ShouldNot(HaveLen(1))
		proxy.Intercept(nil)
		s.Eventually(s.state).Should(And(says("Joined"), HaveField("Server", at(proxy.URL()))))
	})

	sideBySide(t, "uplink", "keeps to the order of the hubs when its own uplink comes back, before and after the join", func(s *site) {
		proxyA, proxyB := s.proxy(hubA), s.proxy(hubB)
		uplink := func(mode harness.ProxyMode) {
			s.must(proxyA.SetMode(mode))
			s.must(proxyB.SetMode(mode))
		}
		secondHasItsTurn := HaveField("Message", ContainSubstring("Cannot bootstrap with secret hub-1"))
		uplink(harness.Refuse)
		s.installWithHubs(s.bootstrap(hubA, harness.AutoApprove, via(proxyA.URL())).Kubeconfig, s.bootstrap(hubB, harness.AutoApprove, via(proxyB.URL())).Kubeconfig)
		s.Eventually(s.state).Should(secondHasItsTurn)
		uplink(harness.Forward)
		s.expectJoined(hubA)

		uplink(harness.Refuse)
		s.Eventually(s.state).Should(secondHasItsTurn)
		uplink(harness.Forward)
		s.Eventually(s.state).Should(And(says("Joined"), HaveField("Server", at(proxyA.URL()))))
		_, err := s.cluster(hubB)
		s.Expect(err).To(beNotFound())
	})

	sideBySide(t, "all-down", "keeps trying when all hubs have failed", func(s *site) {
		proxyA, proxyB := s.proxy(hubA), s.proxy(hubB)
		s.must(proxyA.SetMode(harness.Refuse))
		s.must(proxyB.SetMode(harness.Refuse))
		s.installWithHubs([]byte("not a kubeconfig"),
			s.bootstrap(hubA, harness.AutoApprove, via(proxyA.URL())).Kubeconfig, s.bootstrap(hubB, harness.AutoApprove, via(proxyB.URL())).Kubeconfig)
		s.Eventually(s.state).Should(And(says("Bootstrapping", "No hub is usable", "Cannot use secret hub-0"), skips("hub-1", "TCP"), skips("hub-2", "TCP")))
		s.must(proxyB.SetMode(harness.Forward))
		s.expectJoined(hubB)
		s.Expect(s.csrs(hubB)).To(HaveLen(1))
	})
}
