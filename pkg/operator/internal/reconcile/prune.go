package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/status"
)

// prune deletes what the Klusterlet no longer wants. An entry leaves the status only once its object is gone.
func (p *pass) prune(ctx context.Context, plan *render.Plan) error {
	// One list serves both clusters, since a cluster may host its own agents.
	wanted := append(plan.OnManaged(), plan.OnManagement()...)
	onManaged, onManagement := render.Possible(p.layout)
	// Policies go at once all the same, since that may be the point of the change. A rollback makes them again.
	keep := p.state.record.KeepsWayBack() && !p.config.Rollout.Off
	kept := func(ref kube.Ref) bool { return holds(wanted, ref) || keep && ref.Kind != kube.NetworkPolicy }
	for _, side := range []struct {
		cluster  *cluster.Cluster
		possible []kube.Ref
	}{{p.managed, onManaged}, {p.local, onManagement}} {
		for _, ref := range p.applied(side.cluster, side.possible) {
			if kept(ref) {
				continue
			}
			if err := p.remove(ctx, side.cluster, ref); err != nil {
				return err
			}
		}
	}
	for _, agent := range p.layout.AllAgents() {
		ref := p.inAgentNamespace(kube.Secret, agent.ManagedSecret)
		if p.layout.Hosted && !keep && !slices.Contains(p.layout.Agents(), agent) && !p.local.Absent(ref) {
			if err := p.remove(ctx, p.local, ref); err != nil {
				return err
			}
		}
	}
	p.status.RelatedResources = slices.DeleteFunc(p.status.RelatedResources, func(entry operatorv1.RelatedResourceMeta) bool {
		return !kept(refOf(entry))
	})
	return p.pruneNamespaces(ctx, keep)
}

// applied returns the objects that may have been made for the Klusterlet, in any namespace: those
// that are labelled or in the status, and have one of the possible names. A label alone is not enough,
// as users copy our objects to make their own.
func (p *pass) applied(target *cluster.Cluster, possible []kube.Ref) []kube.Ref {
	found := map[kube.Ref]cluster.Seen{}
	for _, kind := range ownedKinds {
		maps.Copy(found, p.owned(target, kind))
	}
	for _, entry := range p.k.Status.RelatedResources {
		found[refOf(entry)] = cluster.Seen{}
	}
	// Backwards, the policy that opens DNS and the API server outlasts the one that denies all.
	refs := sorted(found)
	slices.Reverse(refs)
	return slices.DeleteFunc(refs, func(ref kube.Ref) bool {
		return !slices.ContainsFunc(possible, func(other kube.Ref) bool { return other.Kind == ref.Kind && other.Name == ref.Name })
	})
}

func (p *pass) owned(target *cluster.Cluster, kind kube.Kind) map[kube.Ref]cluster.Seen {
	return target.Find(kind, func(seen cluster.Seen) bool { return seen.Owner == p.k.Name })
}

func refOf(entry operatorv1.RelatedResourceMeta) kube.Ref {
	kind := kube.KindOf(schema.GroupResource{Group: entry.Group, Resource: entry.Resource})
	return kube.Ref{Kind: kind, Namespace: entry.Namespace, Name: entry.Name}
}

func (p *pass) remove(ctx context.Context, target *cluster.Cluster, ref kube.Ref) error {
	return p.removeIf(ctx, target, ref, p.ours)
}

func (p *pass) removeIf(ctx context.Context, target *cluster.Cluster, ref kube.Ref, ours func(metav1.Object) bool) error {
	deleted, err := target.Delete(ctx, ref, ours)
	if deleted && p.k.DeletionTimestamp == nil {
		p.announce(ctx, "Deleted", ref)
	}
	return err
}

