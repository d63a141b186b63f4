package addon

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
)

// conditions holds what each worker has to say.
type conditions struct {
	mu       sync.Mutex
	byWorker map[string]metav1.Condition
}

func (c *conditions) set(worker string, condition metav1.Condition) (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed = c.byWorker[worker] != condition
	c.byWorker[worker] = condition
	return changed
}

func (c *conditions) forget(worker string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byWorker, worker)
}

// collect sets the given conditions and those of some workers. Where several have the same type, a failure wins.
func (c *conditions) collect(status *addonv1beta1.ManagedClusterAddOnStatus, given []metav1.Condition, workers []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	merged := slices.Clone(given)
	for _, worker := range workers {
		if condition, ok := c.byWorker[worker]; ok && !meta.IsStatusConditionFalse(merged, condition.Type) {
			meta.SetStatusCondition(&merged, condition)
		}
	}
	for _, condition := range merged {
		meta.SetStatusCondition(&status.Conditions, condition)
	}
}
