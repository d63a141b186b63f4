package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness/internal/loop"
)

const (
	// LocalNodeName names the Node that a LocalNode registers.
	LocalNodeName = "local"
	// ProductRepository is where our image is, with any tag.
	ProductRepository = "localhost/klusterlet"
	// ReferenceRegistry is where the images of the reference implementation are, with any name and tag,
	// if OCM_BIN_DIR is set. Give it to the reference chart as images.registry.
	ReferenceRegistry = "reference.test/ocm"
)

// LocalNode stands in for the scheduler and the kubelet, without root. It runs the first container of each
// pod as a local process, with the pod's arguments, environment, volumes and ServiceAccount. Pods of
// other images than ours and the reference's stay in ImagePullBackOff. It has no liveness probes,
// init containers or hostAliases.
type LocalNode struct {
	cluster *Cluster
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu   sync.Mutex
	pods []*LocalPod
}

// StartLocalNode registers a control-plane Node and runs the cluster's pods until Stop.
// Specs may edit or delete the Node: pods run all the same.
func StartLocalNode(ctx context.Context, cluster *Cluster) (*LocalNode, error) {
	size := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2"), corev1.ResourceMemory: resource.MustParse("4Gi")}
	err := cluster.Client.Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: LocalNodeName, Labels: localNodeLabels()},
		Status: corev1.NodeStatus{Capacity: size, Allocatable: size,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	})
	if err != nil {
		return nil, err
	}
	n := &LocalNode{cluster: cluster}
	ctx, n.cancel = context.WithCancel(klog.NewContext(context.Background(), logr.Discard()))
	n.running.Go(func() {
		loop.Run(ctx, cluster.Client, n.reconcile, loop.Source{Item: &corev1.Pod{}, List: &corev1.PodList{}})
	})
	return n, nil
}

func localNodeLabels() labels.Set {
	return labels.Set{corev1.LabelHostname: LocalNodeName, corev1.LabelOSStable: "linux", "node-role.kubernetes.io/control-plane": ""}
}

// Stop kills all pods. It fails if any pod's process ever reported a data race or panicked.
func (n *LocalNode) Stop() error {
	n.cancel()
	n.running.Wait()
	var errs []error
	for _, pod := range n.AllPods() {
		logs := pod.Logs()
		for _, sign := range []string{"WARNING: DATA RACE", "\npanic: ", "\nfatal error: ", "Observed a panic"} {
			if at := strings.Index(logs, sign); at >= 0 {
				errs = append(errs, fmt.Errorf("pod %s/%s:\n%.6000s", pod.Namespace, pod.Name, logs[at:]))
			}
		}
	}
	return errors.Join(errs...)
}

// AllPods returns every pod that the node ever took on, oldest first.
func (n *LocalNode) AllPods() []*LocalPod {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.pods)
}

// Pods returns the pods of a namespace with the given app label whose process runs, oldest first.
// An empty app matches all.
func (n *LocalNode) Pods(namespace, app string) []*LocalPod {
	return slices.DeleteFunc(n.AllPods(), func(pod *LocalPod) bool {
		process := pod.Process()
		return pod.Namespace != namespace || (app != "" && pod.Labels["app"] != app) || process == nil || process.Exited()
	})
}

// RecentLogs is the end of the log of each pod that has written since the given time, for a failed spec's report.
func (n *LocalNode) RecentLogs(since time.Time) string {
	var report strings.Builder
	for _, pod := range n.AllPods() {
		if info, err := os.Stat(pod.logPath()); err == nil && info.ModTime().After(since) {
			fmt.Fprintf(&report, "--- %s/%s\n%s", pod.Namespace, pod.Name, tail(pod.Logs(), 40))
		}
	}
	return report.String()
}

func (n *LocalNode) reconcile(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
	pod := &corev1.Pod{}
	if err := n.cluster.Client.Get(ctx, key, pod); client.IgnoreNotFound(err) != nil {
		return 0, err
	}
	known := false
	for _, local := range n.AllPods() {
		if client.ObjectKeyFromObject(local.Pod) != key {
			continue
		}
		known = known || local.UID == pod.UID
		if local.UID != pod.UID || pod.DeletionTimestamp != nil && !local.lingering.Load() {
			local.terminate()
		}
	}
	switch {
	case known || pod.UID == "":
		return 0, nil
	case pod.Spec.NodeName == "":
		return 0, n.schedule(ctx, pod)
	case pod.Spec.NodeName == LocalNodeName:
		local := newLocalPod(n.cluster, pod, filepath.Join(n.cluster.Path("pods"), pod.Name+"-"+string(pod.UID)[:8]))
		n.mu.Lock()
		defer n.mu.Unlock()
		n.pods = append(n.pods, local)
		n.running.Go(func() { local.run(ctx) })
	}
	return 0, nil
}

func (n *LocalNode) schedule(ctx context.Context, pod *corev1.Pod) error {
	if labels.SelectorFromSet(pod.Spec.NodeSelector).Matches(localNodeLabels()) {
		return n.cluster.Client.SubResource("binding").Create(ctx, pod, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Kind: "Node", Name: LocalNodeName},
		})
	}
	if len(pod.Status.Conditions) > 0 {
		return nil
	}
	pod.Status.Conditions = []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
		Message: "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.",
	}}
	return n.cluster.Client.Status().Update(ctx, pod)
}
