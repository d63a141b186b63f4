package connection

import (
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/remote"
)

// publisher says which hub's works are to be served, once for each change.
type publisher struct {
	publish     func(*hub.Current)
	clusterName string
	offered     bool
}

func (p *publisher) offer(connection hub.Connection, kubeconfig *remote.Kubeconfig) error {
	if p.offered || p.publish == nil {
		return nil
	}
	works, err := connection.Works()
	if err == nil {
		p.publish(&hub.Current{Address: kubeconfig.Server, KubeconfigClusterName: kubeconfig.ClusterName, ClusterName: p.clusterName, Works: works})
		p.offered = true
	}
	return err
}

func (p *publisher) withdraw() {
	if p.offered {
		p.publish(nil)
		p.offered = false
	}
}
