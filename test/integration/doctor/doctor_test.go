package doctor_test

import (
	"context"
	"os"
	"regexp"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/pkg/plugin"
	"example.com/klusterlet/test/harness"
)

const (
	clusterName = "edge1"
	setting     = "klusterlet.open-cluster-management.io/"
)

func klusterlet() *operatorv1.Klusterlet {
	return &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
}

func managedCluster() *clusterv1.ManagedCluster {
	return &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: clusterName}}
}

func deployment(namespace, name string) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

// onlyPod waits for a rollout to end.
func (s *site) onlyPod(ctx context.Context, namespace, app string) *harness.LocalPod {
	GinkgoHelper()
	var pods []*harness.LocalPod
	Eventually(ctx, func() int { pods = s.Node.Pods(namespace, app); return len(pods) }).Should(Equal(1))
	return pods[0]
}

// freeze stops a pod's process until the function that it returns is called, or the spec ends.
func freeze(pod *harness.LocalPod) (thaw func()) {
	process := pod.Process()
	Expect(process.Signal(syscall.SIGSTOP)).To(Succeed())
	thaw = func() { _ = process.Signal(syscall.SIGCONT) /* It may have been replaced since. */ }
	DeferCleanup(thaw)
	return thaw
}

var _ = Describe("The plugin", Ordered, func() {
	var (
		s         *site
		bootstrap *harness.Bootstrap
	)
	current := func() *site { return s }
	BeforeAll(func(ctx SpecContext) {
		s = startSite(ctx)
		bootstrap = s.newBootstrap(ctx, harness.ManualApprove)
	})
	JustAfterEach(func() { s.showLogsOnFailure() })

	Context("before anything is installed", func() {
		for _, f := range faults {
			It("refuses a file "+f.name, func(ctx SpecContext) {
				failure := s.expectFailure(ctx, f.check, f.cause, "--bootstrap-kubeconfig", tempFile(f.kubeconfig(ctx, s, bootstrap.Token)))
				Expect(failure.Source).To(Equal("workstation"))
			})
		}

		It("passes a file whose hub is known only by an alias", func(ctx SpecContext) {
			file := tempFile(kubeconfigFor(s.Hub.Cluster, bootstrap.Token, s.byName))
			all := s.expectHealthy(ctx, "--bootstrap-kubeconfig", file, "--host-alias", s.Hub.DNSName+"=127.0.0.1")
			Expect(all.with("ok")).To(ContainElements(saying("dns", "by its alias"), HaveField("ID", "permissions")))
		})

		It("warns of a file that would not work from a pod", func(ctx SpecContext) {
			file := tempFile(kubeconfigFor(s.Hub.Cluster, bootstrap.Token, func(c *clientcmdapi.Cluster) {
				c.CertificateAuthorityData, c.CertificateAuthority = nil, s.Hub.Path("ca.crt")
			}))
			s.expectWarning(ctx, "bootstrap", "refers to other files.*loopback", "--bootstrap-kubeconfig", file)
		})

		It("gives up on a cluster that is silent", func(ctx SpecContext) {
			proxy, err := s.Managed.StartTCPProxy()
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(proxy.Stop)
			Expect(proxy.SetMode(harness.Silent)).To(Succeed())
			file := tempFile(kubeconfigFor(s.Managed, "none", func(c *clientcmdapi.Cluster) { c.Server = proxy.URL() }))
			s.expectFailure(ctx, "cluster", "deadline exceeded", "--kubeconfig", file, "--request-timeout", "200ms")
		})

		It("misses the CRD, and gives up waiting for it", func(ctx SpecContext) {
			s.expectFailure(ctx, "crd", "does not serve klusterlets")
			result := s.doctor(ctx, "--wait", "100ms")
			Expect(result.code).To(Equal(1))
			Expect(result.out).To(ContainSubstring("FAIL  Klusterlet CRD is installed"))
		})
	})

	Context("during a join", func() {
		It("finds an operator that is scaled to zero", func(ctx SpecContext) {
			_, err := s.Managed.Helm(ctx, "install", "klusterlet", harness.ChartDir(), "--create-namespace",
				"--set", "klusterlet.clusterName="+clusterName+",replicaCount=0")
			Expect(err).NotTo(HaveOccurred())
			s.paste(ctx, s.expectFailure(ctx, "operator", "scaled to zero"))
		})

		It("misses the bootstrap secret", func(ctx SpecContext) {
			failure := s.expectFailure(ctx, "bootstrap", "there is no secret")
			s.paste(ctx, failure, "FILE", tempFile([]byte("\n")))
			s.expectFailure(ctx, "bootstrap", "is empty")
		})

		It("misses a Klusterlet that was named wrongly", func(ctx SpecContext) {
			s.expectFailure(ctx, "klusterlet", "no Klusterlet named typo, only klusterlet", "typo")
		})

		for _, f := range faults {
			It("finds a bootstrap kubeconfig "+f.name, func(ctx SpecContext) {
				s.setBootstrap(ctx, f.kubeconfig(ctx, s, bootstrap.Token))
				s.expectFailure(ctx, f.check, f.cause)
			})
		}

		It("finds an error in the logs once, however often it repeats", func(ctx SpecContext) {
			agent := s.onlyPod(ctx, harness.AgentNamespace, "klusterlet-agent")
			// The last fault gives a 403 too, and the doctor may have found it before the agent did.
			Eventually(ctx, agent.Logs).Should(MatchRegexp(regexp.QuoteMeta(s.Managed.Server) + ".*403 Forbidden"))
			before, mark := agent.Logs(), s.Hub.MarkAudit()
			s.setBootstrap(ctx, strangerOn(ctx, s.Hub.Cluster))
			Eventually(ctx, func() ([]harness.Request, error) {
				return s.Hub.Requests(mark, func(r harness.Request) bool { return strings.HasSuffix(r.UserAgent, "pod/"+agent.Name) })
			}).Should(WithTransform(func(tries []harness.Request) int { return len(tries) }, BeNumerically(">=", 4)))
			logged := strings.TrimPrefix(agent.Logs(), before)
			Expect(strings.Count(logged, "403 Forbidden")).To(Equal(1), logged)
		})

		It("finds a CSR that waits, and then one that was denied", func(ctx SpecContext) {
			s.paste(ctx, s.expectFailure(ctx, "permissions", "403"))
			s.expectFailure(ctx, "csr", `CSR edge1-\w+ has waited .* for approval`)
			AddReportEntry("output", s.doctor(ctx).out, ReportEntryVisibilityFailureOrVerbose)

			csrs, err := s.Hub.CSRs(ctx, clusterName)
			Expect(err).NotTo(HaveOccurred())
			for _, csr := range csrs {
				Expect(s.Hub.DenyCSR(ctx, csr.Name)).To(Succeed())
			}
			s.paste(ctx, s.expectFailure(ctx, "csr", `CSR edge1-\w+ is Denied`))
		})

		It("follows the join to its end, showing each step that it waits on", func(ctx SpecContext) {
			pending := s.expectFailure(ctx, "csr", "for approval")
			out, progress, code := gbytes.NewBuffer(), gbytes.NewBuffer(), make(chan int, 1)
			go func() {
				code <- plugin.Run(ctx, []string{"kubectl-klusterlet", "doctor", "--kubeconfig", s.Managed.Kubeconfig, "--wait", "5m"}, os.Stdin, out, progress)
			}()
			Eventually(ctx, progress).Should(gbytes.Say("waiting until: client certificate is issued"))

			s.Hub.HoldSigning(clusterName, true)
			pending.Fix.Commands = pending.Fix.Commands[:1]
			s.paste(ctx, pending)
			s.expectFailure(ctx, "csr", "approved, but the hub has not signed it")
			s.Hub.HoldSigning(clusterName, false)

			Eventually(ctx, progress).Should(gbytes.Say("waiting until: hub accepts the cluster"))
			s.paste(ctx, s.expectFailure(ctx, "acceptance", "has not accepted edge1 yet"))
			Eventually(ctx, code).Should(Receive(Equal(0)))
			Expect(out).To(gbytes.Say(`ok    heartbeat is fresh`))
			s.expectNoSecret(string(progress.Contents()))
			AddReportEntry("output", string(progress.Contents())+string(out.Contents()), ReportEntryVisibilityFailureOrVerbose)
		})
	})

	Context("on a joined cluster", func() {
		BeforeEach(func(ctx SpecContext) { s.expectHealthy(ctx) })

		accessSpecs(current)
		renderSpecs(current)
		deliverySpecs(current)

		for _, broken := range []struct{ name, edit, undo, check, cause string }{
			{"a spec that cannot work", `{"externalServerURLs":[{"url":"http://edge1.test"}]}`, `{"externalServerURLs":null}`, "klusterlet", `spec\.externalServerURLs`},
			{"an image that cannot be pulled", `{"imagePullSpec":"registry.invalid/klusterlet:1"}`, `{"imagePullSpec":null}`, "agents", "cannot pull the image registry.invalid"},
			{"a pod that fits no node", `{"nodePlacement":{"nodeSelector":{"disk":"none"}}}`, `{"nodePlacement":null}`, "agents", "cannot be scheduled: 0/1 nodes"},
		} {
			It("finds "+broken.name, func(ctx SpecContext) {
				patch(ctx, s.Managed, klusterlet(), `{"spec":`+broken.edit+`}`)
				s.expectFailure(ctx, broken.check, broken.cause)
				patch(ctx, s.Managed, klusterlet(), `{"spec":`+broken.undo+`}`)
			})
		}

		It("finds an agent in a crash loop", func(ctx SpecContext) {
			// The operator would repair the edit.
			freeze(s.onlyPod(ctx, harness.OperatorNamespace, "klusterlet"))
			Expect(s.Managed.Client.Patch(ctx, deployment(harness.AgentNamespace, "klusterlet-agent"), client.RawPatch("application/json-patch+json",
				[]byte(`[{"op":"add","path":"/spec/template/spec/containers/0/args/-","value":"--kube-api-qps=many"}]`)))).To(Succeed())
			s.expectFailure(ctx, "agents", "crash loop.*invalid argument.*--kube-api-qps")
		})

		It("finds a leader that hangs", func(ctx SpecContext) {
			timings := `"KEYlease-duration":"6s","KEYrenew-deadline":"4s","KEYretry-period":"1s"`
			before := s.onlyPod(ctx, harness.AgentNamespace, "klusterlet-agent")
			patch(ctx, s.Managed, klusterlet(), `{"metadata":{"annotations":{`+strings.ReplaceAll(timings, "KEY", setting+"leader-election-")+`}}}`)
			Eventually(ctx, before.Process().Exited).Should(BeTrue())
			s.expectHealthy(ctx)

			thaw := freeze(s.onlyPod(ctx, harness.AgentNamespace, "klusterlet-agent"))
			Expect(s.expectFailure(ctx, "leader", "last renewed it").Fix.Commands).To(ContainElement(HaveSuffix("delete pods -l app=klusterlet-agent")))
			thaw()
			patch(ctx, s.Managed, klusterlet(), `{"metadata":{"annotations":{`+strings.NewReplacer(
				"KEY", setting+"leader-election-", `"6s"`, "null", `"4s"`, "null", `"1s"`, "null").Replace(timings)+`}}}`)
		})

		It("warns of a move to another hub that does not work", func(ctx SpecContext) {
			s.setBootstrap(ctx, kubeconfigFor(s.Hub.Cluster, bootstrap.Token, func(c *clientcmdapi.Cluster) { c.Server = s.closedURL() }))
			s.expectWarning(ctx, "agent-state", "connection refused")
			s.setBootstrap(ctx, bootstrap.Kubeconfig)
		})

		It("finds that the hub has withdrawn its acceptance", func(ctx SpecContext) {
			Expect(s.Hub.SetAccepted(ctx, clusterName, false)).To(Succeed())
			s.paste(ctx, s.expectFailure(ctx, "acceptance", "no longer accepts edge1"))
		})

		It("passes a hub that only the cluster can reach, and fails it once the cluster cannot", func(ctx SpecContext) {
			proxy, err := s.Hub.StartHTTPProxy(nil)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(proxy.Stop)
			patch(ctx, s.Managed, klusterlet(), `{"metadata":{"annotations":{"`+setting+`https-proxy":"`+proxy.URL()+`"}}}`)
			s.setBootstrap(ctx, kubeconfigFor(s.Hub.Cluster, s.newBootstrap(ctx, harness.AutoApprove).Token, s.byName))
			Eventually(ctx, func() checks { return s.expectHealthy(ctx).with("ok") }).Should(ContainElements(
				saying("api", "not to this machine, which fails at the DNS step"), saying("proxy", proxy.Address),
				And(HaveField("ID", "heartbeat"), HaveField("Source", "cluster"))))

			Expect(proxy.SetMode(harness.Refuse)).To(Succeed())
			Expect(s.expectFailure(ctx, "proxy", "connection refused").Source).To(Equal("cluster"))
			before := s.onlyPod(ctx, harness.AgentNamespace, "klusterlet-agent")
			patch(ctx, s.Managed, klusterlet(), `{"metadata":{"annotations":{"`+setting+`https-proxy":null}}}`)
			s.setBootstrap(ctx, s.newBootstrap(ctx, harness.AutoApprove).Kubeconfig)
			Eventually(ctx, before.Process().Exited).Should(BeTrue())
		})

		It("finds that the cluster was detached", func(ctx SpecContext) {
			// Only a deletion that the agent sees is a detach, and the stored state may be the last pod's.
			agent := s.onlyPod(ctx, harness.AgentNamespace, "klusterlet-agent")
			Eventually(ctx, agent.Sample).WithArguments(`klusterlet_hub_connected{hub="bootstrap-hub-kubeconfig"}`).Should(BeEquivalentTo(1))
			Expect(s.Hub.Client.Delete(ctx, managedCluster())).To(Succeed())
			s.expectFailure(ctx, "acceptance", "was deleted on the hub")
		})
	})

	It("leads a hosted Klusterlet to a join by its fixes alone", func(ctx SpecContext) {
		// The hub's control plane plays the managed cluster too.
		admin, err := s.Hub.ClientCA.IssueClient("admin", "system:masters")
		Expect(err).NotTo(HaveOccurred())
		external, err := s.Hub.KubeconfigFor(clientcmdapi.AuthInfo{ClientCertificateData: admin.Cert, ClientKeyData: admin.Key})
		Expect(err).NotTo(HaveOccurred())
		hosted := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet-far"}, Spec: operatorv1.KlusterletSpec{
			ClusterName: "far", DeployOption: operatorv1.KlusterletDeployOption{Mode: operatorv1.InstallModeHosted},
		}}
		Expect(s.Managed.Client.Create(ctx, hosted)).To(Succeed())

		failure := s.expectFailure(ctx, "klusterlet", "external-managed-kubeconfig", hosted.Name)
		Expect(failure.Fix.On).To(Equal("hosting cluster"))
		s.paste(ctx, failure, "FILE", tempFile(external))
		s.paste(ctx, s.expectFailure(ctx, "bootstrap", "no secret klusterlet-far/", hosted.Name), "FILE", tempFile(s.newBootstrap(ctx, harness.AutoApprove).Kubeconfig))
		Expect(s.expectHealthy(ctx, hosted.Name).with("ok")).To(ContainElements(HaveField("ID", "heartbeat"), saying("agents", "work-agent: 1 of 1")))
	})
})
