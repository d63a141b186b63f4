package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/hosted"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/status"
)

// managedRetry is how often a managed cluster that fails is tried, where no back-off does so.
const managedRetry = 30 * time.Second

// prepareHosted makes the agents' namespace, and connects with the kubeconfig that the user puts in it.
func (p *pass) prepareHosted(ctx context.Context) error {
	_, err := p.applyOne(ctx, p.local, render.AgentNamespace(p.config, p.options.SyncLabels), cluster.Options{})
	if errors.Is(err, cluster.ErrTerminating) {
		p.dueIn(lookAgain)
		return waiting(operatorv1.ReasonKlusterletApplyFailed, "%w", err)
	}
	if err != nil {
		return err
	}
	if err := p.connect(ctx); err != nil {
		p.set(status.New(operatorv1.ConditionReadyToApply, false, operatorv1.ReasonKlusterletPrepareFailed, err.Error()))
		return waiting(operatorv1.ReasonKlusterletApplyFailed, "%w", err)
	}
	p.set(status.New(operatorv1.ConditionReadyToApply, true, operatorv1.ReasonKlusterletPrepared,
		"The managed cluster is "+p.connection.Kubeconfig.Server))
	return p.addFinalizer(ctx, hostedFinalizer)
}

// connect sets p.connection and p.managed. It sends nothing, so its errors are the secret's.
func (p *pass) connect(ctx context.Context) error {
	ref := p.inAgentNamespace(kube.Secret, names.ExternalSecret)
	secret, err := p.local.Secret(ctx, ref.Namespace, ref.Name)
	if err != nil {
		return err
	}
	if secret == nil {
		p.state.disconnect()
		return fmt.Errorf("%s does not exist; fix: with a cluster-admin kubeconfig of the managed cluster, run: "+
			"kubectl -n %s create secret generic %s --from-file=kubeconfig=FILE", ref, ref.Namespace, ref.Name)
	}
	kubeconfig, err := remote.Load(secret.Data)
	if err != nil {
		p.state.disconnect()
		return fmt.Errorf("%s: %w", ref, err)
	}

	if err := p.state.connect(kubeconfig, p.config.Route()); err != nil {
		return fmt.Errorf("%s: %w", ref, err)
	}
	p.connection, p.managed = p.state.connection, p.state.connection.Cluster
	return nil
}

func (p *pass) checkManaged(ctx context.Context) error {
	if p.connection == nil {
		return nil
	}
	if p.managed.WatchFailed() != nil {
		// A watch that fails already will not tell when the cluster goes away.
		p.dueIn(managedRetry)
	}
	return p.connection.Check(ctx)
}

// renewCredentials keeps the secrets with which hosted agents reach the managed cluster.
func (p *pass) renewCredentials(ctx context.Context, uids map[kube.Ref]types.UID) error {
	if p.connection == nil {
		return nil
	}
	for _, agent := range p.layout.Agents() {
		account := hosted.Account{Namespace: p.layout.Namespace, Name: agent.Account}
		account.UID = uids[kube.Ref{Kind: kube.ServiceAccount, Namespace: account.Namespace, Name: account.Name}]
		if err := p.renewCredential(ctx, agent.ManagedSecret, account); err != nil {
			return err
		}
	}
	return nil
}

// keepCredentialsAlive renews the tokens that are due although the pass has failed. Some API servers
// give a token only hours, and a typo in the spec must not lock the running agents out.
func (p *pass) keepCredentialsAlive(ctx context.Context) {
	for _, agent := range p.layout.AllAgents() {
		seen, found := p.local.Cached(p.inAgentNamespace(kube.Secret, agent.ManagedSecret))
		if !found {
			continue
		}
		account := hosted.AccountOf(seen.Secret)
		if left := time.Until(hosted.Due(seen.Secret, account, time.Now())); left > 0 {
			p.dueIn(left)
			continue
		}
		err := p.connect(ctx)
		if err == nil {
			err = p.renewCredential(ctx, agent.ManagedSecret, account)
		}
		if err != nil {
			p.dueIn(managedRetry)
			p.state.repeats.Error(ctx, "token", err, "A token that is due was not renewed")
			return
		}
	}
}

func (p *pass) renewCredential(ctx context.Context, name string, account hosted.Account) error {
	now := time.Now()
	current, err := p.local.Secret(ctx, p.layout.AgentNamespace(), name)
	if err == nil && !now.Before(hosted.Due(current, account, now)) {
		// The watch may not have seen the token that the last pass stored.
		current, err = p.local.FreshSecret(ctx, p.layout.AgentNamespace(), name)
	}
	if err != nil {
		return err
	}
	secret, err := p.connection.Credential(ctx, current, account, now)
	if err != nil {
		return err
	}
	secret.Namespace, secret.Name, secret.Labels = p.layout.AgentNamespace(), name, p.config.Labels(p.options.SyncLabels)
	p.dueIn(hosted.Due(secret, account, now).Sub(now))
	_, err = p.applyOne(ctx, p.local, render.Convert(kube.Secret, secret), cluster.Options{})
	return err
}
