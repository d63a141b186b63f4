package registration_test

import (
	"encoding/base64"
	"net/url"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

// at is what the agent calls a server, over the transport under test.
func at(server string) string {
	if harness.OverGRPC() {
		return harness.GRPCAddress(server)
	}
	return server
}

// overKube is sideBySide for what only the Kubernetes API has, or only its requests show.
func overKube(t *testing.T, name, text string, body func(*site)) {
	if !harness.OverGRPC() {
		sideBySide(t, name, text, body)
	}
}

func (s *site) setDriver(name string) {
	s.klusterlet.Spec.RegistrationConfiguration.RegistrationDriver.AuthType = name
}

// roll applies the Klusterlet again, and waits until the old pods are gone.
func (s *site) roll() {
	old := env.Node.Pods(s.namespace, "")
	s.apply(env.Managed, "")
	for _, pod := range old {
		s.Eventually(pod.Process().Done()).Should(BeClosed())
	}
}

func TestGRPC(t *testing.T) {
	t.Parallel()
	for name, mode := range map[string]operatorv1.InstallMode{"both-ways": operatorv1.InstallModeSingleton, "both-ways-apart": operatorv1.InstallModeDefault} {
		sideBySide(t, name, "keeps its workloads from csr to grpc and back", func(s *site) {
			s.klusterlet.Spec.DeployOption.Mode = mode
			s.klusterlet.Spec.WorkConfiguration = &operatorv1.WorkAgentConfiguration{AppliedManifestWorkEvictionGracePeriod: &metav1.Duration{Duration: time.Second}}
			s.setDriver("csr")
			s.setSecret(bootstrapSecret, harness.GRPCSecret(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig))
			s.install()
			s.expectJoined(hubA)
			s.deliver(hubA, "kept")
			kept := func() (*corev1.ConfigMap, error) {
				return env.Managed.Kube.CoreV1().ConfigMaps("default").Get(s.ctx, s.name+"-kept", metav1.GetOptions{})
			}

			for _, next := range [][2]string{{"grpc", hubA.GRPC}, {"csr", hubA.Server}} {
				before, err := kept()
				s.must(err)
				s.Expect(before.OwnerReferences).To(HaveLen(1))
				// Each address has AppliedManifestWorks of its own, so the object changes hands.
				handedOver := And(HaveField("UID", before.UID),
					HaveField("OwnerReferences", ConsistOf(HaveField("Name", Not(Equal(before.OwnerReferences[0].Name))))))
				s.setDriver(next[0])
				s.roll()
				s.Eventually(s.state).Should(And(says("Joined"), HaveField("Server", next[1])))
				s.deliver(hubA, next[0])
				s.Eventually(kept).Should(handedOver)
				s.Consistently(kept).Should(handedOver)
			}
			s.Expect(s.hubSecret()).NotTo(HaveKey("config.yaml"))
		})
	}

	for name, mode := range map[string]operatorv1.InstallMode{"grpc-hosted": operatorv1.InstallModeSingletonHosted, "grpc-hosted-apart": operatorv1.InstallModeHosted} {
		sideBySide(t, name, "serves another cluster", func(s *site) {
			s.namespace = s.name
			s.setDriver("grpc")
			s.setSecret(bootstrapSecret, harness.GRPCSecret(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig))
			s.installHosted(oldHub, mode)
			s.expectJoined(hubA)
			s.Expect(s.state()).To(HaveField("Server", hubA.GRPC))
			work := s.work("there")
			s.must(hubA.Client.Create(s.ctx, work))
			s.expectCondition(hubA, work, "Available", metav1.ConditionTrue)
			s.Expect(oldHub.Kube.CoreV1().ConfigMaps("default").Get(s.ctx, work.Name, metav1.GetOptions{})).NotTo(BeNil())
		})
	}

	sideBySide(t, "no-api", "needs no API server, names each fault of config.yaml, goes through a proxy, and takes a new CA", func(s *site) {
		const password = "p@ss-of-the-proxy"
		proxy, err := hubA.StartGRPCProxy(url.UserPassword("site", password))
		s.must(err)
		defer proxy.Stop()
		s.secrets = append(s.secrets, url.QueryEscape(password))
		s.setDriver("grpc")
		s.klusterlet.Annotations = map[string]string{"klusterlet.open-cluster-management.io/https-proxy": proxy.URL()}
		token, dead := s.bootstrap(hubA, harness.AutoApprove).Token, s.kubeconfig(hubA, "", via("https://127.0.0.1:1"))
		config := func(token string, edits ...harness.ClusterEdit) []byte {
			return harness.GRPCSecret(s.kubeconfig(hubA, token, slices.Insert(edits, 0, via("https://"+hubA.DNSName))...))["config.yaml"]
		}
		s.install()
		for _, fault := range []struct {
			config []byte
			said   string
		}{
			{[]byte("url: [" + token), "not a YAML or JSON map"},
			{[]byte("token: " + token), "has no url"},
			{config(token, via("http://"+hubA.DNSName)), "http"},
			{config(token, trusting(nil)), "TLS step"},
			{config("not-a-token"), "Authentication step"},
		} {
			s.setSecret(bootstrapSecret, map[string][]byte{"kubeconfig": dead, "config.yaml": fault.config})
			s.Eventually(s.state).Should(says("Bootstrapping", fault.said))
		}
		s.setSecret(bootstrapSecret, map[string][]byte{"kubeconfig": dead, "config.yaml": config(token)})
		s.expectJoined(hubA)
		s.deliver(hubA, "work")
		s.Expect(s.csrs(hubA)).To(ConsistOf(HaveField("Spec.SignerName", "open-cluster-management.io/grpc")))
		s.Eventually(func() (int, error) {
			events, err := hubA.Kube.EventsV1().Events(s.name).List(s.ctx, metav1.ListOptions{FieldSelector: "reportingController=klusterlet-agent"})
			return len(events.Items), err
		}).ShouldNot(BeZero())

		pod, both := s.pod(), slices.Concat(hubA.ServingCA.CertPEM, hubA.NextServingCA.CertPEM)
		s.setSecret(bootstrapSecret, map[string][]byte{"kubeconfig": dead, "config.yaml": config(token, trusting(both))})
		s.Eventually(s.hubSecret).Should(HaveKeyWithValue("config.yaml", ContainSubstring(base64.StdEncoding.EncodeToString(both))))
		s.deliver(hubA, "new-ca")
		s.Expect(s.csrs(hubA)).To(HaveLen(1))
		s.Expect(pod.Restarts()).To(BeZero())

		s.setLease(hubA, 1)
		s.must(proxy.SetMode(harness.Refuse))
		s.Eventually(s.state).Should(says("Unreachable", "Proxy step"))
	})
}
