package registration_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"example.com/klusterlet/test/harness"
)

// referenceSecret is a hub secret as the reference implementation writes it.
func (s *site) referenceSecret(pair harness.KeyPair, hub *harness.Hub, edits ...harness.ClusterEdit) map[string][]byte {
	cluster := &clientcmdapi.Cluster{Server: hub.Server, CertificateAuthorityData: hub.ServingCA.CertPEM}
	for _, edit := range edits {
		edit(cluster)
	}
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{hub.Name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"default-auth": {ClientCertificate: "tls.crt", ClientKey: "tls.key"}},
		Contexts:       map[string]*clientcmdapi.Context{"default-context": {Cluster: hub.Name, AuthInfo: "default-auth", Namespace: "configuration"}},
		CurrentContext: "default-context",
	})
	s.must(err)
	data := map[string][]byte{
		"kubeconfig": kubeconfig, "tls.crt": pair.Cert, "tls.key": pair.Key,
		"cluster-name": []byte(s.name), "agent-name": []byte(s.klusterlet.UID), "someone-elses": []byte("kept"),
	}
	if harness.OverGRPC() {
		data["config.yaml"] = fmt.Appendf(nil, "{url: %q, caData: %s, clientCertFile: /spoke/hub-kubeconfig/tls.crt, clientKeyFile: /spoke/hub-kubeconfig/tls.key}",
			hub.GRPC, base64.StdEncoding.EncodeToString(hub.ServingCA.CertPEM))
	}
	return data
}

func caFile(path string) harness.ClusterEdit {
	return func(c *clientcmdapi.Cluster) { c.CertificateAuthorityData, c.CertificateAuthority = nil, path }
}

func TestTakeoverFromReference(t *testing.T) {
	t.Parallel()
	overKube(t, "taken", "uses its hub secret without a CSR, and mends the settings that it lost", func(s *site) {
		group := "system:open-cluster-management:" + s.name
		pair, err := hubA.ClientCA.IssueClient(group+":uid-taken", group)
		s.must(err)
		cluster := s.object()
		cluster.Spec.HubAcceptsClient, cluster.Spec.LeaseDurationSeconds = true, 1
		s.must(hubA.Client.Create(s.ctx, cluster))

		path := caFile("/etc/hub/ca.crt")
		s.setSecret(hubSecret, s.referenceSecret(pair, hubA, path))
		s.setSecret(bootstrapSecret, map[string][]byte{
			"kubeconfig": s.kubeconfig(hubA, "a-dead-token", path, func(c *clientcmdapi.Cluster) { c.TLSServerName = hubA.DNSName }),
			"ca.crt":     hubA.ServingCA.CertPEM,
		})
		s.install()
		s.expectJoined(hubA)
		s.Expect(s.hubSecret()).To(And(
			HaveKeyWithValue("tls.crt", pair.Cert), HaveKeyWithValue("someone-elses", []byte("kept")), HaveKeyWithValue("ca.crt", hubA.ServingCA.CertPEM),
			WithTransform(s.clusterIn, And(HaveField("TLSServerName", hubA.DNSName), HaveField("CertificateAuthority", "/etc/hub/ca.crt")))))
		s.Expect(s.csrs(hubA)).To(BeEmpty())

		// A reinstall brings another agent name. The old one serves while a new certificate is not to be had.
		s.uninstall()
		s.klusterlet.UID = "reinstalled"
		s.install()
		s.Eventually(s.state).Should(says("Joined", "the agent's name has changed", "Authentication step"))
		s.expectBeats(hubA)
		s.setBootstrap(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig)
		s.Eventually(s.hubSecret).Should(And(HaveKeyWithValue("agent-name", []byte("reinstalled")), Not(HaveKey("ca.crt"))))
	})

	sideBySide(t, "rollback", "exchanges hub and add-on secrets with it, both ways, without a CSR", func(s *site) {
		if harness.ReferenceBinDir() == "" {
			s.t.Skip("OCM_BIN_DIR is not set")
		}
		// Outside a pod, the reference implementation knows only this namespace.
		s.namespace, s.klusterlet.Spec.Namespace = harness.AgentNamespace, harness.AgentNamespace
		// A config.yaml names this folder, whose path is the same in every real pod. Under /tmp it would not be.
		dir, err := os.MkdirTemp("/var/tmp", "hub-kubeconfig")
		s.must(err)
		s.t.Cleanup(func() { s.must(os.RemoveAll(dir)) })
		s.args = []string{"--disable-leader-election", "--hub-kubeconfig-dir=" + dir, "--workload-source-config=" + dir + "/kubeconfig"}
		if harness.OverGRPC() {
			s.args = append(s.args, "--workload-source-config="+dir+"/config.yaml", "--grpc-config="+dir+"/config.yaml")
		}
		handOver := func(image string) {
			s.uninstall()
			s.must(errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)))
			s.klusterlet.Spec.ImagePullSpec = image
			s.install()
		}
		const ours, theirs = "", harness.ReferenceRegistry + "/registration-operator:latest"
		addOnSecret := s.secretIn(env.Managed, s.namespace, "viewer-hub-kubeconfig")

		for i, first := range []string{theirs, ours} {
			var edits []harness.ClusterEdit
			if first == ours {
				s.deleteSecret(hubSecret)
			}
			if first == ours && !harness.OverGRPC() {
				edits = append(edits, caFile(hubA.Path("ca.crt")))
			}
			s.setBootstrap(s.bootstrap(hubA, harness.AutoApprove, edits...).Kubeconfig)
			handOver(first)
			s.Eventually(s.secretIn(env.Managed, s.namespace, hubSecret)).Should(HaveKey("tls.crt"))
			if i == 0 {
				s.expectCondition(hubA, s.object(), "ManagedClusterJoined", "True")
				s.setLease(hubA, 1)
				s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
			}
			s.Eventually(addOnSecret).Should(HaveKey("tls.crt"))
			before, requests := s.hubSecret(), len(s.csrs(hubA))
			addOnBefore, err := addOnSecret()
			s.must(err)

			for j, next := range []string{ours, theirs} {
				handOver(next)
				s.expectBeats(hubA)
				s.deliver(hubA, fmt.Sprintf("work-%d-%d", i, j))
				s.Expect(s.hubSecret()).To(Equal(before))
				s.Expect(s.csrs(hubA)).To(HaveLen(requests))
				if i == 0 {
					s.Expect(addOnSecret()).To(Equal(addOnBefore))
				}
			}
			s.uninstall()
		}
		handOver(ours)
		s.expectBeats(hubA)
	})
}

