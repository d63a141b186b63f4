package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/version"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
)

const (
	// podPatience is how long deletion waits for the agents' pods. On a node that is down they never go.
	podPatience = 2 * time.Minute
	// managedPatience is how long deletion keeps trying a managed cluster that fails.
	managedPatience = 5 * time.Minute
	// failingSince is the reference implementation's annotation for when that began.
	failingSince = "operator.open-cluster-management.io/managed-resources-eviction-timestamp"
)

var appliedWorks = schema.GroupVersion(workv1.GroupVersion).WithResource("appliedmanifestworks")

// cleanUp removes what was made for a deleted Klusterlet, and then its finalizers.
// It never talks to a hub, and leaves delivered workloads running.
func (p *pass) cleanUp(ctx context.Context) error {
	// What is not ours to delete stays: the namespace may have been refused because another has it.
	if p.checkNamespace() != nil {
		p.layout = p.runningLayout()
	}
	if err := p.stopAgents(ctx); err != nil {
		return failed(names.ReasonDeleting, err)
	}
	var err error
	switch {
	case !p.layout.Hosted:
		err = p.cleanManaged(ctx)
	case p.has(hostedFinalizer):
		err = p.cleanHosted(ctx)
	}
	if err == nil {
		err = p.cleanManagement(ctx)
	}
	if err == nil {
		err = p.removeFinalizers(ctx)
	}
	if err == nil {
		klog.FromContext(ctx).Info("Cleaned up after a deleted Klusterlet")
	}
	return failed(names.ReasonDeleting, err)
}

// stopAgents comes first: a running work agent would put its finalizers back.
func (p *pass) stopAgents(ctx context.Context) error {
	deployments, err := p.agentDeployments(ctx)
	if err != nil {
		return err
	}
	left, err := p.stop(ctx, deployments)
	if err != nil || len(left) == 0 {
		return err
	}
	p.state.stoppingSince = cmp.Or(p.state.stoppingSince, time.Now())
	deadline := p.state.stoppingSince.Add(podPatience)
	if time.Now().After(deadline) {
		p.event(corev1.EventTypeWarning, "PodsLeft", "Going on although the pods of %s are not gone", join(left))
		return nil
	}
	p.dueIn(lookAgain)
	return waiting(names.ReasonDeleting, "Waiting for the pods of %s to go, until %s at most", join(left), deadline.UTC().Format(time.RFC3339))
}

// cleanHosted gives up on a managed cluster that keeps failing, for whatever cause.
func (p *pass) cleanHosted(ctx context.Context) error {
	cause := p.connect(ctx)
	if cause == nil {
		cause = p.cleanManaged(ctx)
		if cause == nil || cluster.Raced(cause) || ctx.Err() != nil {
			return cause
		}
		cause = p.connection.Explain(cause)
	}
	since, err := time.Parse(time.RFC3339, p.k.Annotations[failingSince])
	// A time in the future is from a clock that has been set since.
	if err != nil || time.Until(since) > managedPatience {
		since = time.Now().Truncate(time.Second)
		if err := p.stamp(ctx, failingSince, since); err != nil {
			return err
		}
	}
	deadline := since.Add(managedPatience)
	if time.Now().Before(deadline) {
		p.dueIn(min(managedRetry, time.Until(deadline)))
		return waiting(names.ReasonDeleting, "The managed cluster cannot be cleaned up, and will be left as it is at %s: %w", deadline.UTC().Format(time.RFC3339), cause)
	}
	klog.FromContext(ctx).Error(cause, "Leaving the managed cluster as it is")
	p.event(corev1.EventTypeWarning, "ManagedClusterLeft", "The managed cluster keeps its accounts, RBAC and namespaces: %v", cause)
	return nil
}

func (p *pass) cleanManaged(ctx context.Context) error {
	if err := p.releaseAppliedWorks(ctx); err != nil {
		return err
	}
	possible, _ := render.Possible(p.layout)
	if err := p.removeAll(ctx, p.managed, possible); err != nil {
		return err
	}
	namespaces, err := p.managed.List(ctx, kube.Namespace, "", names.NamespaceLabel+"="+p.k.Name)
	if err != nil {
		return err
	}
	for _, ref := range sorted(namespaces) {
		if err := p.removeNamespace(ctx, p.managed, ref.Name); err != nil {
			return err
		}
	}
	return p.cleanShared(ctx)
}

