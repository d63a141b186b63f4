package podlab

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Pods returns the running pods of a namespace that have the given app label and are not being deleted.
func (l *Lab) Pods(ctx context.Context, namespace, app string) ([]corev1.Pod, error) {
	var list corev1.PodList
	err := l.Managed.Client.List(ctx, &list, client.InNamespace(namespace), client.MatchingLabels{"app": app})
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
	}), err
}

// Report describes the managed cluster for a failed spec: pods, warnings, Klusterlets and the ends of their logs.
func (l *Lab) Report(ctx context.Context) string {
	var report strings.Builder
	for _, query := range [][]string{
		{"pods", "--output=wide"},
		{"events", "--field-selector=type=Warning,reason!=MissingClusterDNS"},
		{"klusterlets", `--output=jsonpath={range .items[*].status.conditions[*]}{.type}={.status} {.reason}: {.message}{"\n"}{end}`},
	} {
		// An error is in the output.
		output, _ := exec.CommandContext(ctx, "kubectl", append([]string{"--kubeconfig", l.Managed.Kubeconfig, "get", "--all-namespaces"}, query...)...).CombinedOutput()
		fmt.Fprintf(&report, "--- %s\n%s", query[0], output)
	}
	var pods corev1.PodList
	if err := l.Managed.Client.List(ctx, &pods); err != nil {
		return report.String() + err.Error()
	}
	for _, pod := range pods.Items {
		if strings.HasPrefix(pod.Labels["app"], "klusterlet") || strings.HasPrefix(pod.Name, "klusterlet") {
			logs, err := l.Managed.Kube.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{TailLines: ptr.To[int64](40)}).DoRaw(ctx)
			if err != nil {
				logs = []byte(err.Error() + "\n")
			}
			fmt.Fprintf(&report, "--- %s/%s\n%s", pod.Namespace, pod.Name, logs)
		}
	}
	return report.String()
}
