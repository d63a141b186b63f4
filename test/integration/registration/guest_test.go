package registration_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

func isAddOnWrite(call harness.Call) bool {
	return call.IsWrite() && strings.Contains(call.URL.Path, "/managedclusteraddons/")
}

func (s *site) viewerCondition(kind string) func() (metav1.Condition, error) {
	return func() (metav1.Condition, error) { return hubA.Condition(s.ctx, s.viewer(), kind) }
}

func TestAsAGuestOfTheHub(t *testing.T) {
	t.Parallel()
	for name, lags := range map[string]bool{"storm": false, "storm-unseen": true} {
		overKube(t, name, "leaves its add-ons Unknown while the hub takes the cluster for that", func(s *site) {
			proxy := s.tlsProxy(hubA)
			s.join(hubA, via(proxy.URL()))
			s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
			s.renewViewerLease(new(metav1.NowMicro()))
			s.expectCondition(hubA, s.viewer(), "Available", metav1.ConditionTrue)
			s.expectCondition(hubA, s.viewer(), "ClusterCertificateRotated", metav1.ConditionTrue)
			s.setLease(hubA, 1)
			s.expectBeats(hubA)

			proxy.ForgetCalls()
			proxy.Intercept(failing(func(call harness.Call) bool { return isHeartbeat(call) || lags && isClusterRead(call) }, http.StatusInternalServerError))
			if lags {
				// The news of the add-on now overtakes that of the cluster.
				proxy.EndWatches(harness.Closed)
			}
			s.expectCondition(hubA, s.viewer(), "Available", metav1.ConditionUnknown)
			// A write that was due before the fault is no fight.
			s.Consistently(count(proxy, isAddOnWrite)).Should(BeNumerically("<=", 2))
			proxy.Intercept(nil)
			s.expectCondition(hubA, s.viewer(), "Available", metav1.ConditionTrue)
		})
	}

	overKube(t, "budget", "answers any other writer of a status ever more slowly", func(s *site) {
		proxy := s.tlsProxy(hubA)
		s.join(hubA, via(proxy.URL()))
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		began := time.Now()
		s.Consistently(func() int {
			s.must(hubA.Client.Status().Patch(s.ctx, s.viewer(), mergePatch(`{"status":{"conditions":null}}`)))
			return len(proxy.Calls(isAddOnWrite)) - int(time.Since(began)/(2*time.Second))
		}).WithTimeout(10 * time.Second).WithPolling(50 * time.Millisecond).Should(BeNumerically("<=", 22))
		s.expectCondition(hubA, s.viewer(), "ClusterCertificateRotated", metav1.ConditionTrue)
	})

	overKube(t, "busy", "waits as a busy hub tells it, says so, and lists nothing again", func(s *site) {
		proxy := s.tlsProxy(hubA)
		s.join(hubA, via(proxy.URL()))
		s.deliver(hubA, "before")
		s.setLease(hubA, 2)
		s.expectBeats(hubA)
		const wait = 8 * time.Second
		proxy.ForgetCalls()
		began := time.Now()
		proxy.Intercept(func(call harness.Call, _ func() (*http.Response, error)) (*http.Response, error) {
			response := call.Fail(http.StatusTooManyRequests)
			response.Header.Set("Retry-After", fmt.Sprint(wait.Seconds()))
			return response, nil
		})
		s.Eventually(s.state).Should(And(says("Unreachable", "is busy"), Not(says("Unreachable", "load balancer"))))
		s.Expect(proxy.EndWatches(harness.Closed)).To(BeNumerically(">=", 3), "the watches are still open")
		// A heartbeat that has failed starts with a read.
		ofLease := func(call harness.Call) bool { return path.Base(call.URL.Path) == "managed-cluster-lease" }
		s.Eventually(count(proxy, ofLease)).Should(BeNumerically(">=", 2))
		s.Expect(len(proxy.Calls(ofLease))).To(BeNumerically("<=", 1+time.Since(began)/wait))

		proxy.Intercept(nil)
		s.expectJoined(hubA)
		s.deliver(hubA, "after")
		s.Expect(proxy.Calls(func(call harness.Call) bool {
			return path.Base(call.URL.Path) == "manifestworks" && !call.IsWatch() && call.URL.Query().Get("limit") != "1"
		})).To(BeEmpty())
	})

	sideBySide(t, "homeless", "says that an add-on waits for its namespace, and takes back a verdict on a Lease that is not asked for", func(s *site) {
		s.join(hubA)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", "homeless-addon"))
		s.Eventually(s.viewerCondition("ClusterCertificateRotated")).Should(And(
			HaveField("Reason", "WaitingForNamespace"), HaveField("Message", ContainSubstring("homeless-addon"))))
		s.ensureNamespace(env.Managed, "homeless-addon")
		s.expectCondition(hubA, s.viewer(), "ClusterCertificateRotated", metav1.ConditionTrue)

		s.expectCondition(hubA, s.viewer(), "Available", metav1.ConditionUnknown)
		viewer := s.viewer()
		s.must(hubA.Client.Status().Patch(s.ctx, viewer, mergePatch(`{"status":{"healthCheck":{"mode":"Customized"}}}`)))
		s.Eventually(func() ([]metav1.Condition, error) {
			viewer = s.viewer()
			err := hubA.Client.Get(s.ctx, client.ObjectKeyFromObject(viewer), viewer)
			return viewer.Status.Conditions, err
		}).Should(ConsistOf(HaveField("Type", "ClusterCertificateRotated")))
	})

	overKube(t, "blind", "tells of a watch that keeps failing, until it works", func(s *site) {
		proxy := s.tlsProxy(hubA)
		proxy.Intercept(failing(func(call harness.Call) bool { return path.Base(call.URL.Path) == "managedclusteraddons" }, http.StatusBadGateway))
		s.join(hubA, via(proxy.URL()))
		s.Eventually(s.state).Should(HaveField("FailingWatches", ContainSubstring("Cannot watch ManagedClusterAddOns")))
		proxy.Intercept(nil)
		s.Eventually(s.state).Should(HaveField("FailingWatches", BeEmpty()))
	})

	overKube(t, "unconverted", "serves add-ons as v1alpha1 on a hub that offers v1beta1 and cannot convert to it", func(s *site) {
		hub, err := harness.StartHub(s.ctx, harness.HubOptions{ClusterOptions: harness.ClusterOptions{Name: "unconverted"}, AddonVersion: harness.BothAddonVersions})
		s.must(err)
		s.t.Cleanup(hub.Stop)
		hub.StopConversion()
		// With that the cache cannot be filled, though this cluster's empty list can be given.
		s.must(hub.Client.Create(s.ctx, &addonv1alpha1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "foreign"}}))
		proxy := s.tlsProxy(hub)
		s.join(hub, via(proxy.URL()))
		// Before 1.31 such a watch hangs, which is a failing watch like any other.
		if !harness.KubernetesBefore("1.31") {
			s.Eventually(count(proxy, func(call harness.Call) bool { return call.IsWatch() && strings.Contains(call.URL.Path, "v1alpha1") })).ShouldNot(BeZero())
		}
		viewer := &addonv1alpha1.ManagedClusterAddOn{ObjectMeta: s.viewer().ObjectMeta, Spec: addonv1alpha1.ManagedClusterAddOnSpec{InstallNamespace: s.namespace}} //nolint:staticcheck // Hubs that serve only v1alpha1 use this field.
		s.must(hub.Client.Create(s.ctx, viewer))
		s.must(hub.Client.Status().Patch(s.ctx, viewer, mergePatch(`{"status":{"registrations":[{"signerName":"kubernetes.io/kube-apiserver-client"}]}}`)))
		s.Expect(hub.Client.Get(s.ctx, client.ObjectKeyFromObject(viewer), &addonv1beta1.ManagedClusterAddOn{})).To(MatchError(ContainSubstring("conversion webhook")))
		s.Eventually(s.secretIn(env.Managed, s.namespace, "viewer-hub-kubeconfig")).Should(HaveKey("tls.crt"))
		s.expectCondition(hub, viewer, "ClusterCertificateRotated", metav1.ConditionTrue)
	})

	sideBySide(t, "verbose", "logs no Secret at any level", func(s *site) {
		s.args = []string{"--v=10", "--vmodule=request=10"}
		s.join(hubA)
		delivered := &corev1.Secret{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
			ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "delivered"}, Data: map[string][]byte{"password": []byte("correct horse battery")},
		}
		s.secrets = append(s.secrets, "correct horse", "Y29ycmVjdCBob3JzZSBiYXR0ZXJ5")
		s.must(hubA.Client.Create(s.ctx, harness.NewWork(s.name, "secret", delivered)))
		s.Eventually(s.secretIn(env.Managed, s.namespace, "delivered")).Should(HaveKey("password"))
		s.Expect(s.logs()).To(And(ContainSubstring("/secrets"), Not(ContainSubstring("Body"))))
	})
}
