package status

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/watch"
)

// namespaces keeps the namespaces that a hub's cluster sets ask for. It never deletes one.
type namespaces struct {
	client typed.Namespaces
	label  string
	// labelled says of each managed namespace whether it is being deleted.
	labelled *watch.Cache[bool]
}

func newNamespaces(client typed.Namespaces, server string, changed func()) *namespaces {
	n := &namespaces{client: client, label: namespaceLabel(server)}
	n.labelled = watch.NewCache(watch.Select(client, watch.Selector{Labels: n.label + "=true"}),
		func(namespace *corev1.Namespace) bool { return namespace.DeletionTimestamp != nil },
		watch.Options[bool]{Subject: "Namespaces", Refused: watch.Patiently, OnChange: changed})
	return n
}

func namespaceLabel(server string) string {
	return "clusterset.open-cluster-management.io/" + fmt.Sprintf("%x", sha256.Sum256([]byte(server)))[:63]
}

// apply makes wanted the managed namespaces, and sets their conditions.
func (n *namespaces) apply(ctx context.Context, wanted []clusterv1.ClusterSetManagedNamespaceConfig) error {
	ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
	defer cancel()
	if !n.labelled.Status().Synced {
		return nil
	}
	var errs []error
	for i := range wanted {
		condition := metav1.Condition{
			Type: "NamespaceAvailable", Status: metav1.ConditionTrue, Reason: "NamespaceApplied", Message: "Namespace successfully applied and managed",
		}
		var err error
		if deleting, exists := n.labelled.Get("", wanted[i].Name); deleting {
			err = errors.New("it is being deleted, and will be made again")
		} else if !exists {
			err = n.manage(ctx, wanted[i].Name)
			errs = append(errs, err)
		}
		if err != nil {
			condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "NamespaceApplyFailed", "Failed to apply namespace: "+err.Error()
		}
		meta.SetStatusCondition(&wanted[i].Conditions, condition)
	}
	for key := range maps.Collect(n.labelled.All) {
		if !slices.ContainsFunc(wanted, func(w clusterv1.ClusterSetManagedNamespaceConfig) bool { return w.Name == key.Name }) {
			errs = append(errs, release(ctx, n.client, key.Name, n.label))
		}
	}
	return errors.Join(errs...)
}

func (n *namespaces) manage(ctx context.Context, name string) error {
	err := setLabel(ctx, n.client, name, n.label, "true")
	if apierrors.IsNotFound(err) {
		_, err = n.client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{n.label: "true"}}}, metav1.CreateOptions{})
	}
	return err
}

// ReleaseNamespaces marks all namespaces that a hub managed as no longer managed. It retries until ctx is done.
func ReleaseNamespaces(ctx context.Context, client typed.Namespaces, server string) {
	label := namespaceLabel(server)
	var repeats logging.Repeats
	task.Retry(ctx, task.Backoff{First: 200 * time.Millisecond, Max: 20 * time.Second}, func(ctx context.Context) error {
		list, err := client.List(ctx, metav1.ListOptions{LabelSelector: label + "=true"})
		if err != nil {
			return err
		}
		for _, namespace := range list.Items {
			err = errors.Join(err, release(ctx, client, namespace.Name, label))
		}
		return err
	}, func(err error) { repeats.Error(ctx, "", err, "Cannot release the managed namespaces") })
}

func release(ctx context.Context, client typed.Namespaces, name, label string) error {
	if err := setLabel(ctx, client, name, label, "false"); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

func setLabel(ctx context.Context, client typed.Namespaces, name, label, value string) error {
	_, err := client.Patch(ctx, name, types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{%q:%q}}}`, label, value), metav1.PatchOptions{})
	return err
}
