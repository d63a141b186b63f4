// Package chart tests installing, upgrading and uninstalling, with the commands that docs/ gives.
// Its specs share one hub and one managed cluster, and each leaves that without a klusterlet.
package chart

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

const (
	firstImage  = harness.ProductRepository + ":first"
	secondImage = harness.ProductRepository + ":second"
)

var env *harness.Env

func TestChart(t *testing.T) {
	suite.Run(t, "Chart", time.Minute, 100*time.Millisecond)
}

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	env, err = harness.Start(ctx)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
})

var _ = JustAfterEach(func() {
	if report := CurrentSpecReport(); report.Failed() {
		AddReportEntry("Pods", env.Node.RecentLogs(report.StartTime))
	}
})

// A user has a folder with a bootstrap kubeconfig, and a shell in which CLUSTER and IMAGE are set.
type user struct {
	*harness.Reader
	cluster *clusterv1.ManagedCluster
}

func newUser(ctx context.Context, helm, cluster string, approval harness.Approval, edits ...harness.ClusterEdit) *user {
	GinkgoHelper()
	reader, err := harness.NewReader(GinkgoT().TempDir(), helm)
	Expect(err).NotTo(HaveOccurred())
	reader.Env = append(reader.Env, "CLUSTER="+cluster, "IMAGE="+firstImage)
	bootstrap, err := env.Hub.NewBootstrap(ctx, approval, edits...)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(filepath.Join(reader.Dir, "bootstrap.kubeconfig"), bootstrap.Kubeconfig, 0o600)).To(Succeed())
	return &user{reader, &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: cluster}}}
}

func (u *user) follows(ctx context.Context, page, heading string) string {
	GinkgoHelper()
	out, err := u.Follow(ctx, env.Managed, page, heading)
	Expect(err).NotTo(HaveOccurred())
	return out
}

func (u *user) runs(ctx context.Context, script string) string {
	GinkgoHelper()
	out, err := u.Run(ctx, env.Managed, script)
	Expect(err).NotTo(HaveOccurred())
	return out
}

func (u *user) seesItJoin(ctx context.Context) {
	GinkgoHelper()
	Eventually(ctx, env.Managed.Holds(newKlusterlet(), operatorv1.ConditionHubConnectionDegraded, metav1.ConditionFalse)).Should(Succeed())
	Eventually(ctx, env.Hub.Holds(u.cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)).Should(Succeed())
}

// leftovers lists what is still there of a klusterlet, beyond what uninstalling keeps by design.
func (u *user) leftovers(ctx context.Context) ([]string, error) {
	out, err := u.Run(ctx, env.Managed, "kubectl get -A -o name "+
		"klusterlets,namespaces,clusterroles,clusterrolebindings,roles,rolebindings,serviceaccounts,deployments,pods,jobs,secrets")
	var left []string
	for name := range strings.FieldsSeq(out) {
		if name != "namespace/"+harness.OperatorNamespace && (strings.Contains(name, "klusterlet") || strings.Contains(name, "open-cluster-management")) {
			left = append(left, name)
		}
	}
	return left, err
}

func newKlusterlet() *operatorv1.Klusterlet {
	return &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
}

// runsImage fails until the operator and the agent each have one pod, of that image.
func runsImage(image string) func() error {
	return func() error {
		for namespace, app := range map[string]string{harness.OperatorNamespace: "klusterlet", harness.AgentNamespace: "klusterlet-agent"} {
			if pods := env.Node.Pods(namespace, app); len(pods) != 1 || pods[0].Spec.Containers[0].Image != image {
				return fmt.Errorf("%s has %d pods, and not just one of %s", app, len(pods), image)
			}
		}
		return nil
	}
}
