package connection

import (
	"context"
	"slices"
	"time"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/connection/policy"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/task"
)

const probeTimeout = 10 * time.Second

// prober carries out a plan's probes of the hubs that would be preferred to its target.
type prober struct {
	dialer   hub.Dialer
	name     string
	progress *latest[policy.Bootstrap]
}

// repeat tries those that ask for it until one passes.
func (p prober) repeat(ctx context.Context, probes []policy.Probe) {
	probes = slices.DeleteFunc(slices.Clone(probes), func(probe policy.Probe) bool { return !probe.Repeat })
	backoff := task.Backoff{First: 10 * time.Second, Max: 2 * time.Minute}
	for passed := false; !passed && len(probes) > 0 && task.Wait(ctx, backoff.Step(), nil); {
		passed = p.once(ctx, probes)
	}
}

// once tries each in turn, and reports whether one passed. The first that does is the recovery.
func (p prober) once(ctx context.Context, probes []policy.Probe) bool {
	for _, probe := range probes {
		arrived, refused := false, true
		for i := 0; i < len(probe.Credentials) && !arrived; i++ {
			arrived, refused = p.heartbeat(ctx, probe.Credentials[i])
		}
		byBootstrap := refused && probe.Bootstrap && p.dialer.CheckBootstrap(ctx, probe.Source.Kubeconfig, p.name) == nil
		if arrived || byBootstrap {
			recovery := policy.Recovery{Source: probe.Source.Name, Digest: probe.Source.Digest, ByBootstrap: byBootstrap}
			p.progress.update(func(n *policy.Bootstrap) { n.Recovery = recovery })
			return true
		}
	}
	return false
}

// heartbeat reports whether the hub of a credential accepts the cluster and can write, or else
// whether it refused in a way that a bootstrap may mend.
func (p prober) heartbeat(ctx context.Context, c *auth.Credential) (arrived, refused bool) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	connection, err := p.dialer.Dial(c.Kubeconfig, p.name)
	if err != nil {
		return false, false
	}
	defer connection.Close()
	cluster, err := connection.Lookup(ctx)
	if err != nil || policy.AcceptanceOf(cluster) != policy.Accepted {
		return false, policy.BootstrapMayMend(err)
	}
	return connection.Heartbeat(ctx) == nil, false
}