// TestTakeoverOfARole is not parallel, since the reference implementation knows only one namespace.
func TestTakeoverOfARole(t *testing.T) {
	if _, err := os.Stat("/awscli/dist/aws"); err != nil || harness.ReferenceBinDir() == "" || harness.OverGRPC() {
		t.Skip("needs OCM_BIN_DIR, and aws-cli at /awscli/dist/aws for the reference implementation's agent")
	}
	alone(t, "role-rollback", "exchanges the hub secret with the reference implementation, both ways", func(s *site) {
		s.namespace, s.klusterlet.Spec.Namespace = harness.AgentNamespace, harness.AgentNamespace
		s.args = []string{"--disable-leader-election"}
		s.useRole(s.name)
		const theirs = harness.ReferenceRegistry + "/registration-operator:latest"
		s.klusterlet.Spec.ImagePullSpec = theirs
		s.setBootstrap(s.bootstrap(hubB, harness.ManualApprove).Kubeconfig)
		s.install()
		s.Eventually(hubB.SetAccepted).WithArguments(s.ctx, s.name, true).Should(Succeed())
		s.expectCondition(hubB, s.object(), "ManagedClusterJoined", "True")
		s.setLease(hubB, 1)
		command := s.storedCommand()

		for i, image := range []string{"", theirs, "", theirs, ""} {
			s.uninstall()
			// The second time round, the secret is of our making.
			if i == 2 {
				s.deleteSecret(hubSecret)
			}
			s.klusterlet.Spec.ImagePullSpec = image
			s.install()
			s.expectBeats(hubB)
			s.deliver(hubB, fmt.Sprint("work-", i))
			s.Expect(s.storedCommand()).To(Equal(command))
		}
		// The next test in this namespace must find no hub secret.
		s.uninstall()
		s.deleteSecret(hubSecret)
		s.must(hubB.SetAccepted(s.ctx, s.name, false))
		s.install()
		s.Eventually(s.state).Should(says("AwaitingAcceptance"))
	})
}
