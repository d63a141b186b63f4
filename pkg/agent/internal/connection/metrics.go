package connection

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/klusterlet/pkg/agent/internal/connection/policy"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/serving"
)

// The timestamps are vectors without labels, so that they are absent, and not 1970, in a process
// that has nothing to say of them.
var (
	hubConnected = serving.Metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "klusterlet_hub_connected", Help: "1 for the hub that accepts the cluster and answers, else 0. The label names its bootstrap secret.",
	}, []string{"hub"})
	lastHeartbeat = serving.Metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "klusterlet_hub_last_heartbeat_timestamp_seconds", Help: "When the lease on the hub was last renewed.",
	}, nil)
	leaseDuration = serving.Metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "klusterlet_hub_lease_duration_seconds", Help: "The time between two heartbeats that the hub asks for.",
	}, nil)
	certificateExpiry = serving.Metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "klusterlet_hub_certificate_expiry_timestamp_seconds", Help: "When the agent's client certificate expires.",
	}, nil)
	rebootstraps = serving.Metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "klusterlet_rebootstraps_total", Help: "Certificates obtained with a bootstrap credential, to replace an earlier one.",
	}, []string{"reason"})
	failovers = serving.Metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "klusterlet_failovers_total", Help: "Moves from one of several hubs to another.",
	}, []string{"reason"})
)

// initCounters makes each series start at 0, or increase() would miss its first step.
func initCounters() {
	for _, reason := range []policy.Reason{
		policy.ServerChanged, policy.Failover, policy.SecretLost, policy.EntryRenamed, policy.AgentRenamed, policy.Expired, policy.Rejected, policy.ClusterMissing,
	} {
		rebootstraps.WithLabelValues(string(reason))
	}
	for _, reason := range []policy.Reason{policy.HubDenied, policy.HubUnreachable, policy.HubUnlisted} {
		failovers.WithLabelValues(string(reason))
	}
}

func countBootstrap(p policy.Plan) {
	if p.Reason != policy.NoCredential {
		rebootstraps.WithLabelValues(string(p.Reason)).Inc()
	}
	if p.Reason == policy.Failover {
		reason := string(policy.HubUnlisted)
		if p.Current != nil {
			reason = cmp.Or(p.State.Memory.Failed[p.Current.Name].Reason, string(policy.HubUnreachable))
		}
		failovers.WithLabelValues(reason).Inc()
	}
}

func setGauges(sources []source.Snapshot, p policy.Plan) {
	// Without a bootstrap kubeconfig for the hub, the first one that may have been its own stands in.
	connectedTo := sources[0].Name
	for _, s := range sources {
		if s.Kubeconfig == nil {
			connectedTo = s.Name
			break
		}
	}
	if p.Current != nil {
		connectedTo = p.Current.Name
	}
	for _, s := range sources {
		var connected float64
		if s.Name == connectedTo && p.Register && p.State.Health.Healthy() {
			connected = 1
		}
		hubConnected.WithLabelValues(s.Name).Set(connected)
	}
	if c := p.State.Credential; c != nil && !c.Expiry.IsZero() {
		certificateExpiry.WithLabelValues().Set(float64(c.Expiry.Unix()))
	}
}

// resetGauges leaves the word to the next leader.
func resetGauges() {
	hubConnected.Reset()
	lastHeartbeat.Reset()
	leaseDuration.Reset()
	certificateExpiry.Reset()
}
