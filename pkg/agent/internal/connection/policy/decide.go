package policy

import (
	"cmp"
	"maps"
	"reflect"
	"time"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

// Decide returns the Plan for the facts. It changes neither argument.
func Decide(last State, facts Facts) Plan {
	p := Plan{State: last}
	f, s := &facts, &p.State
	s.Memory.Failed = maps.Clone(last.Memory.Failed)

	moved := noteSecret(f, s)
	recovered := noteRecovery(f, s)
	p.NewBootstrap = recovered != ""
	// The session with a hub that has recovered is backing off, and still counts the outage.
	p.NewSession = moved || p.NewBootstrap && recovered == s.Memory.Secret
	if p.NewSession {
		f.Session, s.Health = Session{}, Health{}
	}
	noteHealth(f, s)
	p.Current = currentSource(f, s)
	if p.Current != nil {
		s.Memory.Secret = p.Current.Name
	}
	noteDetach(f, s, p.Current)

	p.Target = chooseTarget(f, s, p.Current)
	s.Memory.PendingServer = pendingServer(f, s, p.Target)
	planSession(f, s, &p)
	if p.Target != nil {
		p.Reason = bootstrapReason(f, s, p.Target)
	}
	if p.Reason == Failover || p.Reason == NoCredential {
		p.PreferredHubs = preferredHubs(f, s, p.Current, p.Target)
	}

	s.Report = report(facts, s, &p)
	// A change of the state is news for the next decision.
	p.Deadline = f.Now
	if reflect.DeepEqual(last, p.State) {
		p.Deadline = nextDeadline(f, s)
	}
	return p
}

// currentSource prefers the kubeconfig that the credential came from, if several name its server.
func currentSource(f *Facts, s *State) *source.Snapshot {
	return cmp.Or(f.find(func(b *source.Snapshot) bool {
		return s.serves(b) && b.Kubeconfig.ClusterName == s.Credential.Kubeconfig.ClusterName
	}), f.find(s.serves))
}

func chooseTarget(f *Facts, s *State, current *source.Snapshot) (target *source.Snapshot) {
	detach := s.Memory.Detach
	switch {
	case detach != nil && !detach.Leaving:
	case f.several():
		target = chooseHub(f, s, current)
	case f.Sources[0].Kubeconfig != nil:
		target = &f.Sources[0]
	}
	if detach != nil && target != nil && target.Kubeconfig.Server == detach.Server {
		return nil
	}
	return target
}

// pendingServer returns the target's server once that has taken the bootstrap credential. A hub that
// has failed is served until then, and no longer.
func pendingServer(f *Facts, s *State, target *source.Snapshot) string {
	if target == nil || s.serves(target) {
		return ""
	}
	taken := f.Bootstrap.uses(target) && f.Bootstrap.Request != nil && !f.Bootstrap.refused()
	if taken || s.Memory.PendingServer == target.Kubeconfig.Server {
		return target.Kubeconfig.Server
	}
	return ""
}

func planSession(f *Facts, s *State, p *Plan) {
	// An edit that leads away from a hub may have come from that hub, and must be possible to undo there.
	p.Overlap = s.Credential != nil && p.Target != nil && p.Current == nil && s.accepted() && s.Memory.Detach == nil
	p.Serve = s.Credential != nil && (s.Memory.PendingServer == "" || p.Overlap)
	if !p.Serve {
		f.Session, s.Health = Session{}, Health{}
		return
	}
	acceptance := s.Health.Acceptance
	p.Release = s.Memory.Detach != nil
	p.Register = acceptance == Accepted && !p.Release
	// A hub that has denied or deleted the cluster still waits for the works' finalizers.
	p.Work = acceptance == Accepted || acceptance == Denied || acceptance == Deleting || s.accepted()
	newSettings := p.Current != nil && !auth.SameSettings(p.Current.Kubeconfig, s.Credential.Kubeconfig)
	if s.Loss.Lost || !newSettings && !p.newRole(f) {
		return
	}
	p.SettingsCheck = &SettingsCheck{Credential: s.Credential, Login: f.Login, Backoff: task.Backoff{First: time.Second, Max: 5 * time.Minute}}
	if p.Current != nil {
		p.SettingsCheck.Digest = p.Current.Digest
	}
	// Where the old settings do no better, there is haste, and a hub that knows the credential is proof enough.
	if !s.Health.Healthy() {
		p.SettingsCheck.Backoff.Max, p.SettingsCheck.AllowForbidden = 20*time.Second, true
	}
}

// Staying reports whether no bootstrap secret leads away from the stored credential's hub.
func (p Plan) Staying() bool { return p.Current != nil || p.Target == nil }

// newRole reports whether the stored credential is to become another role at its hub.
func (p Plan) newRole(f *Facts) bool {
	return p.Staying() && f.Login != p.State.Credential.Kubeconfig.EKS
}

// bootstrapReason returns the first reason to bootstrap with target, or "".
func bootstrapReason(f *Facts, s *State, target *source.Snapshot) Reason {
	health := s.Health
	lasting := f.lasted(health.Since, bootstrapWait(f, s.Unproven-1))
	switch {
	case s.Credential == nil:
		return NoCredential
	case !s.serves(target) && f.several() && target.Name != s.Memory.Secret:
		return Failover
	case !s.serves(target):
		return ServerChanged
	case s.Loss.Lost && (s.Loss.Count < 2 || f.lasted(s.Loss.Since, bootstrapWait(f, s.Loss.Count-2))):
		return SecretLost
	case target.Kubeconfig.ClusterName != s.Credential.Kubeconfig.ClusterName:
		return EntryRenamed
	// A role is the same for any agent's name.
	case s.Credential.Identity != f.Identity && s.Credential.Kubeconfig.EKS.IsZero():
		return AgentRenamed
	// While the hub takes the credential, it is the clock that is wrong.
	case health.Failure != nil && task.Due(localExpiry(f, s), f.Now):
		return Expired
	case lasting && step(health.Failure) == remote.StepAuthentication:
		return Rejected
	// A hub that was rebuilt under its old URL is reachable only with the new settings.
	case health.Failure != nil && step(f.SettingsFailure) == remote.StepAuthentication:
		return Rejected
	case lasting && health.forbidden():
		return ClusterMissing
	}
	return ""
}
