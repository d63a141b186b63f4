package registration_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/test/harness"
)

func TestJoining(t *testing.T) {
	t.Parallel()
	sideBySide(t, "manual", "waits for approval with one CSR across restarts, then for acceptance", func(s *site) {
		// The separate agent makes its name up, and the name is in the CSR.
		s.klusterlet.Spec.DeployOption.Mode = operatorv1.InstallModeDefault
		s.klusterlet.Spec.RegistrationConfiguration.ClientCertExpirationSeconds = 7200
		s.setBootstrap(s.bootstrap(hubA, harness.ManualApprove).Kubeconfig)
		s.install()
		s.Eventually(s.csrs).WithArguments(hubA).Should(HaveLen(1))
		request := s.csrs(hubA)[0]
		s.Expect(request.Name).To(HavePrefix("manual-"))
		s.Expect(request.Spec.ExpirationSeconds).To(HaveValue(BeEquivalentTo(7200)))
		s.Expect(request.Spec.Usages).To(ConsistOf(certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth))
		s.Eventually(s.state).Should(says("AwaitingApproval", "kubectl certificate approve "+request.Name))

		s.kill()
		s.setBootstrap(s.bootstrap(hubA, harness.ManualApprove).Kubeconfig)
		s.Consistently(s.csrs).WithArguments(hubA).Should(HaveLen(1))
		s.must(hubA.ApproveCSR(s.ctx, request.Name))
		s.Eventually(s.state).Should(says("AwaitingAcceptance", "hubAcceptsClient"))
		s.must(hubA.SetAccepted(s.ctx, s.name, true))
		s.expectJoined(hubA)
		s.Expect(s.csrs(hubA)).To(HaveLen(1))

		stored := s.hubSecret()
		s.Expect(s.whoIs(stored)).To(Equal("system:open-cluster-management:manual:" + string(stored["agent-name"])))
		s.Expect(s.state().CertificateExpiry).To(BeTemporally("==", s.certificateIn(stored).NotAfter))
		for _, key := range []string{"kubeconfig", "tls.crt", "tls.key", "cluster-name", "agent-name"} {
			s.Expect(os.ReadFile(s.pod().Path("/spoke/hub-kubeconfig/" + key))).To(And(Not(BeEmpty()), Equal(stored[key])))
		}
		_, err := s.secretIn(env.Managed, s.namespace, "klusterlet-pending-keys")()
		s.Expect(err).To(beNotFound())
		s.expectMetric(`klusterlet_hub_connected{hub="bootstrap-hub-kubeconfig"}`, 1)
		s.expectMetric("klusterlet_hub_certificate_expiry_timestamp_seconds", int(s.certificateIn(stored).NotAfter.Unix()))
	})

	sideBySide(t, "refused", "reports denied and unissued CSRs without asking again at once, and is not locked out by them", func(s *site) {
		b := s.bootstrap(hubA, harness.ManualApprove)
		s.setBootstrap(b.Kubeconfig)
		s.install()
		nextCSR := func(last string) string {
			s.Eventually(s.state).Should(HaveField("PendingCSR", And(HaveField("Status", "Pending"), Not(HaveField("Name", last)))))
			return s.state().PendingCSR.Name
		}
		name := nextCSR("")
		s.must(hubA.DenyCSR(s.ctx, name))
		s.Eventually(s.state).Should(says("AwaitingApproval", name+" was denied"))
		s.kill()
		s.Consistently(s.csrs).WithArguments(hubA).Should(HaveLen(1))

		// An edit of the secret asks again. The reference implementation stops at ten CSRs.
		for i := range 10 {
			s.setBootstrap(fmt.Appendf(nil, "%s# edit %d\n", b.Kubeconfig, i))
			name = nextCSR(name)
			s.must(hubA.DenyCSR(s.ctx, name))
			s.Eventually(s.state).Should(HaveField("PendingCSR.Status", "Denied"))
		}
		s.must(hubA.Kube.CertificatesV1().CertificateSigningRequests().Delete(s.ctx, name, metav1.DeleteOptions{}))
		name = nextCSR(name)

		hubA.HoldSigning(s.name, true)
		s.must(hubA.SetAccepted(s.ctx, s.name, true))
		s.must(hubA.ApproveCSR(s.ctx, name))
		s.Eventually(s.state).Should(says("AwaitingApproval", "approved, but no certificate"))
		hubA.HoldSigning(s.name, false)
		s.expectJoined(hubA)
		s.Expect(s.csrs(hubA)).To(HaveLen(11))
	})

	sideBySide(t, "unsigned", "waits longer for each CSR that is approved and not issued, and takes a late certificate", func(s *site) {
		hubA.HoldSigning(s.name, true)
		s.setBootstrap(s.bootstrap(hubA, harness.ManualApprove).Kubeconfig)
		s.install()
		requests := hubA.Kube.CertificatesV1().CertificateSigningRequests()
		var name string
		for range 2 {
			s.Eventually(s.state).Should(HaveField("PendingCSR", And(HaveField("Status", "Pending"), Not(HaveField("Name", name)))))
			name = s.state().PendingCSR.Name
			request, err := requests.Get(s.ctx, name, metav1.GetOptions{})
			s.must(err)
			request.Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{{
				Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue, LastUpdateTime: metav1.NewTime(time.Now().Add(-6 * time.Minute)),
			}}
			_, err = requests.UpdateApproval(s.ctx, name, request, metav1.UpdateOptions{})
			s.must(err)
		}
		s.Eventually(s.state).Should(says("AwaitingApproval", name+" is approved, but no certificate"))
		hubA.HoldSigning(s.name, false)
		s.Eventually(s.state).Should(says("AwaitingAcceptance"))
		s.Expect(s.csrs(hubA)).To(HaveLen(2))
	})

	sideBySide(t, "swept", "creates the ManagedCluster again if it goes while the CSR waits", func(s *site) {
		s.setBootstrap(s.bootstrap(hubA, harness.ManualApprove).Kubeconfig)
		s.install()
		s.Eventually(s.state).Should(says("AwaitingApproval"))
		first, err := s.cluster(hubA)
		s.must(err)
		s.must(hubA.Client.Delete(s.ctx, first))
		s.must(hubA.Kube.CertificatesV1().CertificateSigningRequests().Delete(s.ctx, s.state().PendingCSR.Name, metav1.DeleteOptions{}))
		s.Eventually(s.cluster).WithArguments(hubA).ShouldNot(HaveField("UID", first.UID))
		s.Eventually(s.csrs).WithArguments(hubA).Should(HaveLen(1))
	})

	sideBySide(t, "corrected", "names each fault of the bootstrap secret, and joins once it is corrected", func(s *site) {
		s.install()
		s.Eventually(s.state).Should(says("Bootstrapping", "secret bootstrap-hub-kubeconfig does not exist"))
		b := s.bootstrap(hubA, harness.AutoApprove)
		closed := s.proxy(hubA)
		s.must(closed.SetMode(harness.Refuse))
		second := "- context: {cluster: hub-a, user: user}\n  name: second\ncurrent-context: \"\""
		for _, fault := range []struct {
			key   string
			value []byte
			said  string
		}{
			{"config", b.Kubeconfig, `no key "kubeconfig"`},
			{"kubeconfig", []byte{}, "empty"},
			{"kubeconfig", base64.StdEncoding.AppendEncode(nil, b.Kubeconfig), "base64"},
			{"kubeconfig", bytes.Replace(b.Kubeconfig, []byte("current-context: hub-a"), []byte(second), 1), "current-context"},
			{"kubeconfig", s.kubeconfig(hubA, b.Token, func(c *clientcmdapi.Cluster) { c.ProxyURL = "http://" + closed.Address }), "Proxy step"},
			{"kubeconfig", s.kubeconfig(hubA, b.Token, trusting(hubB.ServingCA.CertPEM)), "TLS step"},
			{"kubeconfig", s.kubeconfig(hubA, "not-a-token"), "Authentication step"},
		} {
			if harness.OverGRPC() {
				break // TestGRPC has the faults of config.yaml.
			}
			s.setSecret(bootstrapSecret, map[string][]byte{fault.key: fault.value})
			s.Eventually(s.state).Should(says("Bootstrapping", fault.said))
		}
		s.setBootstrap(b.Kubeconfig)
		s.expectJoined(hubA)
		s.Expect(s.state().Message).To(BeEmpty())

		// The bootstrap secret is of no further use, not even to a new pod.
		s.deleteSecret(bootstrapSecret)
		s.setLease(hubA, 1)
		s.expectBeats(hubA)
		s.uninstall()
		s.install()
		s.expectBeats(hubA)
		s.deliver(hubA, "work")
		s.Expect(s.csrs(hubA)).To(HaveLen(1))
	})

	overKube(t, "saved", "joins with kubeconfigs as people save them, and keeps the server as written", func(s *site) {
		token := s.bootstrap(hubA, harness.AutoApprove).Token
		const password = "p@ss/word-of-the-proxy"
		s.secrets = append(s.secrets, password, url.QueryEscape(password))
		proxy, err := hubA.StartHTTPProxy(url.UserPassword("site", password))
		s.must(err)
		defer proxy.Stop()
		_, port, err := net.SplitHostPort(strings.TrimPrefix(hubA.Server, "https://"))
		s.must(err)
		clean := s.kubeconfig(hubA, token)
		replace := func(old, with string) []byte {
			s.Expect(string(clean)).To(ContainSubstring(old))
			return bytes.ReplaceAll(clean, []byte(old), []byte(with))
		}
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(replace("\n", "\r\n"))
		s.must(err)
		asJSON, err := yaml.YAMLToJSON(clean)
		s.must(err)
		// The proxy takes any host to the hub, whose certificate has none of these but its DNS name.
		proxied := func(server string) []byte {
			return s.kubeconfig(hubA, token, via(server), func(c *clientcmdapi.Cluster) { c.ProxyURL, c.TLSServerName = proxy.URL(), hubA.DNSName })
		}

		s.install()
		for i, form := range []struct {
			name, server string
			kubeconfig   []byte
		}{
			{"CRLF", hubA.Server, replace("\n", "\r\n")},
			{"a BOM", hubA.Server, append([]byte("\xef\xbb\xbf"), clean...)},
			{"UTF-16", hubA.Server, utf16},
			{"JSON", hubA.Server, asJSON},
			{"several contexts", hubA.Server, replace("contexts:\n", "contexts:\n- {name: other, context: {cluster: elsewhere, user: nobody}}\n")},
			{"no current-context", hubA.Server, replace("current-context: hub-a\n", "")},
			{"a newline after the token", hubA.Server, s.kubeconfig(hubA, token+"\n")},
			{"a CA beside it", hubA.Server, s.kubeconfig(hubA, token, trusting(nil), func(c *clientcmdapi.Cluster) { c.CertificateAuthority = "hub-ca.pem" })},
			{"two CAs", hubA.Server, s.kubeconfig(hubA, token, trusting(bytes.Join([][]byte{hubA.NextServingCA.CertPEM, hubA.ServingCA.CertPEM}, nil)))},
			{"a trailing slash", hubA.Server + "/", s.kubeconfig(hubA, token, via(hubA.Server+"/"))},
			{"a proxy and tls-server-name", "https://other.invalid:" + port, proxied("https://other.invalid:" + port)},
			{"an IPv6 address", "https://[::1]:" + port, proxied("https://[::1]:" + port)},
		} {
			// Each form comes without a hub secret, so each has to get its own certificate.
			s.setSecret(bootstrapSecret, map[string][]byte{"kubeconfig": form.kubeconfig, "hub-ca.pem": hubA.ServingCA.CertPEM})
			if i > 0 && form.server == hubA.Server {
				s.deleteSecret(hubSecret)
			}
			s.Eventually(s.csrs).WithArguments(hubA).Should(HaveLen(i+1), form.name)
			s.Eventually(s.state).Should(And(says("Joined"), HaveField("Server", form.server), HaveField("Message", "")), form.name)
			s.Eventually(func() (string, error) {
				data, err := s.secretIn(env.Managed, s.namespace, hubSecret)()
				if err != nil {
					return "", err
				}
				s.Expect(s.clusterIn(data).Server).To(Equal(form.server), form.name)
				return s.whoIs(data)
			}).Should(Equal("system:open-cluster-management:saved:uid-saved"), form.name)
		}
		s.Expect(proxy.Tunnels()).To(BeNumerically(">", 0))
		s.expectCondition(hubA, s.object(), clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)
		s.deliver(hubA, "work")
	})
}
