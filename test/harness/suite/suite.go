// Package suite starts the Ginkgo suites, all in the same way.
package suite

import (
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
)

// KubeOnly and GRPCOnly label the specs that are about one transport. Any other runs over both.
var (
	KubeOnly = ginkgo.Label("kube")
	GRPCOnly = ginkgo.Label("grpc")
)

// Run runs the package's specs, with the given defaults for Eventually.
//
// TEST_SEED fixes their order and their random choices. Unlike -ginkgo.seed, it can be given
// to a run that includes packages without Ginkgo.
func Run(t *testing.T, name string, timeout, pollingInterval time.Duration) {
	gomega.RegisterFailHandler(ginkgo.Fail)
	gomega.SetDefaultEventuallyTimeout(timeout)
	gomega.SetDefaultEventuallyPollingInterval(pollingInterval)
	// Otherwise a wait that is given a context has no limit.
	gomega.EnforceDefaultTimeoutsWhenUsingContexts()

	config, reporter := ginkgo.GinkgoConfiguration()
	other := GRPCOnly
	if harness.OverGRPC() {
		other = KubeOnly
	}
	if config.LabelFilter != "" {
		config.LabelFilter = "(" + config.LabelFilter + ") && "
	}
	config.LabelFilter += "!" + other[0]
	if seed := os.Getenv("TEST_SEED"); seed != "" {
		var err error
		if config.RandomSeed, err = strconv.ParseInt(seed, 10, 64); err != nil {
			t.Fatalf("TEST_SEED: %v", err)
		}
	}
	ginkgo.RunSpecs(t, name, config, reporter)
}
