package reconcile

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/leader"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

// freeAfter lets agents that take such a lease by themselves go first.
const freeAfter = leader.GoneWait + 2*time.Second

// freeLeases empties an agent's lease once its holder's pod is gone. The reference implementation and earlier
// releases would wait it out, which is longer than a trial or a hub waits for them. It is no more than a help.
func (p *pass) freeLeases(ctx context.Context) {
	namespace, gone := p.layout.AgentNamespace(), map[string]time.Time{}
	for _, agent := range p.layout.Agents() {
		holder := p.watches.leases[agent.Lease].In(namespace)
		name, _, _ := strings.Cut(holder, "_")
		if !strings.HasPrefix(name, agent.Deployment+"-") {
			continue
		}
		if pod, err := p.local.Get(ctx, p.inAgentNamespace(kube.Pod, name)); pod != nil || err != nil {
			continue
		}
		if gone[holder] = p.state.goneSince[holder]; gone[holder].IsZero() {
			gone[holder] = time.Now()
		}
		if left := freeAfter - time.Since(gone[holder]); left > 0 {
			p.dueIn(left)
			continue
		}
		err := p.local.Edit(ctx, p.inAgentNamespace(kube.Lease, agent.Lease), func(lease *unstructured.Unstructured) {
			if now, _, _ := unstructured.NestedString(lease.Object, "spec", "holderIdentity"); now == holder {
				unstructured.RemoveNestedField(lease.Object, "spec", "holderIdentity")
			}
		})
		if err != nil {
			klog.FromContext(ctx).Error(err, "Cannot free the lease of a pod that is gone", "pod", name)
		}
	}
	p.state.goneSince = gone
}
