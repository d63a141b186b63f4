package status

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/watch"
)

// nodeResources is all that is kept of a Node. As text, "cpu=4 memory=8Gi", a resource list takes
// a tenth of the memory of its map, and equal Nodes can be summed in one step.
type nodeResources struct{ capacity, allocatable string }

func reduceNode(node *corev1.Node) nodeResources {
	reduced := nodeResources{capacity: resourceText(node.Status.Capacity)}
	if !node.Spec.Unschedulable {
		reduced.allocatable = resourceText(node.Status.Allocatable)
	}
	return reduced
}

func resourceText(list corev1.ResourceList) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(list)) {
		quantity := list[name]
		entries = append(entries, string(name)+"="+quantity.String())
	}
	return strings.Join(entries, " ")
}

// setResources sums the Nodes. Others may add to capacity, so a resource that no Node has is dropped
// only if it came from a Node: if it is in reported, or in allocatable, which is the agent's alone.
func setResources(status *clusterv1.ManagedClusterStatus, nodes map[watch.Key]nodeResources, reported sets.Set[clusterv1.ResourceName]) {
	capacities, allocatables := map[string]int64{}, map[string]int64{}
	for _, node := range nodes {
		capacities[node.capacity]++
		allocatables[node.allocatable]++
	}
	capacity := sum(capacities)
	for name := range capacity {
		reported.Insert(name)
	}
	for name, quantity := range status.Capacity {
		if _, allocatable := status.Allocatable[name]; !allocatable && !reported.Has(name) {
			capacity[name] = quantity
		}
	}
	status.Capacity, status.Allocatable = capacity, sum(allocatables)
}

func sum(counts map[string]int64) clusterv1.ResourceList {
	totals := clusterv1.ResourceList{}
	// The first quantity sets the format of a sum, so the order is fixed.
	for _, text := range slices.Sorted(maps.Keys(counts)) {
		for entry := range strings.FieldsSeq(text) {
			name, value, _ := strings.Cut(entry, "=")
			quantity, err := resource.ParseQuantity(value)
			if err != nil {
				continue
			}
			quantity.Mul(counts[text])
			total := totals[clusterv1.ResourceName(name)]
			total.Add(quantity)
			totals[clusterv1.ResourceName(name)] = total
		}
	}
	return totals
}
