// Package heartbeat renews the lease by which a hub knows that the cluster is there.
package heartbeat

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/task"
)

// Period is the time between two heartbeats of a cluster, which may be nil.
func Period(cluster *clusterv1.ManagedCluster) time.Duration {
	if cluster == nil || cluster.Spec.LeaseDurationSeconds <= 0 {
		return time.Minute
	}
	return time.Duration(cluster.Spec.LeaseDurationSeconds) * time.Second
}

// Run sends a heartbeat at once, then every period, until ctx is done. A failure is retried sooner.
// report is told the outcome of each try.
func Run(ctx context.Context, cluster hub.Cluster, period time.Duration, report func(error)) {
	backoff := task.Backoff{First: 200 * time.Millisecond, Max: min(period, 20*time.Second)}
	for {
		bounded, cancel := context.WithTimeout(ctx, min(max(period, 5*time.Second), task.RequestTimeout))
		err := cluster.Heartbeat(bounded)
		cancel()
		if ctx.Err() != nil {
			return
		}
		report(err)
		next := wait.Jitter(period, 0.25)
		if err == nil {
			backoff.Reset()
		} else {
			next = backoff.StepAfter(err)
		}
		if !task.Wait(ctx, next, nil) {
			return
		}
	}
}
