package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/status"
	"example.com/klusterlet/pkg/agent/internal/work/store"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// Change is what the agent would do to one object.
type Change struct {
	Work, Kind string
	Ref        object.Ref
	// Verb is Create, Update, Recreate, Adopt, Orphan, HandOver, Delete or Fail.
	Verb plan.Verb
	// Before and After are set for an Update.
	Before, After *object.Object
	// Note says when, or why not.
	Note string

	// manifest is nil for a removal.
	manifest *manifest.Manifest
	err      error
}

// Preview takes works through the reconcile that the agent would, and returns what that comes to. The cluster's
// clients must make dry runs. Without names it takes all that the store or the cluster has.
func Preview(ctx context.Context, options Options, cluster *Cluster, agent plan.Agent, works *store.Store, names []string) ([]Change, error) {
	p := &preview{env: &environment{options: options, cluster: cluster, agent: agent, works: works}}
	var keys []string
	for _, name := range works.Names() {
		work, err := works.Get(name)
		if err != nil {
			return nil, err
		}
		// In the end every work has had its turn.
		works.MarkAttempted(name, store.SpecHash(work), nil)
		if names == nil || slices.Contains(names, name) {
			keys = append(keys, agent.AppliedName(name))
		}
	}
	if names == nil {
		keys = append(keys, cluster.AppliedWorks.Names()...)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		s := &scope{env: p.env, key: key, pending: &pendingEvents{}, memory: newMemory(), watches: newWatches(nil)}
		if err := errors.Join(p.work(ctx, s), ctx.Err()); err != nil {
			return nil, err
		}
	}
	// The agent tries again, so it does not matter which work comes first.
	for i, c := range p.changes {
		if needed := p.awaited(c.manifest, c.err); needed != "" {
			p.changes[i].Verb, p.changes[i].Note = plan.Create, "not tried, since it needs "+needed
		}
	}
	return p.changes, nil
}

type preview struct {
	env     *environment
	changes []Change
}

func (p *preview) work(ctx context.Context, s *scope) error {
	if err := s.load(); err != nil {
		return err
	}
	all := slices.Collect(maps.Keys(s.appliedWork.Inventory.Entries))
	switch step := plan.ForWork(s.workInput()); step {
	case plan.Deliver:
		return p.deliver(ctx, s)
	case plan.Redeliver:
		return p.remove(ctx, s, pruning{work: s.work, finalizing: true}, all, "to be delivered anew, since its AppliedManifestWork was deleted")
	case plan.FinalizeWork, plan.FinalizeAppliedWork:
		return p.remove(ctx, s, pruning{work: s.work, finalizing: true}, all, "")
	case plan.Evict:
		return p.remove(ctx, s, pruning{finalizing: true}, all, "by eviction, once the grace period is over")
	case plan.Supersede:
		successor, err := s.env.works.Get(s.successorName())
		if err != nil {
			return err
		}
		return p.remove(ctx, s, pruning{work: successor, finalizing: true}, all, "")
	}
	return nil
}

func (p *preview) deliver(ctx context.Context, s *scope) error {
	if s.appliedWork.Object == nil {
		s.appliedWork.Object = &workv1.AppliedManifestWork{ObjectMeta: metav1.ObjectMeta{Name: s.key, UID: "00000000-0000-0000-0000-000000000000"}}
	}
	run, first := newApplyRun(ctx, s, &s.work.Status), len(p.changes)
	s.appliedWork.List(run.manifests)
	err := p.applyAll(ctx, run)
	if err == nil && run.workComplete && !status.Complete(run.conditions()) {
		run.workComplete, p.changes = false, p.changes[:first]
		s.memory.observeAll()
		err = p.applyAll(ctx, run)
	}
	if err != nil {
		return err
	}
	return p.remove(ctx, s, pruning{work: s.work}, plan.Dropped(s.appliedWork.Inventory, run.manifests, run.workComplete), "")
}

