package policy

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/agentstate"
)

// chooseHub returns the one of several bootstrap kubeconfigs to use, or nil.
func chooseHub(f *Facts, s *State, current *source.Snapshot) *source.Snapshot {
	maps.DeleteFunc(s.Memory.Failed, func(name string, failed agentstate.CoolDown) bool {
		return !slices.ContainsFunc(f.Sources, func(b source.Snapshot) bool { return b.Name == name && b.Digest == failed.Digest })
	})
	counted := s.Counted
	s.Counted = ""
	if own, ok := stay(f, s, current); ok {
		return own
	}

	other := func(b *source.Snapshot) bool { return !s.serves(b) }
	if trying := f.find(f.Bootstrap.uses); trying != nil && other(trying) {
		reason := bootstrapFailure(f, s.Memory.PendingServer == trying.Kubeconfig.Server)
		if reason == "" {
			if f.Bootstrap.waiting() {
				delete(s.Memory.Failed, trying.Name)
			}
			return trying
		}
		// A bootstrap that goes on, for lack of a better one, would otherwise fail anew at each decision.
		if counted != trying.Name || !cooling(f, s, trying) {
			fail(f, s, trying, reason)
		}
		s.Counted = trying.Name
		s.Memory.PendingServer = ""
		if own, ok := stay(f, s, current); ok {
			return own
		}
	}
	if pending := f.find(func(b *source.Snapshot) bool { return b.Kubeconfig.Server == s.Memory.PendingServer }); pending != nil {
		return pending
	}
	if next := f.find(func(b *source.Snapshot) bool { return other(b) && !cooling(f, s, b) }); next != nil {
		return next
	}

	// All have failed. They take turns, and the current hub has the pauses.
	var oldest *source.Snapshot
	var latest agentstate.CoolDown
	for i := range f.Sources {
		b := &f.Sources[i]
		if b.Kubeconfig == nil || !other(b) {
			continue
		}
		failed := s.Memory.Failed[b.Name]
		if oldest == nil || failed.At.Time.Before(s.Memory.Failed[oldest.Name].At.Time) {
			oldest = b
		}
		if failed.At.After(latest.At.Time) {
			latest = failed
		}
	}
	if oldest != nil && !f.within(latest.At.Time, pause(f, latest)) {
		return oldest
	}
	return current
}

// stay reports whether to keep to the secret that led to the stored credential, and returns it if it is usable.
func stay(f *Facts, s *State, current *source.Snapshot) (*source.Snapshot, bool) {
	if s.Credential == nil || s.Memory.PendingServer != "" {
		return nil, false
	}
	reason := sessionFailure(f, s, current)
	if current == nil {
		// A secret that was mistyped or deleted is no reason to leave a hub that works. One that was
		// taken off the list is. If its name is not stored, any unusable secret may be the one.
		own := func(b *source.Snapshot) bool {
			return b.Name == s.Memory.Secret || s.Memory.Secret == "" && b.Kubeconfig == nil
		}
		return f.find(own), reason == "" && slices.ContainsFunc(f.Sources, func(b source.Snapshot) bool { return own(&b) })
	}
	switch {
	case reason != "":
		if !cooling(f, s, current) {
			fail(f, s, current, reason)
		}
		return nil, false
	case s.Health.Healthy() || f.Bootstrap.uses(current) && f.Bootstrap.waiting():
		delete(s.Memory.Failed, current.Name)
	}
	return current, !cooling(f, s, current)
}

// preferredHubs returns the hub of the stored credential, then the unreachable ones that are listed before the target.
func preferredHubs(f *Facts, s *State, current, target *source.Snapshot) []Probe {
	var probes []Probe
	retried := func(b *source.Snapshot) bool { return slices.Contains(s.Retried, b.Digest) }
	if current != nil && s.Memory.Detach == nil {
		// The way back is as before, by the connection settings that its secret has now, or by a bootstrap.
		credentials := []*auth.Credential{s.Credential}
		if !auth.SameSettings(current.Kubeconfig, s.Credential.Kubeconfig) {
			credentials = append(credentials, s.Credential.Via(current.Kubeconfig))
		}
		// A denial is the hub's own word, and not a fault of the way there.
		denied := s.Memory.Failed[current.Name].Reason == string(HubDenied)
		probes = append(probes, Probe{Source: *current, Credentials: credentials, Bootstrap: !denied && !retried(current), First: !denied, Repeat: true})
	}
	for _, b := range f.Sources {
		if b.Name == target.Name || s.Memory.PendingServer != "" {
			break
		}
		if b.Kubeconfig != nil && !s.serves(&b) && s.Memory.Failed[b.Name].Reason == string(HubUnreachable) && !retried(&b) {
			probes = append(probes, Probe{Source: b, Bootstrap: true, First: true})
		}
	}
	return probes
}

// sessionFailure returns why the hub of the stored credential has failed, or "".
func sessionFailure(f *Facts, s *State, current *source.Snapshot) Reason {
	health, joining := s.Health, f.Bootstrap.uses(current)
	awaitsFirstAcceptance := health.forbidden() && !s.accepted()
	switch {
	case health.Acceptance == Denied, joining && health.down() && (f.Bootstrap.Acceptance == Denied || f.Bootstrap.refused()):
		return HubDenied
	case !health.down() || awaitsFirstAcceptance || joining && f.Bootstrap.waiting():
		return ""
	// The wait for an approval is no part of an outage that follows it.
	case joining && f.Bootstrap.Request != nil && !f.lasted(f.Bootstrap.FailingSince, f.Timeout):
		return ""
	case f.lasted(health.DownSince, f.Timeout):
		return HubUnreachable
	}
	return ""
}

// bootstrapFailure returns why the hub that is being joined has failed, or "".
func bootstrapFailure(f *Facts, pending bool) Reason {
	limit := min(probation, f.Timeout)
	if pending {
		limit = f.Timeout
	}
	switch {
	case f.Bootstrap.Acceptance == Denied || f.Bootstrap.refused():
		return HubDenied
	case f.Bootstrap.Failure != nil && f.lasted(f.Bootstrap.FailingSince, limit):
		return HubUnreachable
	}
	return ""
}

func cooling(f *Facts, s *State, b *source.Snapshot) bool {
	failed, ok := s.Memory.Failed[b.Name]
	return ok && f.within(failed.At.Time, coolDown)
}

func fail(f *Facts, s *State, b *source.Snapshot, reason Reason) {
	if s.Memory.Failed == nil {
		s.Memory.Failed = map[string]agentstate.CoolDown{}
	}
	s.Memory.Failed[b.Name] = agentstate.CoolDown{Digest: b.Digest, At: metav1.NewTime(f.Now), Count: s.Memory.Failed[b.Name].Count + 1, Reason: string(reason)}
}
