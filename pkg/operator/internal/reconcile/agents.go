package reconcile

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/ssar"
	"example.com/klusterlet/pkg/operator/internal/status"
)

const (
	// grantPatience is how often a secret that the operator may not read, and so cannot watch, is tried.
	grantPatience = time.Minute
	grantSecret   = "allow the operator's ServiceAccount to get, list and watch secrets of that name"
)

// reportAgents sets the conditions about the hub, from the agents' state and the operator's own check.
func (p *pass) reportAgents(ctx context.Context) {
	registration := reportState(p, p.layout.Registration(), names.RegistrationState, names.ConditionHubRegistered, status.Registration)
	reportState(p, p.layout.Work(), names.WorkState, names.ConditionWorkEvictionPending, status.Eviction)
	work := reportState(p, p.layout.Work(), names.WorkState, names.ConditionRunningFromCopies, status.Copies)
	if watches := status.Watches(p.watches.failing.Load(), registration, work); status.Good(watches) {
		meta.RemoveStatusCondition(&p.status.Conditions, watches.Type)
	} else {
		p.set(watches)
	}

	target := p.checkTarget(ctx, p.config, p.layout)
	target.Route, target.Agent, target.Reserve = p.config.Route(), registration, &p.state.reserve
	var watches []cluster.Selection
	for _, secret := range target.Bootstrap {
		if secret.Name != names.BootstrapHubSecret && secret.Unreadable == "" {
			watches = append(watches, cluster.Selection{Kind: kube.Secret, Namespace: target.Namespace, Name: secret.Name})
		}
	}
	p.state.watchBootstrapSecrets(watches)
	conditions := p.state.checkHub(target)
	for _, detail := range []string{names.ConditionHubSecretDegraded, names.ConditionBootstrapSecretDegraded, names.ConditionBootstrapDegraded} {
		if conditions != nil && meta.FindStatusCondition(conditions, detail) == nil {
			meta.RemoveStatusCondition(&p.status.Conditions, detail)
		}
	}
	for _, condition := range conditions {
		p.set(condition)
	}
}

// checkTarget reads the secrets that the agents of a layout reach the hub with.
func (p *pass) checkTarget(ctx context.Context, config *render.Config, layout names.Layout) ssar.Target {
	namespace := layout.AgentNamespace()
	target := ssar.Target{
		Namespace: namespace, ClusterName: config.ClusterName(), Driver: config.Driver,
		Hub: p.readForCheck(ctx, namespace, names.HubSecret),
	}
	for _, name := range config.BootstrapSecrets {
		target.Bootstrap = append(target.Bootstrap, p.readForCheck(ctx, namespace, name))
	}
	return target
}

func (p *pass) readForCheck(ctx context.Context, namespace, name string) ssar.Secret {
	secret, err := p.local.Secret(ctx, namespace, name)
	switch {
	case apierrors.IsForbidden(err):
		p.dueIn(grantPatience)
		return ssar.Secret{Name: name, Unreadable: "the operator may not read it, which does not hinder the agents; fix: " + grantSecret}
	case err != nil:
		p.dueIn(lookAgain)
		return ssar.Secret{Name: name, Unreadable: "this cluster's API server failed to return it"}
	case secret == nil:
		return ssar.Secret{Name: name}
	}
	return ssar.Secret{Name: name, Exists: true, Data: secret.Data}
}

// reportState sets the condition that shows an agent's state, and returns that state if it counts.
func reportState[S agentstate.State[S]](p *pass, agent names.Agent, configMap, conditionType string, show func(*S) metav1.Condition) *S {
	state, holder := storedState[S](p, p.layout.AgentNamespace(), configMap), p.watches.leases[agent.Lease].In(p.layout.AgentNamespace())
	switch {
	case state == nil, agentstate.IsReference(holder):
		meta.RemoveStatusCondition(&p.status.Conditions, conditionType)
	case agentstate.Counts((*state).WrittenBy(), holder):
		p.set(show(state))
		return state
	case meta.FindStatusCondition(p.status.Conditions, conditionType) != nil:
		// One that was removed does not come back between two of the reference implementation's leaders.
		p.set(status.NoLeader(conditionType, p.inAgentNamespace(kube.Deployment, agent.Deployment)))
	}
	return nil
}

// storedState returns nil where the agents keep no state, or none that this version can read.
func storedState[S agentstate.State[S]](p *pass, namespace, configMap string) *S {
	seen, found := p.local.Cached(kube.Ref{Kind: kube.ConfigMap, Namespace: namespace, Name: configMap})
	if !found {
		return nil
	}
	state, err := agentstate.Decode[S](seen.ConfigMap)
	if err != nil {
		return nil
	}
	return state
}
