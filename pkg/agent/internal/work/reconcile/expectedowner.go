package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/status"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// getExpectedOwners returns the rules to enforce for work, which may be nil. There are none if the gate is off.
func (env *environment) getExpectedOwners(work *workv1.ManifestWork) manifest.ExpectedOwners {
	if !env.options.CheckExpectedOwner {
		return nil
	}
	return manifest.GetExpectedOwners(work)
}

// findOwnerForRemoval returns the expectedOwner to check before id is removed, or nil. recorded is the
// inventory's. The spec's takes precedence, unless the spec is from the stored copy and so may be older.
func (env *environment) findOwnerForRemoval(work *workv1.ManifestWork, id object.ID, recorded *object.ExpectedOwner) *object.ExpectedOwner {
	if !env.options.CheckExpectedOwner {
		return nil
	}
	specified, _ := manifest.GetExpectedOwners(work).Find(id) // An invalid rule was never applied, so recorded still holds.
	if isSpecFromCopy(work) {
		return cmp.Or(recorded, specified)
	}
	return cmp.Or(specified, recorded)
}

// updateClaimSupport sets HostingResourceClaimSupported in the unsent status. The condition promises that
// expectedOwner is stored on the AppliedManifestWork, so this saves the inventory first.
func updateClaimSupport(ctx context.Context, s *scope) (err error) {
	if !s.env.options.CheckExpectedOwner {
		return nil
	}
	if metav1.HasAnnotation(s.work.ObjectMeta, manifest.ExpectedOwnersAnnotation) {
		err = s.saveInventory(ctx, true)
	}
	if !errors.Is(err, object.ErrOutdated) {
		next := s.memory.status.unsent
		next.Conditions = status.SetClaimSupport(next.Conditions, s.work.Generation, err)
	}
	return err
}

// findCandidateOwner returns the expectedOwner that the work of c has for id, or nil. The manifest of c may be unbound.
func (env *environment) findCandidateOwner(c plan.Candidate, id object.ID) *object.ExpectedOwner {
	expected, _ := env.getExpectedOwners(c.Work).Find(id) // That work's own reconcile reports an invalid rule.
	return cmp.Or(expected, c.Manifest.ExpectedOwner)
}

// hasExpectedOwner reports whether any work that names id has an expectedOwner for it.
func (o otherWorks) hasExpectedOwner(id object.ID) bool {
	for c := range o.naming(id) {
		if o.env.findCandidateOwner(c, id) != nil {
			return true
		}
	}
	return false
}

// areCoOwnersInConflict reports whether live.Object has owners other than live.Owner, and each has recorded an
// expectedOwner for id that the object does not match. A work of another hub is never counted as in conflict.
func (o otherWorks) areCoOwnersInConflict(id object.ID, live plan.Live) bool {
	if !o.env.options.CheckExpectedOwner || live.Object == nil {
		return false
	}
	coOwners := live.Owner.Others(live.Object)
	return len(coOwners) > 0 && !slices.ContainsFunc(coOwners, func(name string) bool {
		return o.appliedWork(o.env.agent.WorkName(name)).Inventory.Entries[id].ExpectedOwner.Matches(live.Object)
	})
}
