package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/remote"
)

// report tells the story of facts and their plan. Whatever has not changed since the last report
// keeps its time, so that a settled agent writes nothing.
func report(facts Facts, s *State, p *Plan) agentstate.Registration {
	f, last := &facts, s.Report
	// What was gathered for another plan is over.
	if p.Reason == "" || !f.Bootstrap.uses(p.Target) {
		f.Bootstrap = Bootstrap{}
	}
	if p.SettingsCheck == nil {
		f.SettingsFailure = nil
	}

	r := agentstate.Registration{ClusterName: f.Identity.Cluster, Memory: s.Memory, Since: last.Since}
	if request := cmp.Or(f.Bootstrap.Request, f.Session.Renewal); request != nil && !f.Bootstrap.Issued {
		r.PendingCSR = request.CSR
	}
	if p.Serve {
		r.Server = s.Credential.Kubeconfig.Server
		if expiry := s.Credential.Expiry; !expiry.IsZero() {
			r.CertificateExpiry = new(metav1.NewTime(expiry))
		}
	} else if p.Target != nil {
		r.Server = p.Target.Kubeconfig.Server
	}
	if f.Session.ClockOffset != 0 {
		r.ClockOffset = &metav1.Duration{Duration: f.Session.ClockOffset}
	}
	for i := range f.Sources {
		r.Hubs = append(r.Hubs, reportHub(f, s, p, &f.Sources[i]))
	}

	var headline string
	r.Phase, headline = phase(f, s, p)
	r.Contact = contact(f, s)
	if p.Overlap && f.Bootstrap.Request != nil && r.Phase != agentstate.PhaseJoined && r.Phase != agentstate.PhaseDenied {
		r.Server = p.Target.Kubeconfig.Server
	}
	r.Message, r.Problems = headline, notes(f, s, p, r.Phase)
	for _, note := range r.Problems {
		r.Message = strings.TrimPrefix(r.Message+". "+note.Message, ". ")
	}
	// In any other phase the watches on the hub fail for the reason that the phase gives.
	if r.Phase == agentstate.PhaseJoined && f.FailingWatches != "" {
		r.FailingWatches = f.FailingWatches
		r.Problems = append(r.Problems, agentstate.Problem{Reason: agentstate.WatchFailing, Message: f.FailingWatches})
	}
	if r.Phase != last.Phase {
		r.Since = metav1.NewTime(f.Now)
	}
	if failure := s.Health.Failure; failure != nil && r.Phase == agentstate.PhaseUnreachable {
		r.LastError = &agentstate.Failure{Step: string(failure.Step), Message: failure.Cause, Fix: failure.Fix, Since: r.Since}
	}
	return r
}

// contact goes only by what this process has heard.
func contact(f *Facts, s *State) agentstate.Contact {
	health := s.Health
	switch answers := health.forbidden() || health.Failure == nil && health.Acceptance != Unknown; {
	case health.Healthy():
		return agentstate.ContactReached
	case f.Bootstrap.refused():
	case answers, f.Bootstrap.waiting():
		return agentstate.ContactWaiting
	}
	return agentstate.ContactNone
}

func phase(f *Facts, s *State, p *Plan) (agentstate.Phase, string) {
	health, cluster := s.Health, f.Identity.Cluster
	accept := "fix: on the hub, " + remote.AcceptCommand(cluster)
	switch {
	case s.Memory.Detach != nil && s.Memory.PendingServer == "":
		return agentstate.PhaseDetached, fmt.Sprintf("ManagedCluster %s was deleted on %s; fix: to join again, create and accept it there, or change the bootstrap secret", cluster, s.Memory.Detach.Server)
	case health.Healthy():
		return agentstate.PhaseJoined, ""
	case health.Acceptance == Denied && health.Failure == nil:
		return agentstate.PhaseDenied, fmt.Sprintf("The hub no longer accepts cluster %s; %s", cluster, accept)
	case f.Bootstrap.Issued, f.Bootstrap.Request != nil && !f.Login.IsZero():
		return agentstate.PhaseAwaitingAcceptance, ""
	case f.Bootstrap.Request != nil:
		return agentstate.PhaseAwaitingApproval, ""
	case !p.Serve:
		return agentstate.PhaseBootstrapping, ""
	case p.Reason == Expired || p.Reason == Rejected:
		return agentstate.PhaseBootstrapping, ""
	case health.Acceptance == Pending && health.Failure == nil && f.Session.AcceptanceError != "":
		return agentstate.PhaseAwaitingAcceptance, fmt.Sprintf("The hub failed to accept cluster %s: %s", cluster, f.Session.AcceptanceError)
	case health.forbidden() && s.accepted() && !f.Bootstrap.waiting():
		return agentstate.PhaseUnreachable, fmt.Sprintf("The hub accepted cluster %s before, and now has no ManagedCluster or no permissions for it", cluster)
	case health.forbidden(), health.Acceptance == Pending && health.Failure == nil:
		return agentstate.PhaseAwaitingAcceptance, fmt.Sprintf("The hub has not accepted cluster %s yet; %s", cluster, accept)
	case health.Failure != nil:
		return agentstate.PhaseUnreachable, health.Failure.Error()
	case health.Acceptance == Deleting:
		return agentstate.PhaseBootstrapping, fmt.Sprintf("ManagedCluster %s is still being deleted on the hub", cluster)
	// The hub has yet to answer. Until then the last word stands.
	case s.Report.Server == s.Credential.Kubeconfig.Server:
		return s.Report.Phase, ""
	}
	return agentstate.PhaseBootstrapping, ""
}

