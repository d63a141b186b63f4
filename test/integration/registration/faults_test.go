package registration_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/test/harness"
)

const available = clusterv1.ManagedClusterConditionAvailable

// requestsTo returns what the site's agent has asked of a cluster since a mark.
func (s *site) requestsTo(cluster *harness.Cluster, since harness.AuditMark) []harness.Request {
	pod := s.pod().Name
	requests, err := cluster.Requests(since, func(r harness.Request) bool { return r.Sender() == pod })
	s.must(err)
	return requests
}

func TestUnderFaults(t *testing.T) {
	t.Parallel()
	sideBySide(t, "outage", "is available again after a silence that the hub took for its end", func(s *site) {
		proxy := s.proxy(hubA)
		s.join(hubA, via(proxy.URL()))
		s.setLease(hubA, 1)
		s.expectBeats(hubA)
		s.must(proxy.SetMode(harness.Silent))
		s.expectCondition(hubA, s.object(), available, metav1.ConditionUnknown)
		s.must(hubA.Client.Create(s.ctx, s.work("meanwhile")))
		s.must(proxy.SetMode(harness.Forward))
		s.expectJoined(hubA)
		s.Eventually(s.delivered).WithArguments("meanwhile").Should(Succeed())
		s.Expect(s.csrs(hubA)).To(HaveLen(1))
	})

	sideBySide(t, "overload", "backs off from 429 and 500 without a bootstrap", func(s *site) {
		proxy := s.tlsProxy(hubA)
		s.join(hubA, via(proxy.URL()))
		s.setLease(hubA, 2)
		for _, status := range []int{http.StatusTooManyRequests, http.StatusInternalServerError} {
			s.expectBeats(hubA)
			proxy.Intercept(failing(harness.Call.HasCertificate, status))
			proxy.ForgetCalls()
			began := time.Now()
			s.Eventually(s.state).Should(says("Unreachable", "Server step"))
			s.Consistently(count(proxy, harness.Call.HasCertificate)).Should(BeNumerically("<", 30+2*time.Since(began).Seconds()))
			proxy.Intercept(nil)
			s.expectJoined(hubA)
		}
		s.deliver(hubA, "work")
		s.Expect(s.csrs(hubA)).To(HaveLen(1))
	})

	overKube(t, "read-only", "does not read the ManagedCluster again at each heartbeat that the hub cannot store", func(s *site) {
		proxy := s.tlsProxy(hubA)
		s.join(hubA, via(proxy.URL()))
		s.setLease(hubA, 1)
		s.expectBeats(hubA)
		proxy.Intercept(failing(isHeartbeat, http.StatusInternalServerError))
		s.Eventually(s.state).Should(says("Unreachable", "Server step"))
		const tries = 8
		proxy.ForgetCalls()
		s.Eventually(count(proxy, isHeartbeat)).Should(BeNumerically(">=", tries))
		s.Expect(len(proxy.Calls(isClusterRead))).To(BeNumerically("<", tries))
		proxy.Intercept(nil)
		s.expectJoined(hubA)
	})

	overKube(t, "clock", "reports a clock offset, and does not fight a hub that disbelieves its heartbeat", func(s *site) {
		proxy := s.tlsProxy(hubA)
		s.join(hubA, via(proxy.URL()))
		s.setLease(hubA, 1)
		// The agent goes by the Date of the hub's answers. Here that is not the clock that the hub
		// controller reads, which is as bad for the lease as a wrong clock that goes unnoticed.
		proxy.Intercept(skewing(-time.Hour))
		s.Eventually(s.state).Should(And(says("Joined", "ahead of the hub's"), HaveField("ClockOffset", MatchRegexp(`^(1h0m\d|59m5\d)s$`))))
		s.Eventually(s.lastBeat).WithArguments(hubA).Should(BeTemporally("~", time.Now().Add(-time.Hour), time.Minute))
		s.expectCondition(hubA, s.object(), clusterv1.ManagedClusterConditionClockSynced, metav1.ConditionFalse)
		s.expectCondition(hubA, s.object(), available, metav1.ConditionUnknown)
		generation := func() (string, error) {
			cluster, err := s.cluster(hubA)
			return cluster.ResourceVersion, err
		}
		s.Eventually(func(g Gomega) {
			settled, err := generation()
			g.Expect(err).NotTo(HaveOccurred())
			g.Consistently(generation).WithTimeout(3 * time.Second).WithPolling(250 * time.Millisecond).Should(Equal(settled))
		}).Should(Succeed())

		proxy.Intercept(nil)
		s.expectJoined(hubA)
		s.Eventually(s.state).Should(HaveField("ClockOffset", BeEmpty()))
	})

	sideBySide(t, "quota", "joins and works although its state cannot be saved", func(s *site) {
		s.setBootstrap(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig)
		none := corev1.ResourceList{"configmaps": resource.MustParse("0")}
		quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "none"}, Spec: corev1.ResourceQuotaSpec{Hard: none}}
		s.must(env.Managed.Client.Create(s.ctx, quota))
		s.must(env.Managed.Client.Status().Patch(s.ctx, quota, mergePatch(`{"status":{"hard":{"configmaps":"0"},"used":{"configmaps":"0"}}}`)))
		s.install()
		s.expectCondition(hubA, s.object(), available, metav1.ConditionTrue)
		s.deliver(hubA, "work")
		s.Expect(s.stateConfigMap().Data).To(BeEmpty())
	})

	overKube(t, "quiet", "makes no other request for the sake of a heartbeat, and never lists secrets that are not its own", func(s *site) {
		start := env.Managed.MarkAudit()
		s.join(hubA)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		s.deliver(hubA, "work")
		s.setLease(hubA, 2)
		s.expectCondition(hubA, s.viewer(), "ClusterCertificateRotated", metav1.ConditionTrue)
		s.Eventually(func(g Gomega) {
			onHub, onCluster := hubA.MarkAudit(), env.Managed.MarkAudit()
			for range 3 {
				s.expectBeats(hubA)
			}
			g.Expect(s.requestsTo(hubA.Cluster, onHub)).To(HaveEach(And(HaveField("Verb", "update"), HaveField("ObjectRef.Resource", "leases"))))
			for _, r := range s.requestsTo(env.Managed, onCluster) {
				g.Expect(r.ObjectRef.Resource == "leases" || strings.HasPrefix(r.RequestURI, "/livez") || strings.HasPrefix(r.RequestURI, "/version")).To(BeTrue(), r.String())
			}
		}).Should(Succeed())
		lists := slices.DeleteFunc(s.requestsTo(env.Managed, start), func(r harness.Request) bool {
			return r.ObjectRef.Resource != "secrets" || r.Verb != "list" && r.Verb != "watch"
		})
		s.Expect(lists).To(HaveEach(Or(HaveField("RequestURI", ContainSubstring("Selector=")), HaveField("ObjectRef.Namespace", s.namespace))))
		s.Expect(s.pod().Sample(s.ctx, "klusterlet_hub_last_heartbeat_timestamp_seconds")).To(BeNumerically("~", time.Now().Unix(), 60))
	})
}