// pruneNamespaces deletes what spec.namespace used to be, once the agents run without it.
func (p *pass) pruneNamespaces(ctx context.Context, keep bool) error {
	old := p.managed.Find(kube.Namespace, func(seen cluster.Seen) bool {
		return seen.NamespaceOf == p.k.Name && !seen.Terminating
	})
	delete(old, kube.Ref{Kind: kube.Namespace, Name: p.layout.Namespace})
	// After a rollback, the spec's namespace has the user's secrets for the next try.
	delete(old, kube.Ref{Kind: kube.Namespace, Name: names.LayoutOf(p.k.Klusterlet).Namespace})
	if len(old) == 0 {
		return nil
	}
	if keep {
		p.notes = append(p.notes, join(sorted(old))+" will be deleted once the new agents are confirmed")
		return nil
	}
	if slices.ContainsFunc(p.deployments(ctx), func(d status.Deployment) bool { return !d.Ready() }) {
		p.notes = append(p.notes, join(sorted(old))+" will be deleted once the new agents are available")
		return nil
	}
	for _, ref := range sorted(old) {
		if p.holdsCopies(ref.Name) {
			p.notes = append(p.notes, ref.String()+" will be deleted once the work agent has moved its stored copies")
			continue
		}
		if err := p.removeNamespace(ctx, p.managed, ref.Name); err != nil {
			return err
		}
	}
	return nil
}

// holdsCopies reports whether our work agent has yet to fetch its stored copies from a namespace.
func (p *pass) holdsCopies(namespace string) bool {
	state := storedState[agentstate.Work](p, p.layout.AgentNamespace(), names.WorkState)
	return state != nil && state.Served != nil && state.CopyNamespace == namespace &&
		slices.ContainsFunc(p.layout.Agents(), func(a names.Agent) bool { return a.Works && p.config.RunsOurs(a) })
}

// removeNamespace deletes a namespace that is labelled as the Klusterlet's. One that holds another
// Klusterlet's accounts passes to that, and the operator's own only loses the labels. So does that of
// the Klusterlet's Helm release, which holds Helm's storage and the Job that waits for this deletion.
func (p *pass) removeNamespace(ctx context.Context, target *cluster.Cluster, name string) error {
	ref := kube.Ref{Kind: kube.Namespace, Name: name}
	labelled := func(obj metav1.Object) bool { return names.Owner(obj.GetLabels()) == p.k.Name }
	accounts, err := target.List(ctx, kube.ServiceAccount, name, names.OwnerLabel+","+names.OwnerLabel+"!="+p.k.Name)
	if err != nil {
		return err
	}
	holdsRelease := target == p.local && name == p.k.Annotations["meta.helm.sh/release-namespace"]
	if len(accounts) == 0 && name != p.options.Namespace && !reserved(name) && !holdsRelease {
		return p.removeIf(ctx, target, ref, labelled)
	}
	if target == p.managed {
		if err := p.removeCopies(ctx, name); err != nil {
			return err
		}
	}
	return target.Edit(ctx, ref, func(namespace *unstructured.Unstructured) {
		if !labelled(namespace) {
			return
		}
		labels := namespace.GetLabels()
		for _, label := range []string{names.OwnerLabel, names.LegacyOwnerLabel, names.NamespaceLabel} {
			delete(labels, label)
		}
		if len(accounts) > 0 {
			heir := accounts[sorted(accounts)[0]].Owner
			labels[names.OwnerLabel], labels[names.NamespaceLabel] = heir, heir
		}
		namespace.SetLabels(labels)
	})
}

// removeCopies deletes the works' stored copies from a namespace that stays, since they hold users' Secrets.
// Their names are not known ahead, so the right to delete them is lent for the moment, and there alone.
func (p *pass) removeCopies(ctx context.Context, namespace string) error {
	selector := names.WorkCopySelector(string(p.k.UID))
	err := p.managed.DeleteSecrets(ctx, namespace, selector)
	if !apierrors.IsForbidden(err) {
		return err
	}
	var grant []*unstructured.Unstructured
	if !p.layout.Hosted {
		grant = render.CopyRemoval(p.layout, namespace, types.NamespacedName{Namespace: p.options.Namespace, Name: p.options.Account})
	}
	for _, obj := range grant {
		if _, err := p.managed.Apply(ctx, obj, cluster.Options{}); err != nil {
			return err
		}
	}
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, lookAgain, false, func(ctx context.Context) (bool, error) {
		err = p.managed.DeleteSecrets(ctx, namespace, selector)
		return !apierrors.IsForbidden(err), nil
	})
	if apierrors.IsForbidden(err) {
		p.event(corev1.EventTypeWarning, "CopiesLeft", "The works' stored copies stay; fix: kubectl -n %s delete secrets -l %s", namespace, selector)
		err = nil
	}
	for _, obj := range grant {
		err = errors.Join(err, p.remove(ctx, p.managed, kube.RefOf(obj)))
	}
	return err
}