// notes lists what is going on, or going wrong, beside the phase.
func notes(f *Facts, s *State, p *Plan, phase agentstate.Phase) (notes []agentstate.Problem) {
	note := func(reason, format string, args ...any) {
		if text := fmt.Sprintf(format, args...); text != "" {
			notes = append(notes, agentstate.Problem{Reason: reason, Message: text})
		}
	}
	if p.Reason != ClusterMissing || phase != agentstate.PhaseAwaitingAcceptance {
		note(agentstate.Rebootstrapping, "%s", explain(p.Reason, p.Target))
	}
	if f.Bootstrap.Failure != nil {
		note(agentstate.Rebootstrapping, "Cannot bootstrap with secret %s: %v", p.Target.Name, f.Bootstrap.Failure)
	}
	switch {
	case f.Bootstrap.Issued:
		note(agentstate.Rebootstrapping, "That hub has not accepted cluster %s yet; fix: there, %s", f.Identity.Cluster, remote.AcceptCommand(f.Identity.Cluster))
	case f.Bootstrap.Request != nil:
		note(agentstate.Rebootstrapping, "%s", f.Bootstrap.Request.Message)
	case f.Session.Renewal != nil:
		note(agentstate.CertificateNotRenewed, "%s", f.Session.Renewal.Message)
	}
	switch {
	case f.SettingsFailure == nil || p.Reason == Rejected:
	case p.newRole(f):
		note(agentstate.SettingsRefused, "Role %s does not work, so the previous credential is kept: %v", f.Login.Role, f.SettingsFailure)
	default:
		note(agentstate.SettingsRefused, "The connection settings in secret %s do not work, so the previous ones are kept: %v", p.Current.Name, f.SettingsFailure)
	}
	for _, b := range f.Sources {
		// A bootstrap secret is often deleted on purpose once the cluster has joined.
		if b.Failure != nil && (b.Digest != "" || phase != agentstate.PhaseJoined) {
			note(agentstate.BootstrapCredentialDead, "Cannot use secret %s: %v", b.Name, b.Failure)
		}
	}
	if f.several() && f.find(func(b *source.Snapshot) bool { return !cooling(f, s, b) }) == nil && phase != agentstate.PhaseJoined {
		note(agentstate.StandbyHubDown, "No hub is usable; all are being tried in turn")
	}
	if offset := f.Session.ClockOffset; offset != 0 {
		direction := "ahead of"
		if offset < 0 {
			direction = "behind"
		}
		note(agentstate.ClockOffset, "This cluster's clock is %s %s the hub's; fix: synchronize both with NTP", offset.Abs(), direction)
	}
	return notes
}

func explain(reason Reason, target *source.Snapshot) string {
	if reason == ServerChanged || reason == Failover {
		return "Moving to " + target.Kubeconfig.Server
	}
	const needed = "A new credential is needed, because "
	return map[Reason]string{
		SecretLost:     needed + "the hub secret was deleted or damaged",
		EntryRenamed:   needed + "the bootstrap kubeconfig's cluster entry was renamed",
		AgentRenamed:   needed + "the agent's name has changed",
		Expired:        needed + "the old one has expired",
		Rejected:       needed + "the hub rejects the old one (401)",
		ClusterMissing: "Registering the cluster again",
	}[reason]
}

func reportHub(f *Facts, s *State, p *Plan, b *source.Snapshot) agentstate.Hub {
	last := s.Report.Hubs
	entry := agentstate.Hub{Secret: b.Name}
	if b.Kubeconfig != nil {
		entry.Server = b.Kubeconfig.Server
	}
	var before *agentstate.Failure
	if i := slices.IndexFunc(last, func(h agentstate.Hub) bool { return h.Secret == b.Name }); i >= 0 {
		before = last[i].LastError
	}
	failed := s.Memory.Failed[b.Name]
	if cooling(f, s, b) {
		entry.SkipUntil = new(metav1.NewTime(failed.At.Add(coolDown)))
	}

	failure, isCurrent := b.Failure, p.Current != nil && p.Current.Name == b.Name
	switch {
	case failure != nil:
	case f.Bootstrap.uses(b) && f.Bootstrap.Failure != nil:
		failure = f.Bootstrap.Failure
	case isCurrent && s.Health.Failure != nil && !s.Health.forbidden():
		failure = s.Health.Failure
	case isCurrent && f.SettingsFailure != nil:
		failure = f.SettingsFailure
	case failed.Reason == string(HubDenied):
		failure = &remote.Failure{Step: agentstate.StepAcceptance, Cause: "the hub has denied the cluster or its CSR", Fix: "on the hub, " + remote.AcceptCommand(f.Identity.Cluster)}
	case entry.SkipUntil != nil:
		// Nothing is trying this hub now, so its last error stands.
		entry.LastError = before
	}
	if failure != nil {
		entry.LastError = &agentstate.Failure{Step: string(failure.Step), Message: failure.Cause, Fix: failure.Fix, Since: metav1.NewTime(f.Now)}
		if before != nil && before.Step == entry.LastError.Step {
			entry.LastError.Since = before.Since
		}
	}
	return entry
}
