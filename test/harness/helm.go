package harness

import (
	"context"
	"fmt"
	"os"
)

// Where the chart puts things unless it is told otherwise.
const (
	OperatorNamespace = "open-cluster-management"
	AgentNamespace    = "open-cluster-management-agent"
)

// Helm runs helm against the cluster, in the operator's namespace unless args name another.
func (c *Cluster) Helm(ctx context.Context, args ...string) (string, error) {
	return output(ctx, "helm", append([]string{"--kubeconfig", c.Kubeconfig, "--namespace", OperatorNamespace}, args...)...)
}

// InstallChart installs our chart as the README says, to join as the named cluster.
// More arguments for helm may follow.
func (c *Cluster) InstallChart(ctx context.Context, clusterName string, bootstrap []byte, args ...string) error {
	file, err := os.CreateTemp(c.Dir, "bootstrap-*.kubeconfig")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.Write(bootstrap); err != nil {
		return err
	}
	if OverGRPC() {
		args = append([]string{
			"--set", "klusterlet.registrationConfiguration.registrationDriver.authType=grpc", "--set-literal", "grpcConfig=" + string(GRPCSecret(bootstrap)["config.yaml"]),
		}, args...)
	}
	_, err = c.Helm(ctx, append([]string{
		"install", "klusterlet", ChartDir(), "--create-namespace",
		"--set", "klusterlet.clusterName=" + clusterName, "--set-file", "bootstrapHubKubeConfig=" + file.Name(),
	}, args...)...)
	if err != nil {
		return fmt.Errorf("installing the chart: %w", err)
	}
	return nil
}
