package status

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/watch"
)

func TestOnlyResourcesOfANodeAreKept(t *testing.T) {
	got := reduceNode(&corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "large", Annotations: map[string]string{"a": "b"}},
		Status: corev1.NodeStatus{
			Capacity:    corev1.ResourceList{"memory": resource.MustParse("8Gi"), "cpu": resource.MustParse("4")},
			Allocatable: corev1.ResourceList{"cpu": resource.MustParse("3500m")},
			Images:      make([]corev1.ContainerImage, 50),
		},
	})
	if want := (nodeResources{capacity: "cpu=4 memory=8Gi", allocatable: "cpu=3500m"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestResourceThatVanishedBeforeARestartIsDropped(t *testing.T) {
	one := resource.MustParse("1")
	status := &clusterv1.ManagedClusterStatus{
		Capacity:    clusterv1.ResourceList{"cpu": one, "gpu": one, "socket_worker": one},
		Allocatable: clusterv1.ResourceList{"cpu": one, "gpu": one},
	}
	setResources(status, map[watch.Key]nodeResources{{Name: "a"}: {"cpu=2", "cpu=1"}, {Name: "b"}: {"cpu=2", "cpu=1"}}, sets.New[clusterv1.ResourceName]())
	_, foreign := status.Capacity["socket_worker"]
	if cpu := status.Capacity["cpu"]; cpu.Value() != 4 || !foreign || len(status.Capacity) != 2 || len(status.Allocatable) != 1 {
		t.Errorf("got %+v", status)
	}
}
