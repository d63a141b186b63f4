// The specs run the work agent in this process, so that they can shorten its timings and step in
// between it and the servers. It has the permissions that the operator and the hub give it.
package work_test

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/operator"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

var (
	ctx     = context.Background()
	hub     *harness.Hub
	managed *harness.Cluster
	// agentKubeconfig is that of the work agent's ServiceAccount.
	agentKubeconfig []byte
)

// needsField skips a spec on an older hub, whose ManifestWorks lack the field.
func needsField(name string) {
	crd, err := hub.Kube.Discovery().RESTClient().Get().
		AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/manifestworks.work.open-cluster-management.io").DoRaw(ctx)
	Expect(err).NotTo(HaveOccurred())
	if !strings.Contains(string(crd), `"`+name+`":`) {
		Expect(hub.Stock).To(BeTrue(), "the test hub has every field")
		Skip("this hub's works have no " + name)
	}
}

func TestWorkAgent(t *testing.T) {
	// Longer than the agent's spacing of passes, so that what it was going to do, it has done.
	SetDefaultConsistentlyDuration(1200 * time.Millisecond)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	suite.Run(t, "Work agent", 60*time.Second, 50*time.Millisecond)
}

// testKinds are what the specs deliver beyond the default permissions.
const testKinds = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: test-kinds
  labels: {open-cluster-management.io/aggregate-to-work: "true"}
rules:
- {apiGroups: [example.test, late.test, own.test, held.test, versions.test], resources: ["*"], verbs: ["*"]}
- {apiGroups: [storage.k8s.io], resources: [storageclasses, csidrivers], verbs: ["*"]}
- {apiGroups: [events.k8s.io], resources: [events], verbs: ["*"]}
- {apiGroups: [unwatched.test], resources: ["*"], verbs: [get, create, update, patch, delete]}
`

var _ = BeforeSuite(func() {
	klog.SetLogger(GinkgoLogr)
	var starts errgroup.Group
	starts.Go(func() (err error) {
		hub, err = harness.StartHub(ctx, harness.HubOptions{})
		return err
	})
	starts.Go(func() (err error) {
		managed, err = harness.StartCluster(ctx, harness.ClusterOptions{Name: "managed"})
		return err
	})
	err := starts.Wait()
	if hub != nil {
		DeferCleanup(hub.Stop)
	}
	if managed != nil {
		DeferCleanup(managed.Stop)
	}
	Expect(err).NotTo(HaveOccurred())

	rendered, err := operator.Render(&operatorv1.Klusterlet{
		ObjectMeta: metav1.ObjectMeta{Name: "klusterlet", UID: "klusterlet-uid"},
		Spec:       operatorv1.KlusterletSpec{ClusterName: "edge"},
	}, operator.RenderOptions{Nodes: 1, ControlPlaneNodes: 1})
	Expect(err).NotTo(HaveOccurred())
	for _, object := range rendered {
		if object.GetKind() != "Deployment" {
			Expect(managed.Apply(ctx, object)).To(Succeed())
		}
	}
	Expect(managed.ApplyYAML(ctx, testKinds)).To(Succeed())
	Expect(managed.Apply(ctx, definition("example.test"), definition("unwatched.test"))).To(Succeed())
	agentKubeconfig, err = managed.ServiceAccountKubeconfig(ctx, harness.AgentNamespace, "klusterlet-work-sa")
	Expect(err).NotTo(HaveOccurred())

	// The aggregation controller takes a moment.

	Eventually(func() error { return list(agentKubeconfig, "example.test", "widgets", "") }).Should(Succeed())
	Eventually(func() error { return list(agentKubeconfig, "apiextensions.k8s.io", "customresourcedefinitions", "") }).Should(Succeed())
})
