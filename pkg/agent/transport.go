package agent

import (
	"cmp"
	"path/filepath"

	"k8s.io/client-go/rest"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/agent/internal/auth/irsa"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/hub/budget"
	"example.com/klusterlet/pkg/agent/internal/hub/grpc"
	"example.com/klusterlet/pkg/agent/internal/hub/kube"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/process"
	"example.com/klusterlet/pkg/internal/remote"
)

// dialer takes the transport from each kubeconfig, and not from the flags. So after a change of driver
// the old credential serves until the new one works.
type dialer struct {
	// Its checks speak both.
	kube.Dialer
	grpc   grpc.Dialer
	budget *budget.Budget
}

func (o *options) dialer(term process.Term) dialer {
	agent, burst := term.Config.UserAgent, cmp.Or(o.hubBurst, rest.DefaultBurst)
	d := dialer{
		Dialer: kube.Dialer{UserAgent: agent, QPS: o.hubQPS, Burst: burst, Fence: term.Fence, Options: remote.DialOptions{EKS: new(irsa.Tokens).For}},
		grpc:   grpc.Dialer{UserAgent: agent, QPS: o.hubQPS, Burst: burst, Fence: term.Fence},
		budget: budget.New(cmp.Or(o.hubQPS, rest.DefaultQPS), burst),
	}
	if o.work != nil {
		d.grpc.ClientID = o.work.ClientID
	}
	return d
}

func (d dialer) Dial(k *remote.Kubeconfig, clusterName string) (hub.Connection, error) {
	dial := d.Dialer.Dial
	if k.API != nil {
		dial = d.grpc.Dial
	}
	connection, err := dial(k, clusterName)
	if err != nil {
		return nil, err
	}
	return d.budget.Limit(connection), nil
}

// hubSecretLocation is where the separate work agent finds its hub. Three flags can name its file.
func (o *options) hubSecretLocation() source.Location {
	location := source.Location{Secret: names.HubSecret, Issued: true, File: cmp.Or(o.hubKubeconfig, filepath.Join(o.hubDirectory, names.KeyKubeconfig))}
	given := o.process.Changed("workload-source-config")
	if given {
		location.File = o.work.SourceConfig
	}
	if o.work.SourceDriver != operatorv1.GRPCAuthType {
		return location
	}
	// A file of its own names a server that has works alone, whatever hub the cluster has joined.
	if given && filepath.Dir(location.File) != filepath.Clean(o.hubDirectory) {
		return source.Location{GRPCFile: location.File}
	}
	location.File, location.GRPCFile = "", filepath.Join(o.hubDirectory, names.KeyGRPCConfig)
	return location
}
