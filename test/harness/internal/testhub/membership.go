package testhub

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const cleanupFinalizer = "cluster.open-cluster-management.io/api-resource-cleanup"

// membership grants and revokes a cluster's permissions as it is accepted, denied and deleted.
type membership struct{ client.Client }

func (m membership) reconcile(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
	cluster := &clusterv1.ManagedCluster{}
	switch err := m.Get(ctx, key, cluster); {
	case apierrors.IsNotFound(err):
		return m.remove(ctx, key.Name)
	case err != nil:
		return 0, err
	case cluster.DeletionTimestamp != nil:
		if wait, err := m.remove(ctx, key.Name); wait > 0 || err != nil {
			return wait, err
		}
		controllerutil.RemoveFinalizer(cluster, cleanupFinalizer)
		return 0, m.Update(ctx, cluster)
	case cluster.Spec.HubAcceptsClient:
		return 0, m.accept(ctx, cluster)
	case meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted) != nil:
		return m.deny(ctx, cluster)
	}
	return 0, nil
}

func (m membership) accept(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	if controllerutil.AddFinalizer(cluster, cleanupFinalizer) {
		return m.Update(ctx, cluster)
	}
	name := cluster.Name
	if err := m.setRole(ctx, name, true); err != nil {
		return err
	}
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}},
		clusterRoleBinding(name), roleBinding(name, "registration"), roleBinding(name, "work"),
	} {
		if err := client.IgnoreAlreadyExists(m.Create(ctx, object)); err != nil {
			return err
		}
	}
	return setCondition(ctx, m, cluster, clusterv1.ManagedClusterConditionHubAccepted, metav1.ConditionTrue, "HubClusterAdminAccepted")
}

func (m membership) deny(ctx context.Context, cluster *clusterv1.ManagedCluster) (time.Duration, error) {
	if err := m.setRole(ctx, cluster.Name, false); err != nil {
		return 0, err
	}
	if wait, err := m.unbind(ctx, cluster.Name); wait > 0 || err != nil {
		return wait, err
	}
	return 0, setCondition(ctx, m, cluster, clusterv1.ManagedClusterConditionHubAccepted, metav1.ConditionFalse, "HubClusterAdminDenied")
}

// remove deletes a cluster's add-ons, works and permissions. The namespace stays.
func (m membership) remove(ctx context.Context, name string) (time.Duration, error) {
	for _, kind := range []client.Object{&addonv1beta1.ManagedClusterAddOn{}, &workv1.ManifestWork{}} {
		if err := m.DeleteAllOf(ctx, kind, client.InNamespace(name)); err != nil && !meta.IsNoMatchError(err) {
			return 0, err
		}
	}
	wait, err := m.unbind(ctx, name)
	if wait > 0 || err != nil {
		return wait, err
	}
	return 0, errors.Join(client.IgnoreNotFound(m.Delete(ctx, clusterRoleBinding(name))), client.IgnoreNotFound(m.Delete(ctx, clusterRole(name))))
}

// unbind takes away the permissions in the cluster's namespace. Those for works stay while any work does.
func (m membership) unbind(ctx context.Context, name string) (time.Duration, error) {
	if err := client.IgnoreNotFound(m.Delete(ctx, roleBinding(name, "registration"))); err != nil {
		return 0, err
	}
	works := &workv1.ManifestWorkList{}
	if err := m.List(ctx, works, client.InNamespace(name), client.Limit(1)); err != nil || len(works.Items) > 0 {
		return 2 * recheck, err
	}
	return 0, client.IgnoreNotFound(m.Delete(ctx, roleBinding(name, "work")))
}

func (m membership) setRole(ctx context.Context, name string, accepted bool) error {
	role := clusterRole(name)
	_, err := controllerutil.CreateOrUpdate(ctx, m, role, func() error {
		role.Rules = clusterRules(name, accepted)
		return nil
	})
	return err
}

func setCondition(ctx context.Context, c client.Client, cluster *clusterv1.ManagedCluster, conditionType string, status metav1.ConditionStatus, reason string) error {
	if !meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: "Set by the test hub"}) {
		return nil
	}
	return c.Status().Update(ctx, cluster)
}
