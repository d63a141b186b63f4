package reconcile

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
)

// lookAgain backs up a watch while waiting for an object to go.
const lookAgain = 5 * time.Second

// handOver stops the agents of another namespace or mode, and migrates their secrets. Those hold
// another lease than the new agents will, so nothing but this keeps the two from running at once.
func (p *pass) handOver(ctx context.Context, plan *render.Plan) error {
	unwanted := func(ref kube.Ref) bool { return !holds(plan.Deployments, ref) }
	watched := sorted(p.owned(p.local, kube.Deployment))
	watched = slices.DeleteFunc(watched, func(ref kube.Ref) bool { return !p.isAgent(ref) })
	if len(watched) == len(plan.Deployments) && !slices.ContainsFunc(watched, unwanted) {
		return nil
	}

	all, err := p.agentDeployments(ctx)
	if err != nil {
		return err
	}
	old := slices.DeleteFunc(slices.Clone(all), func(ref kube.Ref) bool { return !unwanted(ref) })
	started := len(old) < len(all)
	if len(old) > 0 {
		// Whatever can refuse the move must do so while the old agents still run.
		for _, deployment := range plan.Deployments {
			if err := p.local.TryCreate(ctx, deployment); err != nil {
				return fmt.Errorf("%s would be refused, so the old agents were left running: %w", kube.RefOf(deployment), err)
			}
		}
	}
	// This runs again once the old agents are gone, and so takes their last word.
	migrated := false
	if from := p.previousNamespace(old); from != "" && !started {
		if migrated, err = p.migrateSecrets(ctx, from); err != nil {
			return err
		}
	}

	left, err := p.stop(ctx, old)
	switch {
	case err != nil:
		return err
	case len(left) > 0:
		p.dueIn(lookAgain)
		return waiting(names.ReasonAgentsMoving, "The new agents start once the pods of %s are gone; a pod on a node that is down goes with its Node", join(left))
	case migrated || len(old) > 0:
		// The plan was rendered before the secrets were in place.
		p.state.enqueue()
		return waiting(names.ReasonAgentsMoving, "The old agents have stopped, and the new ones are about to start")
	}
	return nil
}

func (p *pass) isAgent(ref kube.Ref) bool {
	return slices.ContainsFunc(p.layout.AllAgents(), func(agent names.Agent) bool { return agent.Deployment == ref.Name })
}

// agentDeployments asks the server for the Klusterlet's Deployments, in any namespace and mode.
func (p *pass) agentDeployments(ctx context.Context) ([]kube.Ref, error) {
	found := map[kube.Ref]cluster.Seen{}
	for _, label := range []string{names.OwnerLabel, names.LegacyOwnerLabel} {
		labelled, err := p.local.List(ctx, kube.Deployment, "", label+"="+p.k.Name)
		if err != nil {
			return nil, err
		}
		maps.Copy(found, labelled)
	}
	// One that has lost its label is still in the status.
	for _, last := range p.k.Status.Generations {
		ref := kube.Ref{Kind: kube.Deployment, Namespace: last.Namespace, Name: last.Name}
		if _, known := found[ref]; known {
			continue
		}
		live, err := p.local.Get(ctx, ref)
		if err != nil {
			return nil, err
		}
		if live != nil && p.ours(live) {
			found[ref] = cluster.Seen{}
		}
	}
	return slices.DeleteFunc(sorted(found), func(ref kube.Ref) bool { return !p.isAgent(ref) }), nil
}

// stop deletes Deployments, and returns those that still have pods.
func (p *pass) stop(ctx context.Context, deployments []kube.Ref) ([]kube.Ref, error) {
	var left []kube.Ref
	for _, ref := range deployments {
		if err := p.remove(ctx, p.local, ref); err != nil {
			return nil, err
		}
		live, err := p.local.Get(ctx, ref)
		if err != nil {
			return nil, err
		}
		if live != nil {
			left = append(left, ref)
		}
	}
	return left, nil
}

// previousNamespace returns where the agents last ran, if that is not where they are to run.
func (p *pass) previousNamespace(old []kube.Ref) string {
	if p.layout.Hosted {
		return ""
	}
	var candidates []string
	for _, ref := range old {
		candidates = append(candidates, ref.Namespace)
	}
	for _, last := range p.k.Status.Generations {
		candidates = append(candidates, last.Namespace)
	}
	if len(candidates) == 0 || candidates[0] == p.layout.Namespace {
		return ""
	}
	return candidates[0]
}

// migrateSecrets copies what the agents need to the new namespace, and reports whether it wrote anything.
// What the agents write is replaced there. What users write is not: they may have put a newer one.
func (p *pass) migrateSecrets(ctx context.Context, from string) (bool, error) {
	type item struct {
		kind    kube.Kind
		name    string
		replace bool
	}
	items := []item{
		{kube.Secret, names.HubSecret, true},
		{kube.ConfigMap, names.RegistrationState, true},
		{kube.ConfigMap, names.WorkState, true},
		{kube.Secret, names.PendingKeysSecret, true},
		{kube.Secret, names.PullSecret, false},
	}
	for _, name := range p.config.BootstrapSecrets {
		items = append(items, item{kube.Secret, name, false})
	}

	wrote := false
	for _, item := range items {
		ref := kube.Ref{Kind: item.kind, Namespace: from, Name: item.name}
		source, err := p.local.Get(ctx, ref)
		if apierrors.IsForbidden(err) {
			if item.name == names.PendingKeysSecret {
				continue // the agent makes a new CSR
			}
			return false, fmt.Errorf("the agents cannot move until the operator may copy %s; fix: %s", ref, grantSecret)
		}
		if err != nil {
			return false, err
		}
		// A copy of the pull secret is made afresh from its source.
		if source == nil || item.name == names.PullSecret && p.watches.localCopier().Made(source) {
			continue
		}
		result, err := p.local.Apply(ctx, moved(source, p.layout.Namespace), cluster.Options{
			Shared: true, Leave: func(live *unstructured.Unstructured) bool {
				return !item.replace || reflect.DeepEqual(live.Object["data"], source.Object["data"])
			},
		})
		if err != nil {
			return false, err
		}
		if result.Change != cluster.Unchanged {
			wrote = true
			p.event(corev1.EventTypeNormal, string(item.kind)+"Copied", "Copied %s to namespace %s", ref, p.layout.Namespace)
		}
	}
	return wrote, nil
}

// moved keeps labels and annotations, so that Helm still knows a secret that it made.
func moved(source *unstructured.Unstructured, namespace string) *unstructured.Unstructured {
	obj := source.DeepCopy()
	delete(obj.Object, "metadata")
	obj.SetNamespace(namespace)
	obj.SetName(source.GetName())
	obj.SetLabels(source.GetLabels())
	annotations := source.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	obj.SetAnnotations(annotations)
	return obj
}
