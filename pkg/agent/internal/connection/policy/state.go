package policy

import (
	"slices"
	"time"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/remote"
)

// State is what one decision leaves to the next. Only Report outlives the process, and Memory within it.
type State struct {
	Memory agentstate.Memory
	Report agentstate.Registration

	// Credential is the last good content of the hub secret, or nil.
	Credential *auth.Credential
	Health     Health
	Loss       Loss
	// Unproven counts the credentials obtained since a hub last accepted the cluster.
	Unproven int
	// Retried holds the digests of the bootstrap secrets that have had their second chance. A hub that
	// passes a Probe and fails the bootstrap must not keep the next from its turn.
	Retried []string
	// Counted names the secret whose running bootstrap has been counted as a failure.
	Counted string
}

// Loss counts deletions of the hub secret, so that something that keeps deleting it cannot make a
// stream of requests. An hour of peace or an edit of a bootstrap secret starts the count again.
type Loss struct {
	// Lost means that the hub secret no longer holds the credential, and Since is when that last began.
	Lost  bool
	Since time.Time
	Count int
	// Digests are those of the bootstrap secrets, joined.
	Digests string
}

// Health is how the stored credential fares.
type Health struct {
	// Acceptance outlasts an outage.
	Acceptance Acceptance
	// Failure is why the hub does not answer, or refuses.
	Failure *remote.Failure
	// DownSince is when the hub stopped being usable, and Since when Acceptance or the step of
	// Failure last changed.
	DownSince, Since time.Time
}

// Healthy reports whether the hub accepts the cluster and answers.
func (h Health) Healthy() bool { return h.Acceptance == Accepted && h.Failure == nil }

// down reports whether the hub gives the agent nothing to work with.
func (h Health) down() bool { return h.Failure != nil || h.Acceptance == Missing }

// forbidden reports whether the hub knows the credential, but has no ManagedCluster to show to it.
// That is so before the first acceptance, after a deletion, and on a hub restored from a backup.
func (h Health) forbidden() bool {
	return h.Acceptance == Missing && (h.Failure == nil || h.Failure.Step == remote.StepPermission)
}

func step(failure *remote.Failure) remote.Step {
	if failure == nil {
		return ""
	}
	return failure.Step
}

// serves reports whether a bootstrap kubeconfig leads to the hub of the stored credential.
func (s *State) serves(b *source.Snapshot) bool {
	return s.Credential != nil && b != nil && b.Kubeconfig.Server == s.Credential.Kubeconfig.Server
}

// accepted reports whether the hub of the stored credential is the last that accepted the cluster.
func (s *State) accepted() bool { return s.Memory.AcceptedBy == s.Credential.Kubeconfig.Server }

// noteSecret takes a new credential from the hub secret, and reports whether it is for another server.
// What was learnt of the old one no longer counts.
func noteSecret(f *Facts, s *State) (moved bool) {
	// Another cluster's credential, as on a machine that was cloned or renamed, is of no use.
	usable := f.Secret != nil && f.Secret.Identity.Cluster == f.Identity.Cluster
	noteLoss(f, &s.Loss, !usable && s.Credential != nil)
	if !usable || f.Secret.Equal(s.Credential) {
		return false
	}
	if s.Credential == nil || !s.Credential.IssuedAs(f.Secret) {
		s.Unproven, s.Retried = s.Unproven+1, nil
	}
	moved = s.Credential != nil && s.Credential.Kubeconfig.Server != f.Secret.Kubeconfig.Server
	// The new credential gets the time that the old one had to prove itself.
	s.Credential, s.Health.Since = f.Secret, f.Now
	f.SettingsFailure, f.Session.HeartbeatFailure = nil, nil
	return moved
}

func noteLoss(f *Facts, loss *Loss, lost bool) {
	var digests string
	for _, b := range f.Sources {
		digests += b.Digest
	}
	anew := lost && !loss.Lost
	if digests != loss.Digests || anew && f.Now.Sub(loss.Since) > time.Hour {
		loss.Count = 0
	}
	if anew {
		loss.Count, loss.Since = loss.Count+1, f.Now
	}
	loss.Lost, loss.Digests = lost, digests
}

// noteRecovery gives up the bootstrap for a preferred hub that works again, and returns that hub's secret.
func noteRecovery(f *Facts, s *State) string {
	recovery := f.Bootstrap.Recovery
	if recovery.Source == "" {
		return ""
	}
	if recovery.ByBootstrap {
		s.Retried = append(slices.Clip(s.Retried), recovery.Digest)
	}
	delete(s.Memory.Failed, recovery.Source)
	s.Memory.PendingServer, f.Bootstrap = "", Bootstrap{}
	return recovery.Source
}

func noteHealth(f *Facts, s *State) {
	last := s.Health
	next := Health{Acceptance: f.Session.Acceptance, Failure: f.Session.WatchFailure, Since: last.Since, DownSince: last.DownSince}
	// The copy from before a refusal does not count again, just because the error has changed.
	if last.Acceptance == Missing && next.Failure != nil {
		next.Acceptance = Missing
	}
	if next.Failure == nil && f.lasted(f.Session.HeartbeatFailingSince, heartbeatGrace) {
		next.Failure = f.Session.HeartbeatFailure
	}
	if next.Since.IsZero() || next.Acceptance != last.Acceptance || step(next.Failure) != step(last.Failure) {
		next.Since = f.Now
	}
	// The wait for a first acceptance is no part of an outage that follows it.
	awaited := last.forbidden() && !next.forbidden() && !s.accepted()
	if next.down() && (!last.down() || awaited) {
		next.DownSince = f.Now
	}
	s.Health = next
	if next.Healthy() {
		s.Unproven, s.Memory.AcceptedBy = 0, s.Credential.Kubeconfig.Server
	}
}

// noteDetach begins a detach at a deletion that was seen, and ends it at an edit of a bootstrap secret, or
// when the hub has accepted a new ManagedCluster of the same name.
func noteDetach(f *Facts, s *State, current *source.Snapshot) {
	m := &s.Memory
	if uid := f.Session.DeletedUID; uid != "" && uid != m.DeletedUID {
		m.DeletedUID = uid
		m.Detach = &agentstate.Detach{Server: s.Credential.Kubeconfig.Server, Digests: map[string]string{}}
		for _, b := range f.Sources {
			m.Detach.Digests[b.Name] = b.Digest
		}
		if current == nil {
			m.Detach.Leaving = f.Bootstrap.Source != ""
		} else {
			_, m.Detach.Leaving = m.Failed[current.Name]
		}
	}
	if m.Detach == nil {
		return
	}
	edited := f.find(func(b *source.Snapshot) bool { return b.Digest != m.Detach.Digests[b.Name] }) != nil
	moved := s.Credential != nil && s.Credential.Kubeconfig.Server != m.Detach.Server
	recreated := s.Health.Healthy() && f.Session.UID != "" && f.Session.UID != m.DeletedUID
	if edited || moved || recreated {
		m.Detach = nil
	}
}
