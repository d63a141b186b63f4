// Package harness runs real Kubernetes control planes, OCM hubs and the product for tests and the demo.
//
// It needs etcd, kube-apiserver, kube-controller-manager and helm on PATH; `make tools` installs them.
// Setting KEEP_TEST_FILES keeps the logs and data of stopped clusters.
package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
)

// Env is the usual setup: hubs, and a managed cluster whose pods run as local processes.
type Env struct {
	// Hub is Hubs[0].
	Hub     *Hub
	Hubs    []*Hub
	Managed *Cluster
	Node    *LocalNode
}

// Start starts a managed cluster and, side by side with it, one hub for each set of options.
// Without options it starts one default hub.
func Start(ctx context.Context, hubs ...HubOptions) (*Env, error) {
	if len(hubs) == 0 {
		hubs = []HubOptions{{}}
	}
	env := &Env{Hubs: make([]*Hub, len(hubs))}
	var group errgroup.Group
	for i, options := range hubs {
		if options.Name == "" && i > 0 {
			options.Name = fmt.Sprintf("hub%d", i+1)
		}
		group.Go(func() (err error) {
			env.Hubs[i], err = StartHub(ctx, options)
			return err
		})
	}
	group.Go(func() (err error) {
		if env.Managed, err = StartCluster(ctx, ClusterOptions{Name: "managed"}); err != nil {
			return err
		}
		env.Node, err = StartLocalNode(ctx, env.Managed)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, env.Stop())
	}
	env.Hub = env.Hubs[0]
	for _, hub := range env.Hubs {
		env.Managed.aws = cmp.Or(env.Managed.aws, hub.AWS)
	}
	return env, nil
}

// Stop ends everything. It fails if a pod's process reported a data race or panicked.
func (e *Env) Stop() error {
	var err error
	if e.Node != nil {
		err = e.Node.Stop()
	}
	if e.Managed != nil {
		e.Managed.Stop()
	}
	for _, hub := range e.Hubs {
		if hub != nil {
			hub.Stop()
		}
	}
	return err
}
