package testhub

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// addonHealth keeps the add-ons of a cluster Unknown for as long as the cluster is.
type addonHealth struct{ client.Client }

func (h addonHealth) reconcile(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
	cluster := &clusterv1.ManagedCluster{}
	if err := h.Get(ctx, key, cluster); err != nil {
		return 0, client.IgnoreNotFound(err)
	}
	cause := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
	if cause == nil || cause.Status != metav1.ConditionUnknown {
		return 0, nil
	}
	var addons addonv1beta1.ManagedClusterAddOnList
	if err := h.List(ctx, &addons, client.InNamespace(cluster.Name)); err != nil {
		return 0, err
	}
	unknown := metav1.Condition{Type: addonv1beta1.ManagedClusterAddOnConditionAvailable, Status: cause.Status, Reason: cause.Reason, Message: cause.Message}
	for _, addon := range addons.Items {
		if !meta.SetStatusCondition(&addon.Status.Conditions, unknown) {
			continue
		}
		if err := h.Status().Update(ctx, &addon); err != nil {
			return 0, err
		}
	}
	return 0, nil
}
