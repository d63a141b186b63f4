// Package operator tests the operator as the chart installs it, under the chart's RBAC. The specs
// share one operator: each has Klusterlets, namespaces and cluster names of its own.
package operator

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

var (
	env *harness.Env
	// local runs the operator and all agents. remote is the managed cluster of hosted Klusterlets.
	local, remote *harness.Cluster
)

func TestOperator(t *testing.T) {
	suite.Run(t, "Operator", time.Minute, 50*time.Millisecond)
}

var _ = BeforeSuite(func(ctx SpecContext) {
	var starting errgroup.Group
	starting.Go(func() (err error) {
		env, err = harness.Start(ctx, harness.HubOptions{GRPC: true})
		return err
	})
	starting.Go(func() (err error) {
		remote, err = harness.StartCluster(ctx, harness.ClusterOptions{Name: "remote"})
		return err
	})
	err := starting.Wait()
	if remote != nil {
		DeferCleanup(remote.Stop)
	}
	if env != nil {
		DeferCleanup(func() { Expect(env.Stop()).To(Succeed()) })
	}
	Expect(err).NotTo(HaveOccurred())

	local = env.Managed
	_, err = local.Helm(ctx, "install", "klusterlet", harness.ChartDir(), "--create-namespace",
		"--set", "klusterlet.create=false", "--set", "enableSyncLabels=true")
	Expect(err).NotTo(HaveOccurred())
	operatorPod(ctx)
})

var _ = JustAfterEach(func() {
	if report := CurrentSpecReport(); report.Failed() {
		AddReportEntry("Logs", env.Node.RecentLogs(report.StartTime))
	}
})

// operatorPod waits for the operator to lead, and to be past its look at the Klusterlet CRD.
func operatorPod(ctx context.Context) (pod *harness.LocalPod) {
	GinkgoHelper()
	Eventually(ctx, func() (err error) {
		if pod, err = env.Node.Leader(ctx, harness.OperatorNamespace, "klusterlet"); err == nil {
			_, err = pod.Sample(ctx, `klusterlet_operator_klusterlets{state="available"}`)
		}
		return err
	}).Should(Succeed())
	return pod
}
