package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/work/store"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// pruning says on whose behalf objects are removed. Its fields are those of plan.Removal.
type pruning struct {
	work       *workv1.ManifestWork
	finalizing bool
	successor  object.Owner
}

// unpruned describes the objects that are left.
type unpruned struct {
	// waiting is what the first of them waits for.
	waiting string
	// obstacle is the first wait that may not end by itself, and reason the sort of it.
	obstacle, reason string
}

// prune deletes or orphans objects, rank by rank, and strikes from the inventory those that it is done with.
func (p pruning) prune(ctx context.Context, s *scope, ids []object.ID) (left unpruned, err error) {
	rank := make(map[object.ID]int, len(ids))
	for _, id := range ids {
		rank[id] = plan.Removal{ID: id, Work: p.work, AppliedWork: s.appliedWork.Object}.Rank()
	}
	slices.SortFunc(ids, func(a, b object.ID) int {
		return cmp.Or(cmp.Compare(rank[b], rank[a]), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Resource, b.Resource))
	})

	lowest := 0
	for _, id := range ids {
		if rank[id] < lowest {
			break
		}
		if !p.finalizing && s.replaced() {
			return left, errors.Join(err, errReplaced)
		}
		r := p.remover(s, id)
		last := r.deleteOrOrphan(ctx)
		if last.Reason == plan.NotCurrent {
			return unpruned{}, errors.Join(err, store.ErrOffline)
		}
		if last.Verb == plan.None {
			delete(s.memory.objects, id)
			delete(s.appliedWork.Inventory.Entries, id)
			continue
		}
		if last.Err != nil {
			err = errors.Join(err, fmt.Errorf("removing %s: %w", r.tracked.ref, last.Err))
		}
		if r.in.HoldsUp(last) {
			lowest = rank[id]
		}
		s.reconcileAt(last.Until)
		left.add(r, last)
	}
	return left, err
}

func (p pruning) remover(s *scope, id object.ID) *objectRemover {
	if s.memory.objects[id] == nil {
		entry := s.appliedWork.Inventory.Entries[id]
		s.memory.objects[id] = &trackedObject{ref: entry.Ref(id), state: plan.State{Entry: entry}}
	}
	o := s.memory.objects[id]
	o.state.Entry.ExpectedOwner = s.env.findOwnerForRemoval(p.work, id, o.state.Entry.ExpectedOwner)
	return &objectRemover{scope: s, tracked: o, in: plan.Removal{
		ID: id, InventoryUID: o.state.Entry.UID, Live: s.unread(), Policy: s.env.options.Repair,
		Work: p.work, AppliedWork: s.appliedWork.Object, Finalizing: p.finalizing, Successor: p.successor,
		Recalled: isSpecFromCopy(p.work),
	}}
}

// isSpecFromCopy reports whether the hub sent work, which may be nil, without a spec.
func isSpecFromCopy(work *workv1.ManifestWork) bool {
	return work != nil && metav1.HasAnnotation(work.ObjectMeta, hub.SpecUnknown)
}

func (u *unpruned) add(r *objectRemover, last plan.Action) {
	reason, what := "", "is being handed to another work"
	switch {
	case last.Err != nil:
		reason, what = "RemovalFailed", fmt.Sprintf("cannot be removed: %v", last.Err)
	case last.Reason == plan.Needed:
		reason, what = "StillNeeded", "is kept, because deleting it would also delete "+r.in.NeededBy
	case last.Reason == plan.Terminating && last.Until.IsZero():
		reason, what = "Terminating", "is terminating"
	case last.Reason == plan.Terminating:
		what = "is terminating"
	}
	what = r.tracked.ref.String() + " " + what
	u.waiting = cmp.Or(u.waiting, what)
	if u.obstacle == "" && reason != "" {
		u.obstacle, u.reason = what, reason
	}
}
