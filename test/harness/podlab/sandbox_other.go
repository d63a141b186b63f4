//go:build !linux

package podlab

import (
	"fmt"
	"os"
)

// Main calls run if an existing cluster is to be used. Only Linux can start a node.
func Main(run func() int) int {
	if existingCluster() {
		return run()
	}
	fmt.Fprintf(os.Stderr, "podlab: real pods need Linux: set %s=1 to use the cluster that KUBECONFIG names\n", EnvExistingCluster)
	return 1
}
