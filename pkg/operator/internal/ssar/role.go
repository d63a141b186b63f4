package ssar

import (
	"context"

	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

// Only the agents' pods can assume the role of an awsirsa cluster.

func hasRole(k *remote.Kubeconfig) bool { return !k.EKS.IsZero() }

// judgeRole goes by the agent's word.
func (t Target) judgeRole(k *remote.Kubeconfig, say func(reason, text string) finding) finding {
	switch agent := t.Agent; {
	case agent == nil:
		return say(names.ReasonHubNotChecked, notCheckedForAWS)
	case agent.Phase == agentstate.PhaseJoined:
		return say(operatorv1.ReasonHubConnectionFunctional, " works with "+k.Server+", the agent reports")
	case agent.LastError != nil:
		return say(operatorv1.ReasonHubKubeConfigError, ": ").because(&remote.Failure{
			Step: remote.Step(agent.LastError.Step), Server: k.Server, Cause: agent.LastError.Message, Fix: agent.LastError.Fix,
		})
	}
	return say(operatorv1.ReasonHubKubeConfigUnauthorized, " does not work with "+k.Server+", the agent reports")
}

// reaches returns nil if the hub answers, whatever it allows. For a role it asks without a credential.
func (t Target) reaches(ctx context.Context, k *remote.Kubeconfig) *remote.Failure {
	anonymous := *k
	anonymous.EKS = eks.Login{}
	failure := remote.Check(ctx, &anonymous, t.Route.DialOptions(), remote.BootstrapAccess()[:1])
	if failure == nil || failure.Step == remote.StepPermission || failure.Step == remote.StepAuthentication && hasRole(k) {
		return nil
	}
	return failure
}