// releaseAppliedWorks lets this Klusterlet's AppliedManifestWorks be deleted later, when no agent is
// there to remove their finalizer. They stay, and so do the workloads that they own.
func (p *pass) releaseAppliedWorks(ctx context.Context) error {
	var failure error
	_, err := watch.Select(p.managed.Dynamic.Resource(appliedWorks), watch.Selector{}).Each(ctx, func(work metav1.Object) {
		if failure == nil {
			failure = p.release(ctx, work.(*unstructured.Unstructured))
		}
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("listing AppliedManifestWorks: %w", err)
	}
	return failure
}

func (p *pass) release(ctx context.Context, work *unstructured.Unstructured) error {
	agent, _, _ := unstructured.NestedString(work.Object, "spec", "agentID")
	i := slices.Index(work.GetFinalizers(), workv1.AppliedManifestWorkFinalizer)
	if agent != string(p.k.UID) || i < 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cluster.Timeout)
	defer cancel()
	work.SetFinalizers(slices.Delete(work.GetFinalizers(), i, i+1))
	_, err := p.managed.Dynamic.Resource(appliedWorks).Update(ctx, work, metav1.UpdateOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("removing the finalizer of AppliedManifestWork %s: %w", work.GetName(), err)
	}
	return nil
}

// cleanShared acts only for the last Klusterlet of a managed cluster. Each deletes its own namespace
// before it looks for others, so of two that go at once, at least one finds none.
func (p *pass) cleanShared(ctx context.Context) error {
	namespaces, err := p.managed.List(ctx, kube.Namespace, "", names.NamespaceLabel)
	if err != nil {
		return err
	}
	for _, seen := range namespaces {
		if !seen.Terminating && seen.NamespaceOf != p.k.Name {
			// A hosted Klusterlet's copy makes way for another's.
			if p.layout.Hosted {
				return p.managedCopier().Keep(ctx, addonPullSecret, nil, true)
			}
			return nil
		}
	}
	// Without the annotation, an older operator may take the CRDs over. They are never deleted.
	for _, name := range render.AgentCRDs() {
		err := p.managed.Edit(ctx, kube.Ref{Kind: kube.CRD, Name: name}, func(crd *unstructured.Unstructured) {
			if crd.GetAnnotations()[names.VersionAnnotation] == version.API {
				unstructured.RemoveNestedField(crd.Object, "metadata", "annotations", names.VersionAnnotation)
			}
		})
		if err != nil {
			return err
		}
	}
	if p.options.NoAddonNamespace || p.options.Namespace == names.AddonNamespace {
		return nil
	}
	_, err = p.managed.Delete(ctx, kube.Ref{Kind: kube.Namespace, Name: names.AddonNamespace}, func(namespace metav1.Object) bool {
		return names.Owner(namespace.GetLabels()) != ""
	})
	return err
}

func (p *pass) cleanManagement(ctx context.Context) error {
	_, possible := render.Possible(p.layout)
	possible = append(possible, p.recordRef())
	if p.checkNamespace() != nil {
		// Names such as the hub secret's are the same for every Klusterlet, and here they are another's.
		return p.removeAll(ctx, p.local, possible)
	}
	possible = append(possible, p.inAgentNamespace(kube.Secret, names.HubSecret),
		p.inAgentNamespace(kube.ConfigMap, names.RegistrationState), p.inAgentNamespace(kube.ConfigMap, names.WorkState))
	if p.layout.Hosted {
		for _, agent := range p.layout.AllAgents() {
			possible = append(possible, p.inAgentNamespace(kube.Secret, agent.ManagedSecret))
		}
	}
	if err := p.removeAll(ctx, p.local, possible); err != nil {
		return err
	}
	// The reference implementation's ClusterRole lacks this name. The secret then goes with its namespace.
	if err := p.remove(ctx, p.local, p.inAgentNamespace(kube.Secret, names.PendingKeysSecret)); err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	if !p.layout.Hosted {
		return nil
	}
	return p.removeNamespace(ctx, p.local, p.layout.AgentNamespace())
}

// removeAll deletes the possible objects, and those of the same names in earlier namespaces.
func (p *pass) removeAll(ctx context.Context, target *cluster.Cluster, possible []kube.Ref) error {
	refs := p.applied(target, possible)
	for _, ref := range possible {
		// Policies have common names, so one that is neither labelled nor in the status is someone else's.
		if ref.Kind != kube.NetworkPolicy && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	// The aggregate role goes before its parts. Kubernetes rewrites it whenever a part goes,
	// with an apply that brings it back if it was deleted in between.
	aggregate := kube.Ref{Kind: kube.ClusterRole, Name: p.layout.AggregateRole()}
	if i := slices.Index(refs, aggregate); i > 0 {
		refs = slices.Insert(slices.Delete(refs, i, i+1), 0, aggregate)
	}
	for _, ref := range refs {
		if err := p.remove(ctx, target, ref); err != nil {
			return err
		}
	}
	return nil
}
