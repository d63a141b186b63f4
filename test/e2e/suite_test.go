//go:build e2e

// Package e2e tests the chart and the image in real pods. Its specs share one lab, and each starts
// on a cluster without a klusterlet. Hubs are not reset, so each spec joins under a name of its own.
package e2e

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness/podlab"
	"example.com/klusterlet/test/harness/suite"
)

var lab *podlab.Lab

func TestMain(m *testing.M) {
	os.Exit(podlab.Main(m.Run))
}

func TestE2E(t *testing.T) {
	suite.Run(t, "End to end", 3*time.Minute, 200*time.Millisecond)
}

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	lab, err = podlab.Start(ctx, 2)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(lab.Stop)
})

var _ = BeforeEach(OncePerOrdered, func() {
	DeferCleanup(func(ctx SpecContext) { Expect(lab.Reset(ctx)).To(Succeed()) })
})

var _ = JustAfterEach(func(ctx SpecContext) {
	if CurrentSpecReport().Failed() {
		AddReportEntry("Managed cluster", lab.Report(ctx))
	}
})
