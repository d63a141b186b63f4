package registration_test

import (
	"flag"
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// The default has room for a poll that comes once a minute, with jitter.
var restFlag = flag.Duration("rest", 75*time.Second, "How long TestAtRest listens")

// routineGap is below the period of every routine request, of which a leader's renewal has the shortest.
const routineGap = 20 * time.Second

// TestAtRest has the operator, and agents in both modes with works and add-ons. It lives here because its
// wait costs no time beside the other tests. Their sites would wake its own, so it has clusters to itself.
func TestAtRest(t *testing.T) {
	if harness.OverGRPC() {
		t.Skip("the hub's audit log does not show who is behind the gRPC server's requests")
	}
	t.Parallel()
	ctx, g := t.Context(), newGomega(t)
	own, err := harness.Start(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(own.Stop()).To(Succeed()) })
	g.Expect(own.Managed.InstallChart(ctx, "unused", nil, "--set", "klusterlet.create=false")).To(Succeed())
	joinAndServe(t, own, "together", operatorv1.InstallModeSingleton)
	joinAndServe(t, own, "apart", operatorv1.InstallModeDefault)

	// Whatever is still due from the join only delays the window. A poll leaves no room for it.
	var onHub, onCluster []harness.Request
	ready, restWindow := time.Now(), *restFlag
	g.Eventually(func(g Gomega) {
		since := time.Now().Add(-restWindow)
		g.Expect(since).To(BeTemporally(">", ready), "the window should begin after the join")
		inWindow := func(r harness.Request) bool { return r.Received.After(since) }
		onHub, err = own.Hub.Requests(0, inWindow)
		g.Expect(err).NotTo(HaveOccurred())
		onCluster, err = own.Managed.Requests(0, inWindow)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(slices.Concat(beyondRoutine(onHub), beyondRoutine(onCluster))).To(BeEmpty(), "requests in the last %s", restWindow)
	}).WithTimeout(restWindow + 2*time.Minute).WithPolling(5 * time.Second).Should(Succeed())

	// Dead processes would be quiet too.
	renewal := func(lease string) OmegaMatcher {
		return And(HaveField("Verb", "update"), HaveField("ObjectRef.Name", lease))
	}
	for _, name := range []string{"together", "apart"} {
		g.Expect(onHub).To(ContainElement(And(renewal("managed-cluster-lease"), HaveField("ObjectRef.Namespace", name))))
	}
	g.Expect(own.Node.AllPods()).To(HaveLen(4))
	for _, pod := range own.Node.AllPods() {
		g.Expect(onCluster).To(ContainElement(And(HaveField("Verb", "update"), HaveField("Sender()", pod.Name))))
	}
}

// joinAndServe has the operator install agents, and waits until they report on a work and an add-on.
func joinAndServe(t *testing.T, on *harness.Env, name string, mode operatorv1.InstallMode) {
	ctx, g := t.Context(), newGomega(t)
	namespace := "open-cluster-management-" + name
	// Records of works are named after the hub's URL, so agents that share a cluster each need their own.
	proxy, err := on.Hub.StartTCPProxy()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(proxy.Stop)
	bootstrap, err := on.Hub.NewBootstrap(ctx, harness.AutoApprove, via(proxy.URL()))
	g.Expect(err).NotTo(HaveOccurred())
	klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: operatorv1.KlusterletSpec{
		ClusterName: name, Namespace: namespace, DeployOption: operatorv1.KlusterletDeployOption{Mode: mode},
	}}
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: bootstrapSecret}, Data: map[string][]byte{"kubeconfig": bootstrap.Kubeconfig}},
		&coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "viewer"}, Spec: coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro())}},
		klusterlet,
	} {
		g.Expect(on.Managed.Client.Create(ctx, object)).To(Succeed())
	}
	g.Eventually(ctx, on.Managed.Holds(klusterlet, operatorv1.ConditionHubConnectionDegraded, metav1.ConditionFalse)).Should(Succeed())

	work := harness.NewWork(name, "work", harness.NewConfigMap("default", name+"-updated", "1"), harness.NewConfigMap("default", name+"-applied", "1"))
	work.Spec.ManifestConfigs = []workv1.ManifestConfigOption{{
		ResourceIdentifier: workv1.ResourceIdentifier{Resource: "configmaps", Namespace: "default", Name: name + "-applied"},
		UpdateStrategy:     &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeServerSideApply},
		FeedbackRules:      []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{{Name: "value", Path: ".data.value"}}}},
	}}
	g.Expect(on.Hub.Client.Create(ctx, work)).To(Succeed())
	g.Expect(on.Hub.EnableAddon(ctx, name, "viewer", namespace)).To(Succeed())
	g.Eventually(ctx, func(g Gomega) {
		g.Expect(on.Hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue)(ctx)).To(Succeed())
		g.Expect(work.Status.ResourceStatus.Manifests).To(ContainElement(HaveField("StatusFeedbacks.Values", HaveLen(1))))
	}).Should(Succeed())
	addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "viewer"}}
	for _, condition := range []string{"ClusterCertificateRotated", "Available"} {
		g.Eventually(ctx, on.Hub.Holds(addOn, condition, metav1.ConditionTrue)).Should(Succeed())
	}
}

// beyondRoutine describes the requests that are no lease renewal, health check or reopened watch, and
// those of them that come often enough to be a poll.
func beyondRoutine(requests []harness.Request) (found []string) {
	last := map[string]time.Time{}
	for _, r := range requests {
		uri, err := url.ParseRequestURI(r.RequestURI)
		if err != nil {
			return append(found, err.Error())
		}
		routine := r.Verb == "update" && r.ObjectRef.Resource == "leases" || r.Verb == "watch" || uri.Path == "/livez" || uri.Path == "/version"
		what := fmt.Sprintln(r.Sender(), r.Verb, uri.Path, uri.Query().Get("labelSelector"), uri.Query().Get("fieldSelector"))
		if !routine || r.Received.Sub(last[what]) < routineGap {
			found = append(found, r.Received.Format(time.TimeOnly)+" "+r.String())
		}
		last[what] = r.Received
	}
	return found
}