func (p *preview) applyAll(ctx context.Context, run *applyRun) error {
	s := run.scope
	for _, m := range manifest.InApplyOrder(run.manifests) {
		change := Change{Work: s.name(), Kind: m.Kind.Kind, Ref: m.Ref, manifest: m, err: m.Err}
		var withheld bool
		if m.Err == nil && m.Repeats == nil {
			o := run.objectFor(m)
			change.Before, _ = s.applier().Get(ctx, m.Ref) // The reconcile meets the same error.
			change.After, _ = run.reconcileIfTriggered(ctx, m, o)
			run.reportApplied(m, o.state)
			change.err, withheld = ptr.Deref(o.state.Failure, plan.Failure{}).Err, o.state.Withheld(m, run.workComplete)
		}
		switch {
		case change.err != nil && plan.Classify(change.err) == plan.Transient:
			return fmt.Errorf("%s %s of work %s: %w", m.Kind.Kind, m.Ref.Name, s.name(), change.err)
		case change.err != nil:
			change.Verb, change.Note = plan.Fail, change.err.Error()
		case withheld:
			change.Verb, change.Note = plan.Fail, "the work is complete, and takes no more changes"
		default:
			change.Verb = verbFor(change.Before, change.After, s.appliedWork.Owner())
		}
		p.add(change)
	}
	return nil
}

// awaited names what the preview has only pretended to make, if a manifest fails for want of that.
func (p *preview) awaited(m *manifest.Manifest, err error) string {
	if err == nil {
		return ""
	}
	_, unserved := errors.AsType[*manifest.UnservedError](err)
	for _, c := range p.changes {
		if c.manifest == nil || c.Ref.Namespace != "" && c.Ref.Namespace != m.Ref.Namespace {
			continue
		}
		// Admission names what it misses by its kind or by its resource.
		text, notFound := strings.ToLower(err.Error()), fmt.Sprintf(" %q not found", c.Ref.Name)
		missing := strings.Contains(text, c.Ref.GroupResource().String()+notFound) || strings.Contains(text, strings.ToLower(c.Kind)+notFound)
		defined := unserved && c.Ref.Collection() == definitions && slices.Contains(kindsDefinedBy(c.manifest.Raw), m.Kind)
		if c.Verb == plan.Create && missing || c.Verb != plan.Fail && defined {
			return c.Kind + " " + c.Ref.Name
		}
	}
	return ""
}

func verbFor(before, after *object.Object, owner object.Owner) plan.Verb {
	switch {
	case after == nil:
		return plan.None
	case before == nil:
		return plan.Create
	case before.GetUID() != after.GetUID():
		return plan.Recreate
	case len(desired.Changes(before, after)) > 0:
		return plan.Update
	case owner.Owns(after) && !owner.Owns(before):
		return plan.Adopt
	case owner.Owns(before) && !owner.Owns(after):
		return plan.Orphan
	}
	return plan.None
}

func (p *preview) remove(ctx context.Context, s *scope, how pruning, ids []object.ID, when string) error {
	slices.SortFunc(ids, func(a, b object.ID) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	for _, id := range ids {
		r := how.remover(s, id)
		r.tracked.state.RemovingSince = new(time.Now().Add(-plan.MoveTime))
		before, err := r.read(ctx)
		if before == nil && err == nil {
			continue
		}
		last := r.deleteOrOrphan(ctx)
		change := Change{Work: s.appliedWork.Object.Spec.ManifestWorkName, Kind: id.Resource, Ref: r.tracked.ref, Note: when}
		if before != nil {
			change.Kind = before.GetKind()
		}
		switch owned := before != nil && r.in.Live.Owner.Owns(before); {
		case last.Err != nil:
			change.Verb, change.Note = plan.Fail, "it cannot be removed: "+last.Err.Error()
		case last.Reason == plan.Needed && last.Verb == plan.Wait:
			change.Verb, change.Note = plan.Delete, "only once nothing needs it, as "+r.in.NeededBy+" does"
		case last.Reason == plan.Gone, last.Reason == plan.Terminating && before != nil && before.GetDeletionTimestamp() == nil:
			change.Verb = plan.Delete
		case !owned, last.Reason == plan.Terminating:
			continue
		case last.Reason == plan.OwnerConflict:
			change.Verb, change.Note = plan.Orphan, "its annotation or UID does not match expectedOwner"
		case r.in.Interest >= plan.Owns:
			change.Verb = plan.HandOver
		default:
			change.Verb = plan.Orphan
		}
		p.add(change)
	}
	return nil
}

func (p *preview) add(change Change) {
	if change.Verb != plan.Update {
		change.Before, change.After = nil, nil
	}
	if change.Verb != plan.None {
		p.changes = append(p.changes, change)
	}
}
