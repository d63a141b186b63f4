package connection

import (
	"context"
	"time"

	"example.com/klusterlet/pkg/agent/internal/registration/enroll"
	"example.com/klusterlet/pkg/internal/task"
)

// keepAnnotations keeps on the ManagedCluster what the hub needs to grant a credential. It runs also
// while the hub fails to accept the cluster, since wrong ones may be the cause.
func keepAnnotations(ctx context.Context, m *monitor, own enroll.Cluster) {
	// Someone who keeps removing them gets no fight.
	pace := task.Backoff{First: time.Second, Max: 10 * time.Minute}
	task.Reconcile(ctx, &m.statusChanged, "Cannot annotate the ManagedCluster", func(ctx context.Context) (time.Duration, error) {
		cluster := m.managedCluster().DeepCopy()
		if cluster == nil || !own.SetRequired(cluster) {
			return task.Forever, nil
		}
		err := task.Bounded(ctx, func(ctx context.Context) error { return m.connection.UpdateCluster(ctx, cluster) })
		task.Wait(ctx, pace.Step(), nil)
		return task.Forever, err
	})
}
