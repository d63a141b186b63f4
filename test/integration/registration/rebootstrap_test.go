package registration_test

import (
	"bytes"
	"net/http"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"example.com/klusterlet/test/harness"
)

func TestRebootstrap(t *testing.T) {
	t.Parallel()
	overKube(t, "settings", "adopts new settings for the same server without a CSR, and only if they work", func(s *site) {
		b := s.join(hubA)
		s.setLease(hubA, 1)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		addOnSecret := s.secretIn(env.Managed, s.namespace, "viewer-hub-kubeconfig")
		s.Eventually(addOnSecret).Should(HaveKey("tls.crt"))
		before := s.hubSecret()
		addOnBefore, err := addOnSecret()
		s.must(err)

		s.setBootstrap(s.kubeconfig(hubA, b.Token, trusting(hubB.ServingCA.CertPEM)))
		s.Eventually(s.state).Should(And(says("Joined", "the previous ones are kept"), HaveField("Hubs", ConsistOf(HaveField("LastError.Step", "TLS")))))
		s.expectBeats(hubA)
		s.Expect(s.hubSecret()).To(Equal(before))

		proxy, err := hubA.StartHTTPProxy(nil)
		s.must(err)
		defer proxy.Stop()
		s.setBootstrap(s.kubeconfig(hubA, "another-token", func(c *clientcmdapi.Cluster) { c.ProxyURL, c.TLSServerName = proxy.URL(), hubA.DNSName }))
		adopted := WithTransform(s.clusterIn, And(HaveField("ProxyURL", proxy.URL()), HaveField("TLSServerName", hubA.DNSName)))
		s.Eventually(s.hubSecret).Should(And(adopted, HaveKeyWithValue("tls.crt", before["tls.crt"])))
		s.Eventually(addOnSecret).Should(And(adopted, HaveKeyWithValue("tls.crt", addOnBefore["tls.crt"])))
		s.deliver(hubA, "work")
		// The agent does use the proxy now.
		s.must(proxy.SetMode(harness.Refuse))
		s.Eventually(s.state).Should(says("Unreachable", "Proxy step"))
		s.setBootstrap(b.Kubeconfig)
		s.Eventually(s.state).Should(says("Joined"))
		s.Expect(s.csrs(hubA)).To(HaveLen(1))

		s.setBootstrap(bytes.ReplaceAll(b.Kubeconfig, []byte(": hub-a\n"), []byte(": renamed\n")))
		s.Eventually(s.hubSecret).ShouldNot(HaveKeyWithValue("tls.crt", before["tls.crt"]))
		s.Expect(s.csrs(hubA)).To(HaveLen(2))
		s.expectMetric(`klusterlet_rebootstraps_total{reason="entry_renamed"}`, 1)
	})

	sideBySide(t, "moved", "serves the old hub, and keeps its certificate, until another has accepted the cluster", func(s *site) {
		first := s.join(hubA)
		s.setLease(hubA, 1)
		s.deliver(hubA, "old")
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		addOnSecret := s.secretIn(env.Managed, s.namespace, "viewer-hub-kubeconfig")
		s.Eventually(addOnSecret).Should(HaveKey("tls.crt"))
		before := s.hubSecret()

		s.setBootstrap(s.kubeconfig(hubB, "a-typo"))
		s.Eventually(s.state).Should(And(says("Joined", "Moving to "+at(hubB.Server), "Authentication step"), HaveField("Server", at(hubA.Server))))
		s.expectBeats(hubA)
		s.deliver(hubA, "meanwhile")

		second := s.bootstrap(hubB, harness.ManualApprove)
		s.setBootstrap(second.Kubeconfig)
		awaitsApproval := And(says("Joined", "Moving to "+at(hubB.Server), "awaits approval"), HaveField("Server", at(hubA.Server)))
		s.Eventually(s.state).Should(awaitsApproval)
		s.kill()
		s.deliver(hubA, "late")
		s.Expect(s.hubSecret()).To(Equal(before))

		s.setBootstrap(first.Kubeconfig)
		s.Eventually(s.state).Should(And(says("Joined"), HaveField("Message", "")))
		s.Expect(s.csrs(hubA)).To(HaveLen(1))

		s.setBootstrap(second.Kubeconfig)
		s.Eventually(s.state).Should(awaitsApproval)
		s.must(hubB.ApproveCSR(s.ctx, s.state().PendingCSR.Name))
		s.Eventually(s.state).Should(says("Joined", "has not accepted cluster"))
		s.kill()
		s.deliver(hubA, "later")
		s.Expect(s.hubSecret()).To(Equal(before))
		s.must(hubB.SetAccepted(s.ctx, s.name, true))
		s.expectJoined(hubB)
		s.Expect(s.csrs(hubB)).To(HaveLen(1))
		s.deliver(hubB, "new")
		s.expectSilence(hubA)
		s.Expect(s.delivered("old")).To(Succeed())
		s.expectMetric(`klusterlet_rebootstraps_total{reason="server_changed"}`, 1)

		// The add-on keeps its secret until the new hub gives it another.
		s.Expect(addOnSecret()).To(WithTransform(s.clusterIn, HaveField("Server", hubA.Server)))
		s.must(hubB.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		s.Eventually(addOnSecret).Should(WithTransform(s.clusterIn, HaveField("Server", hubB.Server)))
		s.Expect(addOnSecret()).To(WithTransform(s.whoIs, HaveSuffix(":agent:viewer")))
	})

	sideBySide(t, "expired", "bootstraps after its certificate has expired, once the bootstrap credential is replaced", func(s *site) {
		hubA.SetCertificateLife(s.name, 8*time.Second)
		b := s.join(hubA)
		s.uninstall()
		hubA.SetCertificateLife(s.name, 0)
		s.revoke(b)
		s.Eventually(s.whoIs).WithArguments(s.hubSecret()).Should(Equal("401"))

		s.install()
		s.Eventually(s.state).Should(says("Bootstrapping", "has expired", "Cannot bootstrap with secret bootstrap-hub-kubeconfig", "Authentication step"))
		s.setBootstrap(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig)
		s.Eventually(s.state).Should(says("Joined"))
		s.deliver(hubA, "work")
		s.expectMetric(`klusterlet_rebootstraps_total{reason="certificate_expired"}`, 1)
	})

	sideBySide(t, "rejected", "bootstraps when the hub keeps rejecting its certificate, and resumes if that works again", func(s *site) {
		proxy := s.tlsProxy(hubA)
		s.join(hubA, via(proxy.URL()))
		s.setLease(hubA, 1)
		s.setBootstrap(s.bootstrap(hubA, harness.ManualApprove, via(proxy.URL())).Kubeconfig)
		before := s.hubSecret()

		proxy.Intercept(failing(harness.Call.HasCertificate, http.StatusUnauthorized))
		s.Eventually(s.state).Should(says("AwaitingApproval", "rejects the old one"))
		proxy.Intercept(nil)
		s.Eventually(s.state).Should(And(says("Joined"), HaveField("PendingCSR.Name", "")))
		s.deliver(hubA, "work")
		s.Expect(s.hubSecret()).To(Equal(before))
		s.Expect(s.csrs(hubA)).To(HaveLen(2))
	})

	sideBySide(t, "foreign", "replaces a certificate from an authority that the hub does not know", func(s *site) {
		pair, err := hubB.ClientCA.IssueClient("system:open-cluster-management:foreign:uid-foreign", "system:open-cluster-management:foreign")
		s.must(err)
		s.setSecret(hubSecret, s.referenceSecret(pair, hubA))
		s.join(hubA)
		s.expectMetric(`klusterlet_rebootstraps_total{reason="certificate_rejected"}`, 1)
	})

	sideBySide(t, "lost", "bootstraps when the hub secret is deleted, and serves the hub meanwhile", func(s *site) {
		s.join(hubA)
		s.setLease(hubA, 1)
		s.setBootstrap(s.bootstrap(hubA, harness.ManualApprove).Kubeconfig)
		s.deleteSecret(hubSecret)
		s.Eventually(s.state).Should(says("Joined", "hub secret was deleted", "awaits approval"))
		s.expectBeats(hubA)
		s.deliver(hubA, "work")
		s.Expect(s.pod().Path("/spoke/hub-kubeconfig/tls.crt")).NotTo(BeAnExistingFile())
		s.must(hubA.ApproveCSR(s.ctx, s.state().PendingCSR.Name))
		s.Eventually(s.secretIn(env.Managed, s.namespace, hubSecret)).Should(HaveKey("tls.crt"))
		s.expectMetric(`klusterlet_rebootstraps_total{reason="secret_deleted"}`, 1)
	})

	sideBySide(t, "denied", "stops reporting when it is denied, but finishes the hub's works", func(s *site) {
		s.join(hubA)
		s.setLease(hubA, 1)
		s.deliver(hubA, "kept")
		s.deliver(hubA, "dropped")
		mark := hubA.MarkAudit()
		s.must(hubA.SetAccepted(s.ctx, s.name, false))
		s.Eventually(s.state).Should(says("Denied"))
		s.expectMetric(`klusterlet_hub_connected{hub="bootstrap-hub-kubeconfig"}`, 0)

		s.kill()
		s.must(hubA.Client.Delete(s.ctx, s.work("dropped")))
		s.Eventually(s.delivered).WithArguments("dropped").Should(beNotFound())
		s.Expect(s.delivered("kept")).To(Succeed())
		tries := func() ([]harness.Request, error) {
			return hubA.Requests(mark, func(r harness.Request) bool {
				return r.ObjectRef.Resource == "leases" && r.ObjectRef.Namespace == s.name
			})
		}
		mark = hubA.MarkAudit()
		s.Consistently(tries).Should(BeEmpty())

		s.must(hubA.SetAccepted(s.ctx, s.name, true))
		s.expectBeats(hubA)
		s.expectJoined(hubA)
		s.Expect(s.csrs(hubA)).To(HaveLen(1))
	})

	sideBySide(t, "recreated", "resumes with its certificate when its ManagedCluster is created again and accepted", func(s *site) {
		s.join(hubA)
		s.must(hubA.Client.Delete(s.ctx, s.object()))
		s.Eventually(s.state).Should(says("Detached"))
		s.kill()
		s.Eventually(func() error { return hubA.Client.Create(s.ctx, s.object()) }).Should(Succeed())
		s.must(hubA.SetAccepted(s.ctx, s.name, true))
		s.expectJoined(hubA)
		s.deliver(hubA, "again")
		s.Expect(s.csrs(hubA)).To(HaveLen(1))
	})

	sideBySide(t, "detached", "stays away after its ManagedCluster was deleted, until the bootstrap secret changes", func(s *site) {
		s.join(hubA)
		s.deliver(hubA, "work")
		s.must(hubA.Client.Delete(s.ctx, s.object()))
		s.Eventually(s.state).Should(says("Detached", "change the bootstrap secret"))
		s.Eventually(s.delivered).WithArguments("work").Should(beNotFound())
		exists := func() error { _, err := s.cluster(hubA); return err }
		s.Eventually(exists).Should(beNotFound())

		s.kill()
		// This outlasts the longest wait before a missing cluster is registered again.
		s.Consistently(exists).WithTimeout(17 * time.Second).Should(beNotFound())
		s.Expect(s.state()).To(says("Detached"))
		s.setBootstrap(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig)
		s.expectJoined(hubA)
		s.deliver(hubA, "again")
	})
}

func TestChangedHub(t *testing.T) {
	alone(t, "new-ca", "follows a rotation of the hub's CA with a dead bootstrap token", func(s *site) {
		proxy := s.proxy(hubB)
		s.join(hubB, via(proxy.URL()))
		s.setLease(hubB, 1)
		old, next := hubB.ServingCA.CertPEM, hubB.NextServingCA.CertPEM
		publish := func(bundle []byte) {
			s.setBootstrap(s.kubeconfig(hubB, "a-dead-token", via(proxy.URL()), trusting(bundle)))
			s.Eventually(s.hubSecret).Should(WithTransform(s.clusterIn, HaveField("CertificateAuthorityData", bundle)))
		}
		publish(slices.Concat(old, next))
		s.must(hubB.ServeCertificateFrom(hubB.NextServingCA))
		defer func() {
			s.must(hubB.ServeCertificateFrom(hubB.ServingCA))
			s.Eventually(s.whoIs).WithArguments(map[string][]byte{"kubeconfig": s.kubeconfig(hubB, "a-dead-token")}).Should(Equal("401"))
		}()
		publish(next)
		// Only a new connection proves that the new CA is trusted.
		s.must(proxy.SetMode(harness.Refuse))
		s.must(proxy.SetMode(harness.Forward))
		s.expectBeats(hubB)
		s.deliver(hubB, "work")
		s.Expect(s.csrs(hubB)).To(HaveLen(1))
	})

	alone(t, "restored", "registers again with a hub that was restored from before it joined", func(s *site) {
		s.setBootstrap(s.bootstrap(hubB, harness.AutoApprove).Kubeconfig)
		s.must(hubB.Snapshot(s.ctx))
		s.install()
		s.expectJoined(hubB)
		s.deliver(hubB, "before")
		s.must(hubB.Restore(s.ctx))
		s.expectJoined(hubB)
		s.deliver(hubB, "after")
		s.Expect(s.delivered("before")).To(Succeed())
		s.Expect(s.csrs(hubB)).To(HaveLen(1))
		s.expectCondition(hubB, s.object(), "ManagedClusterConditionAvailable", metav1.ConditionTrue)
	})
}
