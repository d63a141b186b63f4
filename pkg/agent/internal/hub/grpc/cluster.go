package grpc

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/task"
)

// terminatingRecheck is how often an object that is being deleted is asked for, if its end sends no event.
const terminatingRecheck = 10 * time.Second

type clusterView struct {
	feed
	objects[*clusterv1.ManagedCluster]
	deleted func(types.UID)
}

func (l *link) newClusterView(changed func(), deleted func(types.UID)) *clusterView {
	v := &clusterView{deleted: deleted}
	v.link, v.sink, v.refused = l, v, hub.AwaitAcceptance
	v.decode, v.only, v.changed = decodeAs[clusterv1.ManagedCluster], l.name, changed
	return v
}

func (v *clusterView) dataType() cloudevents.DataType { return cloudevents.Clusters }

func (v *clusterView) put(e cloudevents.Event) {
	if !v.store(e) && !e.Deleted.IsZero() {
		e.Data = fmt.Appendf(nil, `{"metadata":{"name":%q,"uid":%q}}`, v.only, e.ID)
		v.store(e)
	}
	if cluster, found := v.Get("", v.only); found && cluster.DeletionTimestamp != nil {
		v.deleted(cluster.UID)
	}
}

func (v *clusterView) recheck() time.Duration {
	if cluster, found := v.Get("", v.only); found && cluster.DeletionTimestamp != nil || v.Status().Err != nil {
		return terminatingRecheck
	}
	return task.Forever
}

func (c *connection) WatchCluster(changed func(), deleted func(types.UID)) hub.View[*clusterv1.ManagedCluster] {
	v := c.newClusterView(changed, deleted)
	c.clusters.Store(v)
	return v
}

func (l *link) Lookup(ctx context.Context) (*clusterv1.ManagedCluster, error) {
	cluster, _, err := l.Ensure(ctx, nil)
	return cluster, err
}

// Ensure only looks, if wanted is nil.
func (l *link) Ensure(ctx context.Context, wanted *clusterv1.ManagedCluster) (*clusterv1.ManagedCluster, bool, error) {
	v := l.newClusterView(nil, func(types.UID) {})
	defer task.Start(ctx, v.Run)()
	var cluster *clusterv1.ManagedCluster
	exists := func() (found bool) {
		cluster, found = v.Get("", l.name)
		return found
	}
	if err := v.await(ctx, always); err != nil || exists() {
		return cluster, false, err
	}
	if wanted == nil {
		return nil, false, apierrors.NewNotFound(clusterv1.Resource("managedclusters"), l.name)
	}
	err := writeObject(ctx, l, cloudevents.Clusters, cloudevents.Create, wanted)
	if !apierrors.IsAlreadyExists(err) {
		return wanted, err == nil, err
	}
	// The server's cache is behind.
	err = v.await(ctx, exists)
	return cluster, false, err
}

func (c *connection) UpdateCluster(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	v := c.clusters.Load()
	before, _ := v.Get("", c.name)
	data, err := edited(&v.objects, cluster, before, cluster)
	if err != nil {
		return err
	}
	return writeObject(ctx, c.link, cloudevents.Clusters, cloudevents.Update, data)
}

func (c *connection) UpdateClusterStatus(ctx context.Context, cluster *clusterv1.ManagedCluster, status *clusterv1.ManagedClusterStatus) (bool, error) {
	if equality.Semantic.DeepEqual(&cluster.Status, status) {
		return false, nil
	}
	type part = withStatus[*clusterv1.ManagedClusterStatus]
	data, err := edited(&c.clusters.Load().objects, cluster, part{&cluster.Status}, part{status})
	if err == nil {
		err = writeObject(ctx, c.link, cloudevents.Clusters, cloudevents.UpdateStatus, data)
	}
	return err == nil, err
}
