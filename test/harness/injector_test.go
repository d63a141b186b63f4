package harness_test

import (
	"context"
	"crypto/x509"
	"crypto/x509/pkix"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/test/harness"
)

// Other suites pass by seeing no harm from a fault, and nothing in the audit log. They would also
// pass if the fault were not injected, or the log were blind.
var _ = Describe("A cluster", Ordered, ContinueOnFailure, func() {
	var cluster *harness.Cluster
	BeforeAll(func(ctx SpecContext) {
		var err error
		cluster, err = harness.StartCluster(ctx, harness.ClusterOptions{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Stop)
	})

	connect := func(server string, pair harness.KeyPair) kubernetes.Interface {
		return kubernetes.NewForConfigOrDie(&rest.Config{
			Host: server, ContentConfig: rest.ContentConfig{ContentType: "application/json"},
			TLSClientConfig: rest.TLSClientConfig{CAData: cluster.ServingCA.CertPEM, CertData: pair.Cert, KeyData: pair.Key},
		})
	}
	issue := func(notAfter time.Time, groups ...string) harness.KeyPair {
		GinkgoHelper()
		pair, err := cluster.ClientCA.Issue(x509.Certificate{
			Subject: pkix.Name{CommonName: "someone", Organization: groups}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
			NotBefore: time.Now().Add(-time.Hour), NotAfter: notAfter,
		})
		Expect(err).NotTo(HaveOccurred())
		return pair
	}

	DescribeTable("has each refused heartbeat in its audit log, once", func(ctx SpecContext, life time.Duration, code int) {
		mark := cluster.MarkAudit()
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: "managed-cluster-lease"}}
		_, err := connect(cluster.Server, issue(time.Now().Add(life))).CoordinationV1().Leases("edge1").Update(ctx, lease, metav1.UpdateOptions{})
		Expect(err).To(HaveOccurred())
		Eventually(ctx, cluster.Requests).WithArguments(mark, func(r harness.Request) bool { return r.ObjectRef.Namespace == "edge1" }).
			Should(ConsistOf(And(HaveField("Verb", "update"), HaveField("ResponseStatus.Code", code))))
	},
		Entry("with an expired certificate", -time.Minute, http.StatusUnauthorized),
		Entry("without permission", time.Hour, http.StatusForbidden),
	)

	DescribeTableSubtree("behind a proxy that ends TLS", func(protocol harness.Protocol) {
		var proxy *harness.TLSProxy
		var admin kubernetes.Interface
		BeforeEach(func() {
			var err error
			proxy, err = cluster.StartTLSProxy(protocol)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(proxy.Stop)
			admin = connect(proxy.URL(), issue(time.Now().Add(time.Hour), "system:masters"))
		})
		whoIs := func(ctx context.Context, clients kubernetes.Interface) (string, error) {
			review, err := clients.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
			return review.Status.UserInfo.Username, err
		}
		// openWatch returns a watch that has shown that it works, and a way to cause its next event.
		openWatch := func(ctx context.Context) (events <-chan watch.Event, change func()) {
			GinkgoHelper()
			leases := cluster.Kube.CoordinationV1().Leases("default")
			lease, err := leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{GenerateName: "watched-"}}, metav1.CreateOptions{})
			Expect(err).NotTo(HaveOccurred())
			change = func() {
				lease.Spec.RenewTime = new(metav1.NowMicro())
				lease, err = leases.Update(ctx, lease, metav1.UpdateOptions{})
				Expect(err).NotTo(HaveOccurred())
			}
			watcher, err := admin.CoordinationV1().Leases("default").Watch(ctx, metav1.SingleObject(lease.ObjectMeta))
			Expect(err).NotTo(HaveOccurred())
			change()
			Eventually(watcher.ResultChan()).Should(Receive(HaveField("Type", watch.Modified)))
			return watcher.ResultChan(), change
		}
		expectSilent := func(events <-chan watch.Event) {
			GinkgoHelper()
			Consistently(events, time.Second).ShouldNot(Or(Receive(), BeClosed()))
		}

		It("still authenticates each caller", func(ctx SpecContext) {
			Expect(whoIs(ctx, admin)).To(Equal("someone"))
			Expect(whoIs(ctx, connect(proxy.URL(), issue(time.Now().Add(-time.Minute))))).Error().To(MatchError(apierrors.IsUnauthorized, "IsUnauthorized"))
		})

		It("can have its requests answered for it", func(ctx SpecContext) {
			proxy.Intercept(func(call harness.Call, _ func() (*http.Response, error)) (*http.Response, error) {
				return call.Fail(http.StatusTooManyRequests), nil
			})
			Expect(whoIs(ctx, admin)).Error().To(MatchError(apierrors.IsTooManyRequests, "IsTooManyRequests"))
			proxy.Intercept(nil)
			Expect(whoIs(ctx, admin)).To(Equal("someone"))
			Expect(proxy.Calls(harness.Call.HasCertificate)).To(HaveLen(2))
		})

		It("can have its watches closed, expired and dropped", func(ctx SpecContext) {
			events, _ := openWatch(ctx)
			Expect(proxy.EndWatches(harness.Closed)).To(Equal(1))
			Eventually(events).Should(BeClosed())

			events, _ = openWatch(ctx)
			Expect(proxy.EndWatches(harness.Expired)).To(Equal(1))
			Eventually(events).Should(Receive(HaveField("Object", HaveField("Code", BeEquivalentTo(http.StatusGone)))))
			Eventually(events).Should(BeClosed())

			events, change := openWatch(ctx)
			Expect(proxy.EndWatches(harness.Dropped)).To(Equal(1))
			change()
			expectSilent(events)
			Expect(whoIs(ctx, admin)).To(Equal("someone"))
		})

		It("keeps an idle connection through a silence, and loses it when it is severed", func(ctx SpecContext) {
			events, change := openWatch(ctx)
			// The client may have yet to acknowledge the last event.
			expectSilent(events)
			Expect(proxy.SetMode(harness.Silent)).To(Succeed())
			Expect(proxy.SetMode(harness.Forward)).To(Succeed())
			change()
			Eventually(events).Should(Receive())

			Expect(proxy.SetMode(harness.Severed)).To(Succeed())
			Expect(proxy.SetMode(harness.Forward)).To(Succeed())
			change()
			expectSilent(events)
		})
	},
		Entry("in HTTP/1.1", harness.HTTP1),
		Entry("in HTTP/2", harness.HTTP2),
	)
})
