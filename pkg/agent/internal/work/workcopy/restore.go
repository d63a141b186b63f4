package workcopy

import (
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Version is the resourceVersion of a work that was restored from its copy.
const Version = "copy"

// ErrOutdated marks a copy that may be older than what its objects were last given.
var ErrOutdated = errors.New("it is out of date")

// Restore returns the work, with its Status. It fails if the inventory shows that another agent has
// added or pruned objects.
func (c *Copy) Restore(listed *inventory.Inventory) (*workv1.ManifestWork, error) {
	for _, entry := range listed.Entries {
		if !entry.Annotated && listed.Itemized {
			return nil, ErrOutdated
		}
	}
	for _, m := range c.takenIn(listed) {
		if listed.Entries[m.Ref.ID()].UID == "" && !c.Complete && !runsOnce(m, &c.Spec) {
			return nil, ErrOutdated
		}
	}
	work := &workv1.ManifestWork{
		ObjectMeta: metav1.ObjectMeta{
			Name: c.Name, UID: c.UID, Generation: c.Generation, ResourceVersion: Version,
			Annotations: c.Annotations, Finalizers: []string{workv1.ManifestWorkFinalizer},
		},
		Spec: c.Spec, Status: c.Status(listed, metav1.Time{}),
	}
	manifest.SetExpectedOwners(work, c.ExpectedOwners)
	return work, nil
}

// Status says only what was applied, and whether the work is complete.
func (c *Copy) Status(listed *inventory.Inventory, since metav1.Time) workv1.ManifestWorkStatus {
	holds := func(conditionType, reason string) metav1.Condition {
		return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, ObservedGeneration: c.Generation, LastTransitionTime: since}
	}
	applied := holds(workv1.WorkApplied, workv1.AppliedManifestComplete)
	status := workv1.ManifestWorkStatus{Conditions: []metav1.Condition{applied}}
	if c.Complete {
		status.Conditions = append(status.Conditions, holds(workv1.WorkComplete, "ConditionRulesAggregated"))
	}
	for _, m := range c.takenIn(listed) {
		status.ResourceStatus.Manifests = append(status.ResourceStatus.Manifests,
			workv1.ManifestCondition{ResourceMeta: m.Meta(), Conditions: []metav1.Condition{applied}})
	}
	return status
}

// takenIn is taken, with the objects named as in the inventory: a kind without namespaces ignores the manifest's.
func (c *Copy) takenIn(listed *inventory.Inventory) []*manifest.Manifest {
	taken := c.taken()
	for _, m := range taken {
		id := m.Ref.ID()
		id.Namespace = ""
		if _, found := listed.Entries[id]; found {
			m.Ref.Namespace = ""
		}
	}
	return taken
}

// runsOnce is true of an object that may be gone from the inventory for good reason.
func runsOnce(m *manifest.Manifest, spec *workv1.ManifestWorkSpec) bool {
	m.Config = manifest.ConfigFor(spec, m.Ref.ID())
	return m.RunsOnce()
}

// Mark is what the inventory holds while a spec is the last that the agent has begun to apply. A copy
// of any other is out of date. epoch changes when another agent may have run.
func Mark(spec object.Hash, epoch string) object.Hash { return object.HashJSON(spec, epoch) }

// Withdrawn is the Mark of a work that is being deleted, or that the hub lacks.
const Withdrawn object.Hash = 1
