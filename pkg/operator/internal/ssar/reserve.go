package ssar

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/operator/internal/revision"
	"example.com/klusterlet/pkg/operator/internal/status"
)

// Reserve remembers, from one Checker to the next, what the hub said to a joined cluster's one bootstrap secret.
type Reserve struct {
	mu      sync.Mutex
	key     string
	finding finding
	at      time.Time
}

// checkReserve asks the hub once for each bootstrap secret, certificate and expiry of the credential. So a healthy site at
// rest makes no request for it, and one that was revoked is noticed at the next renewal.
func (t Target) checkReserve(ctx context.Context) []finding {
	// It is often deleted on purpose.
	if t.Reserve == nil || len(t.Bootstrap) == 0 || !t.Bootstrap[0].Exists {
		return nil
	}
	var expired bool
	if k, err := remote.LoadBootstrap(t.Driver, t.Bootstrap[0].Data); err == nil {
		expiry := k.TokenExpiry()
		if certificate := k.Certificate(); certificate != nil {
			expiry = certificate.NotAfter
		}
		// Servers allow a minute for the clocks.
		expired = !expiry.IsZero() && time.Since(expiry) > 2*time.Minute
	}
	r, key := t.Reserve, revision.Digest(t.Bootstrap[0].Data, t.Hub.Data[corev1.TLSCertKey], t.clusterName(), expired)
	r.mu.Lock()
	defer r.mu.Unlock()
	// What the hub refuses before its time may be put right there.
	if r.key != key || r.finding.dead() && !expired && time.Since(r.at) > time.Hour {
		found := t.checkBootstrapSecret(ctx, t.Bootstrap[0])
		if found.failure != nil && !found.dead() {
			return nil
		}
		r.key, r.finding, r.at = key, found, time.Now()
	}
	return []finding{r.finding}
}

// dead reports a failure that is the credential's own.
func (f finding) dead() bool {
	return f.failure != nil && slices.Contains([]remote.Step{remote.StepKubeconfig, remote.StepAuthentication, remote.StepPermission}, f.failure.Step)
}

// bootstrapDegraded returns the condition, if any of the bootstrap secrets fails.
func bootstrapDegraded(findings []finding) []metav1.Condition {
	failed := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.failure == nil && f.reason != names.ReasonBootstrapMissing })
	if len(failed) == 0 {
		return nil
	}
	reason := agentstate.StandbyHubDown
	if slices.ContainsFunc(failed, finding.dead) {
		reason = agentstate.BootstrapCredentialDead
	}
	return []metav1.Condition{status.New(names.ConditionBootstrapDegraded, true, reason, strings.Join(messages(failed), "\n"))}
}
