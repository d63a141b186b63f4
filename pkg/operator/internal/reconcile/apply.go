package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/ssar"
)

const general = operatorv1.ReasonKlusterletApplyFailed

// apply applies the revision that is to run, and says why if that is not what the Klusterlet asks for.
func (p *pass) apply(ctx context.Context, invalid error) error {
	if invalid == nil {
		invalid = p.checkNamespace()
		if invalid != nil {
			p.layout = p.runningLayout()
		}
	}
	if err := p.loadRecord(ctx); err != nil {
		return failed(general, err)
	}
	if invalid != nil {
		invalid = waiting(general, "The Klusterlet cannot work as it is, so nothing was changed: %w", invalid)
		// A typo must not take away the way back from the change before it.
		if record := p.state.record; !record.KeepsWayBack() && record.Rollback == nil {
			p.state.routes.Check(p.state.term, ssar.Target{}, nil, false)
			return invalid
		}
	}
	if err := p.addFinalizer(ctx, cleanupFinalizer); err != nil {
		return failed(general, err)
	}
	refusal, err := p.chooseRevision(ctx, invalid == nil)
	if err == nil {
		err = p.applyStages(ctx)
	}
	err = failed(general, err)
	if stopped, ok := errors.AsType[*conditionError](err); ok && refusal != nil && !cluster.Raced(err) {
		why, _ := errors.AsType[*conditionError](refusal)
		return &conditionError{reason: why.reason, err: fmt.Errorf("%w. Meanwhile: %w", refusal, err), waiting: stopped.waiting}
	}
	return cmp.Or(err, invalid, refusal)
}

// applyStages takes the stages in order. The first that fails ends the pass.
func (p *pass) applyStages(ctx context.Context) error {
	if p.layout.Hosted {
		if err := p.prepareHosted(ctx); err != nil {
			return err
		}
	}
	plan, err := p.plan(ctx)
	if err != nil {
		return err
	}
	uids := map[kube.Ref]types.UID{}
	applyTo := func(target *cluster.Cluster, objects []*unstructured.Unstructured, o cluster.Options) func() error {
		return func() error {
			for _, obj := range objects {
				result, err := p.applyOne(ctx, target, obj, o)
				if err != nil {
					return err
				}
				if target == p.managed {
					uids[kube.RefOf(obj)] = result.UID
				}
			}
			return nil
		}
	}

	for _, stage := range []struct {
		reason string
		// remote stages talk to the managed cluster.
		remote bool
		run    func() error
	}{
		{operatorv1.ReasonManagedClusterResourceApplyFailed, true, func() error { return p.checkManaged(ctx) }},
		{operatorv1.ReasonKlusterletCRDApplyFailed, true, applyTo(p.managed, plan.CRDs, cluster.Options{Shared: true})},
		{operatorv1.ReasonKlusterletCRDApplyFailed, true, applyTo(p.managed, plan.ForeignCRDs, cluster.Options{Leave: func(*unstructured.Unstructured) bool { return true }})},
		// Hosted Klusterlets that share a managed cluster may share this namespace too.
		{general, true, applyTo(p.managed, []*unstructured.Unstructured{plan.Namespace}, p.namespaceOptions(p.layout.Hosted))},
		// The old agents stop before the bindings are taken from them.
		{general, false, func() error { return p.handOver(ctx, plan) }},
		{operatorv1.ReasonManagedClusterResourceApplyFailed, true, applyTo(p.managed, plan.Managed, cluster.Options{RemoveAnnotations: p.config.ObsoleteAnnotations()})},
		{operatorv1.ReasonManagementClusterResourceApplyFailed, false, applyTo(p.local, plan.Management, cluster.Options{})},
		{general, false, func() error {
			return p.copyPullSecret(ctx, p.watches.localCopier(), p.inAgentNamespace(kube.Secret, names.PullSecret))
		}},
		{general, true, func() error { return p.renewCredentials(ctx, uids) }},
		{general, false, func() error { return p.applyDeployments(ctx, plan) }},
		// Add-ons come last, so that trouble with their namespace cannot keep the agents from running.
		{general, true, func() error { return p.applyAddonNamespace(ctx, plan) }},
		{general, true, func() error { return p.prune(ctx, plan) }},
	} {
		err := stage.run()
		if err != nil && stage.remote && p.connection != nil {
			err = p.connection.Explain(err)
		}
		if errors.Is(err, cluster.ErrTerminating) {
			// Its labels may be gone, and with them the watch.
			p.dueIn(lookAgain)
			return waiting(stage.reason, "%w", err)
		}
		if err != nil {
			return failed(stage.reason, err)
		}
	}
	return nil
}

func (p *pass) applyDeployments(ctx context.Context, plan *render.Plan) error {
	for _, deployment := range plan.Deployments {
		id := related(kube.RefOf(deployment))
		entry := operatorv1.GenerationStatus{Group: id.Group, Version: id.Version, Resource: id.Resource, Namespace: id.Namespace, Name: id.Name}
		i := slices.IndexFunc(p.status.Generations, func(g operatorv1.GenerationStatus) bool {
			return g.Namespace == entry.Namespace && g.Name == entry.Name
		})
		if i >= 0 {
			entry.LastGeneration = p.status.Generations[i].LastGeneration
		}
		result, err := p.applyOne(ctx, p.local, deployment, cluster.Options{Generation: entry.LastGeneration})
		if err != nil {
			return err
		}
		entry.LastGeneration = result.Generation
		if i >= 0 {
			p.status.Generations[i] = entry
		} else {
			p.status.Generations = append(p.status.Generations, entry)
		}
	}
	p.status.Generations = slices.DeleteFunc(p.status.Generations, func(g operatorv1.GenerationStatus) bool {
		return !holds(plan.Deployments, kube.Ref{Kind: kube.Deployment, Namespace: g.Namespace, Name: g.Name})
	})
	return nil
}

func (p *pass) namespaceOptions(shared bool) cluster.Options {
	return cluster.Options{Shared: shared, Mark: p.managedCopier().Mark, Unlisted: p.config.TrackingLabels()}
}

func (p *pass) applyAddonNamespace(ctx context.Context, plan *render.Plan) error {
	if plan.AddonNamespace == nil {
		return nil
	}
	_, err := p.applyOne(ctx, p.managed, plan.AddonNamespace, p.namespaceOptions(true))
	if errors.Is(err, cluster.ErrTerminating) {
		// After a reinstall, the last one's add-ons can take a while to go.
		p.dueIn(lookAgain)
		p.notes = append(p.notes, "namespace "+names.AddonNamespace+" is being deleted, and will be made again once it is gone")
		return nil
	}
	if err != nil {
		return err
	}
	return p.copyPullSecret(ctx, p.managedCopier(), addonPullSecret)
}

var addonPullSecret = kube.Ref{Kind: kube.Secret, Namespace: names.AddonNamespace, Name: names.PullSecret}
