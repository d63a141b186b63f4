package chaos

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const (
	fleetSize = 8
	// By the end of fleetOutage, jitter has moved each agent's next try by over a second (one standard
	// deviation), so a fleet falls within leastSpread a few times in a million. A slow machine adds spread.
	fleetOutage = 8 * time.Second
	leastSpread = 500 * time.Millisecond
)

// TestFleet cuts many agents off from their hub at one moment. They must not come back at one.
func TestFleet(t *testing.T) {
	t.Run("over the Kubernetes API", func(t *testing.T) {
		t.Setenv("TEST_TRANSPORT", "")
		cutOffFleet(t, "managedclusters", "manifestworks", "managedclusteraddons")
	})
	t.Run("over gRPC", func(t *testing.T) {
		t.Setenv("TEST_TRANSPORT", "grpc")
		cutOffFleet(t, "managedclusters", "manifestbundles", "managedclusteraddons")
	})
}

// cutOffFleet judges the watches of the resources, as the transport names them.
func cutOffFleet(t *testing.T, resources ...string) {
	ctx, g := t.Context(), NewWithT(t)
	g.SetDefaultEventuallyTimeout(*limitFlag)
	g.SetDefaultEventuallyPollingInterval(changePeriod)
	env, err := harness.Start(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(env.Stop()).To(Succeed()) })
	proxy, err := env.Hub.StartTLSProxy(harness.HTTP2)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(proxy.Stop)
	var watches sync.Map
	type watch struct{ agent, resource string }
	proxy.Intercept(func(call harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
		// A check of the hub subscribes too, under another name.
		if !call.IsWatch() || !call.HasCertificate() || !strings.Contains(call.UserAgent(), "klusterlet-agent") {
			return send()
		}
		arrived, resource := time.Now(), call.WatchedResource()
		response, err := send()
		if err == nil && response.StatusCode == http.StatusOK && response.Header.Get("Grpc-Status") == "" {
			watches.LoadOrStore(watch{call.TLS.PeerCertificates[0].Subject.CommonName, resource}, arrived)
		}
		return response, err
	})
	// arrivals waits until each agent has begun to watch a resource, and returns when they first did.
	arrivals := func(resource string) (times []time.Time) {
		g.Eventually(func() []time.Time {
			times = nil
			for key, arrived := range watches.Range {
				if key.(watch).resource == resource {
					times = append(times, arrived.(time.Time))
				}
			}
			return times
		}).Should(HaveLen(fleetSize), "agents that watch %s", resource)
		slices.SortFunc(times, time.Time.Compare)
		return times
	}

	bootstrap, err := env.Hub.NewBootstrap(ctx, harness.AutoApprove, func(c *clientcmdapi.Cluster) { c.Server = proxy.URL() })
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(env.Managed.InstallChart(ctx, "edge0", bootstrap.Kubeconfig)).To(Succeed())
	for i := 1; i < fleetSize; i++ {
		addKlusterlet(ctx, g, env.Managed, fmt.Sprint("edge", i), bootstrap.Kubeconfig)
	}

	for _, resource := range resources {
		arrivals(resource)
	}

	csrs := func() (uids []types.UID, err error) {
		list, err := env.Hub.Kube.CertificatesV1().CertificateSigningRequests().List(ctx, metav1.ListOptions{})
		for _, csr := range list.Items {
			uids = append(uids, csr.UID)
		}
		return uids, err
	}
	before, err := csrs()
	g.Expect(before, err).NotTo(BeEmpty())

	g.Expect(proxy.SetMode(harness.Refuse)).To(Succeed())
	time.Sleep(fleetOutage)
	watches.Clear()
	g.Expect(proxy.SetMode(harness.Forward)).To(Succeed())
	for _, resource := range resources {
		times := arrivals(resource)
		spread := times[fleetSize-1].Sub(times[0])
		t.Logf("the watches of %s came back over %s", resource, spread.Round(time.Millisecond))
		g.Expect(spread).To(BeNumerically(">", leastSpread), "spread of the watches of %s", resource)
	}
	g.Expect(csrs()).To(Equal(before), "an outage is no reason for a CSR")
}

func addKlusterlet(ctx context.Context, g Gomega, managed *harness.Cluster, name string, bootstrap []byte) {
	namespace := "open-cluster-management-" + name
	driver := operatorv1.RegistrationDriver{AuthType: operatorv1.CSRAuthType}
	if harness.OverGRPC() {
		driver.AuthType = operatorv1.GRPCAuthType
	}
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "bootstrap-hub-kubeconfig"}, Data: harness.BootstrapSecret(bootstrap)},
		&operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: operatorv1.KlusterletSpec{
			ClusterName: name, Namespace: namespace, DeployOption: operatorv1.KlusterletDeployOption{Mode: operatorv1.InstallModeSingleton},
			RegistrationConfiguration: &operatorv1.RegistrationConfiguration{RegistrationDriver: driver},
		}},
	} {
		g.Expect(managed.Client.Create(ctx, object)).To(Succeed())
	}
}
