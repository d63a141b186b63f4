// Package grpc implements package hub on a hub's gRPC server.
package grpc

import (
	"context"
	"sync/atomic"

	"k8s.io/client-go/transport"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/remote"
)

// Dialer makes Connections.
type Dialer struct {
	UserAgent string
	// ClientID is the source of the works' events, if not the cluster's name.
	ClientID string
	QPS      float32
	Burst    int
	// Fence refuses the writes of a process that is no longer the leader.
	Fence   transport.WrapperFunc
	Options remote.DialOptions
}

// connection is a hub.Connection.
type connection struct {
	*link
	lease lease
	// The server has no patch, so an update starts from the whole object as these views last had it.
	clusters atomic.Pointer[clusterView]
	addOns   atomic.Pointer[addOnView]
}

// Dial is that of hub.Dialer.
func (d Dialer) Dial(k *remote.Kubeconfig, clusterName string) (hub.Connection, error) {
	l, err := d.newLink(k, clusterName)
	if err != nil {
		return nil, err
	}
	return &connection{link: l, lease: lease{link: l}}, nil
}

func (d Dialer) newLink(k *remote.Kubeconfig, clusterName string) (*link, error) {
	l := &link{dialer: d, name: clusterName, gate: newGate(d)}
	l.closed, l.close = context.WithCancel(context.Background())
	return l, l.Use(k)
}
