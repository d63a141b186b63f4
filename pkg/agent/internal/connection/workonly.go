package connection

import (
	"context"

	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
)

// WorkOnly stands in for the supervisor in the separate work agent. It publishes whichever hub the
// registration agent has a credential for.
type WorkOnly struct {
	Dialer      hub.Dialer
	Secrets     typed.Secrets
	HubSecret   source.Location
	ClusterName string
	// Publish is as in Config.
	Publish func(*hub.Current)
}

// Run follows the hub secret until ctx is done. A new credential or new settings for the same server
// do not interrupt the work, and nor does a secret that is deleted or damaged.
func (w WorkOnly) Run(ctx context.Context) error {
	var changed task.Signal
	secret := source.New(w.Secrets, w.HubSecret, changed.Fire)
	defer task.Start(ctx, secret.Run)()

	works := publisher{publish: w.Publish, clusterName: w.ClusterName}
	var connection hub.Connection
	leave := func() {
		works.withdraw()
		if connection != nil {
			connection.Close()
		}
	}
	defer leave()
	var server string
	var last *source.Snapshot
	for logger := klog.FromContext(ctx); ctx.Err() == nil; {
		var err error
		woken, snapshot := changed.Next(), secret.Snapshot()
		switch {
		case snapshot == last:
		case snapshot.Kubeconfig == nil:
			logger.Info("Waiting for a hub kubeconfig", "reason", snapshot.Failure.Cause)
		case snapshot.Kubeconfig.Server == server:
			logger.Info("The hub kubeconfig has changed")
			err = connection.Use(snapshot.Kubeconfig)
		default:
			leave()
			server = snapshot.Kubeconfig.Server
			logger.Info("Serving a hub", "hub", server)
			if connection, err = w.Dialer.Dial(snapshot.Kubeconfig, w.ClusterName); err == nil {
				err = works.offer(connection, snapshot.Kubeconfig)
			}
		}
		if err != nil {
			return err
		}
		last = snapshot
		task.Wait(ctx, task.Forever, woken)
	}
	return nil
}
