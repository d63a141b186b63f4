package harness

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Sample reads one series from the pod's /metrics. Write it as it is served, with any labels.
func (p *LocalPod) Sample(ctx context.Context, series string) (float64, error) {
	text, err := p.Get(ctx, "/metrics")
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, series+" "); ok {
			return strconv.ParseFloat(strings.TrimSpace(value), 64)
		}
	}
	return 0, fmt.Errorf("pod %s serves no %s", p.Name, series)
}

// Leader is the one running pod with the app label that says that it leads.
func (n *LocalNode) Leader(ctx context.Context, namespace, app string) (*LocalPod, error) {
	var leaders []*LocalPod
	for _, pod := range n.Pods(namespace, app) {
		if leading, err := pod.Sample(ctx, "klusterlet_leader"); err == nil && leading == 1 {
			leaders = append(leaders, pod)
		}
	}
	if len(leaders) != 1 {
		return nil, fmt.Errorf("%d pods of %s in %s lead", len(leaders), app, namespace)
	}
	return leaders[0], nil
}

// Sender names the pod that made the request. On a hub, only the user agent tells.
func (r Request) Sender() string {
	if _, pod, ok := strings.Cut(r.UserAgent, " pod/"); ok {
		return pod
	}
	return r.Pod()
}
