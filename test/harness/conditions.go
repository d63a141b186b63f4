package harness

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Key names an object. The namespace is empty for a cluster-scoped one.
func Key(namespace, name string) client.ObjectKey {
	return client.ObjectKey{Namespace: namespace, Name: name}
}

// Condition reads object afresh, by the name that it carries, and returns one of its conditions.
func (c *Cluster) Condition(ctx context.Context, object client.Object, conditionType string) (metav1.Condition, error) {
	if err := c.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return metav1.Condition{}, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return metav1.Condition{}, err
	}
	var view struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &view); err != nil {
		return metav1.Condition{}, err
	}
	if found := meta.FindStatusCondition(view.Status.Conditions, conditionType); found != nil {
		return *found, nil
	}
	return metav1.Condition{}, fmt.Errorf("%s has no condition %s among %v", object.GetName(), conditionType, view.Status.Conditions)
}

// Holds returns a check, for Eventually, that fails until the object's condition has the status.
// A condition that names a generation must name the current one.
func (c *Cluster) Holds(object client.Object, conditionType string, status metav1.ConditionStatus) func(context.Context) error {
	return func(ctx context.Context) error {
		found, err := c.Condition(ctx, object, conditionType)
		switch {
		case err != nil:
			return err
		case found.Status != status:
			return fmt.Errorf("%s has %s=%s (%s): %s", object.GetName(), conditionType, found.Status, found.Reason, found.Message)
		case found.ObservedGeneration != 0 && found.ObservedGeneration != object.GetGeneration():
			return fmt.Errorf("%s of %s is about generation %d, not %d", conditionType, object.GetName(), found.ObservedGeneration, object.GetGeneration())
		}
		return nil
	}
}
