package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

// insideFailure is how the connection fails according to the cluster, and whether the cluster knows.
func (e *examiner) insideFailure() (failure *remote.Failure, known bool) {
	if e.Registration != nil {
		return e.agentFailure()
	}
	if e.heartbeatSeen() {
		return nil, true
	}
	return e.operatorFailure()
}

func (e *examiner) agentFailure() (*remote.Failure, bool) {
	r := e.Registration
	// In these phases the hub has answered, and a last error is about something else.
	if r.Phase == agentstate.PhaseJoined || r.Phase == agentstate.PhaseDenied || r.Phase == agentstate.PhaseDetached {
		return nil, true
	}
	failure := r.LastError
	for _, h := range r.Hubs {
		if h.LastError != nil && h.LastError.Step != agentstate.StepAcceptance && h.Server == e.HubServer() {
			failure = cmp.Or(failure, h.LastError)
		}
	}
	if failure != nil {
		return &remote.Failure{Step: remote.Step(failure.Step), Cause: failure.Message, Fix: failure.Fix}, true
	}
	// The first release does not always name the step at which a hub is unreachable.
	return nil, r.Phase != agentstate.PhaseBootstrapping && r.Phase != agentstate.PhaseUnreachable
}

// operatorFailure goes by the operator's check, which is all that tells of the reference implementation's agent.
func (e *examiner) operatorFailure() (*remote.Failure, bool) {
	c := e.condition(operatorv1.ConditionHubConnectionDegraded)
	bootstrapReason, hubReason, _ := strings.Cut(c.Reason, ",")
	_, reference := e.Operator.Holder()
	failure := func(secret *facts.Credential, detailType string, unauthorized bool) *remote.Failure {
		if reference {
			return referenceFailure(c.Message, secret.Name)
		}
		if detail := e.condition(detailType); explains(detail, c, unauthorized) && !disputed(detail, secret.Failure) {
			return &remote.Failure{Step: remote.Step(detail.Reason), Cause: detail.Message}
		}
		if unauthorized {
			return &remote.Failure{Step: remote.StepPermission, Cause: c.Message}
		}
		return nil
	}
	switch {
	case c.Status == metav1.ConditionFalse:
		return nil, true
	case c.Status == metav1.ConditionUnknown, reference && len(e.Dial.Aliases) > 0: // That operator ignores the alias.
		return nil, false
	case !e.Certified() && bootstrapReason == names.ReasonBootstrapFunctional:
		return nil, true
	case !e.Certified():
		// A secret that is missing or cannot be loaded has its own check, so this is out of date.
		f := failure(e.Bootstrap, names.ConditionBootstrapSecretDegraded, bootstrapReason == names.ReasonBootstrapUnauthorized)
		return f, f != nil && bootstrapReason != names.ReasonBootstrapMissing && f.Step != remote.StepKubeconfig
	case hubReason != operatorv1.ReasonHubKubeConfigUnauthorized && hubReason != operatorv1.ReasonHubKubeConfigError:
		return nil, false
	}
	f := failure(e.HubSecret, names.ConditionHubSecretDegraded, hubReason == operatorv1.ReasonHubKubeConfigUnauthorized)
	return f, f != nil
}

// explains reports whether a detail can be from the check that HubConnectionDegraded shows. The first
// release writes no detail, and after a rollback leaves one standing that is out of date.
func explains(detail, degraded metav1.Condition, unauthorized bool) bool {
	return detail.Status == metav1.ConditionTrue &&
		detail.ObservedGeneration == degraded.ObservedGeneration &&
		!detail.LastTransitionTime.Before(&degraded.LastTransitionTime) &&
		(remote.Step(detail.Reason) == remote.StepPermission) == unauthorized
}

// disputed reports whether the hub has just refused a credential whose detail names another step. A detail
// that is out of date can pass for a current one, whereas a refused credential is refused everywhere.
func disputed(detail metav1.Condition, probed *remote.Failure) bool {
	return probed != nil && probed.Step == remote.StepAuthentication && remote.Step(detail.Reason) != probed.Step
}

// reviewDump is the Go value that the reference implementation prints before the error.
var reviewDump = regexp.MustCompile(`&SelfSubjectAccessReview\{.*\} with `)

// referenceFailure reads the reference operator's message, which has a line for each secret with a
// raw error of client-go. That operator says in no other way what failed.
func referenceFailure(message, secret string) *remote.Failure {
	lines := strings.Split(message, "\n")
	message = lines[len(lines)-1]
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, secret) }); i >= 0 {
		message = lines[i]
	}
	f := &remote.Failure{Step: remote.StepServer, Cause: reviewDump.ReplaceAllString(message, "an access review with ")}
	for _, sign := range []struct {
		words string
		step  remote.Step
	}{
		{"proxyconnect", remote.StepProxy}, {"Proxy Authentication", remote.StepProxy}, {"lookup ", remote.StepDNS}, {"dial tcp", remote.StepTCP},
		{"x509:", remote.StepTLS}, {"tls:", remote.StepTLS}, {"TLS handshake", remote.StepTLS},
		{"Unauthorized", remote.StepAuthentication}, {"provide credentials", remote.StepAuthentication},
		{"is not allowed", remote.StepPermission}, {"forbidden", remote.StepPermission},
	} {
		if strings.Contains(message, sign.words) {
			f.Step = sign.step
			break
		}
	}
	return f
}
