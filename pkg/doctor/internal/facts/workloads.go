package facts

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/names"
)

var (
	deployments = appsv1.SchemeGroupVersion.WithResource("deployments")
	leases      = coordinationv1.SchemeGroupVersion.WithResource("leases")
)

// operator looks in every namespace, since Helm and OLM let the user choose one.
func (c *Cluster) operator(ctx context.Context) Workload {
	namespace := names.OperatorNamespace
	found := list[appsv1.Deployment](ctx, c.reader, deployments, "", metav1.ListOptions{FieldSelector: "metadata.name=" + names.OperatorDeployment}).Value
	if len(found) > 0 {
		running := slices.IndexFunc(found, func(d appsv1.Deployment) bool { return d.Status.ReadyReplicas > 0 })
		namespace = found[max(0, running)].Namespace
	}
	return c.workload(ctx, namespace, names.OperatorDeployment, names.OperatorLease)
}

func (c *Cluster) agents(ctx context.Context, layout names.Layout) (agents []Workload) {
	for _, agent := range layout.Agents() {
		agents = append(agents, c.workload(ctx, layout.AgentNamespace(), agent.Deployment, agent.Lease))
	}
	return agents
}

func (c *Cluster) workload(ctx context.Context, namespace, name, lease string) Workload {
	w := Workload{Namespace: namespace, Name: name, LastLog: map[string]string{}}
	w.Deployment = get[appsv1.Deployment](ctx, c.reader, deployments, namespace, name)
	w.Lease = get[coordinationv1.Lease](ctx, c.reader, leases, namespace, lease)
	if w.Deployment.Value == nil {
		return w
	}
	w.Pods = list[corev1.Pod](ctx, c.reader, corev1.SchemeGroupVersion.WithResource("pods"), namespace,
		metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(w.Deployment.Value.Spec.Selector)})
	for _, pod := range w.Pods.Value {
		for _, container := range pod.Status.ContainerStatuses {
			if exit := container.LastTerminationState.Terminated; exit != nil && exit.Message == "" && !container.Ready {
				w.LastLog[pod.Name] = c.lastLog(ctx, &pod, container.Name)
			}
		}
	}
	return w
}

func (c *Cluster) lastLog(ctx context.Context, pod *corev1.Pod, container string) string {
	ctx, cancel := context.WithTimeout(ctx, c.reader.timeout)
	defer cancel()
	text, err := c.reader.core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
		Container: container, Previous: true, TailLines: new(int64(1)), LimitBytes: new(int64(4096)),
	}).DoRaw(ctx)
	if err != nil {
		return "" // The fix shows how to read the log.
	}
	return strings.TrimSpace(string(text))
}
