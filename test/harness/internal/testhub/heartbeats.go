package testhub

import (
	"cmp"
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const leaseName = "managed-cluster-lease"

// heartbeats makes an accepted cluster's lease and judges the cluster by it.
type heartbeats struct{ client.Client }

func (h heartbeats) reconcile(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
	cluster := &clusterv1.ManagedCluster{}
	if err := h.Get(ctx, key, cluster); err != nil || !meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted) {
		return 0, client.IgnoreNotFound(err)
	}
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Name, Name: leaseName, Labels: map[string]string{clusterv1.ClusterNameLabelKey: cluster.Name}},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: ptr.To(leaseName), RenewTime: ptr.To(metav1.NowMicro())},
	}
	if err := h.Get(ctx, client.ObjectKeyFromObject(lease), lease); apierrors.IsNotFound(err) {
		return 0, h.Create(ctx, lease)
	} else if err != nil {
		return 0, err
	}

	grace := 5 * time.Duration(cmp.Or(cluster.Spec.LeaseDurationSeconds, 60)) * time.Second
	left := time.Until(lease.Spec.RenewTime.Add(grace))
	if left <= 0 {
		// Only the agent sets it True again.
		if err := setCondition(ctx, h, cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionUnknown, "ManagedClusterLeaseUpdateStopped"); err != nil {
			return 0, err
		}
	}
	status, reason := metav1.ConditionTrue, "ManagedClusterClockSynced"
	if lease.Spec.RenewTime.Sub(lastWrite(lease)).Abs() >= grace {
		status, reason = metav1.ConditionFalse, "ManagedClusterClockOutOfSync"
	}
	if err := setCondition(ctx, h, cluster, clusterv1.ManagedClusterConditionClockSynced, status, reason); err != nil {
		return 0, err
	}
	return left, h.taint(ctx, cluster)
}

// lastWrite is when the lease last changed, by the hub's clock.
func lastWrite(lease *coordinationv1.Lease) time.Time {
	last := lease.CreationTimestamp.Time
	for _, entry := range lease.ManagedFields {
		if entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}

func (h heartbeats) taint(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	var want []clusterv1.Taint
	if !meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable) {
		key := clusterv1.ManagedClusterTaintUnreachable
		if meta.IsStatusConditionFalse(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable) {
			key = clusterv1.ManagedClusterTaintUnavailable
		}
		want = []clusterv1.Taint{{Key: key, Effect: clusterv1.TaintEffectNoSelect, TimeAdded: metav1.Now()}}
	}
	if slices.EqualFunc(cluster.Spec.Taints, want, func(a, b clusterv1.Taint) bool { return a.Key == b.Key }) {
		return nil
	}
	cluster.Spec.Taints = want
	return h.Update(ctx, cluster)
}
