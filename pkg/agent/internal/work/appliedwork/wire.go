package appliedwork

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/object"
)

var errExpectedOwnerPruned = errors.New(
	"the API server dropped status.appliedResources[].expectedOwner: update the CustomResourceDefinition appliedmanifestworks.work.open-cluster-management.io")

// wireObject is an AppliedManifestWork as it is serialized, including the fields that the API module lacks.
type wireObject struct {
	workv1.AppliedManifestWork
	Status struct {
		AppliedResources  []wireResource `json:"appliedResources,omitempty"`
		EvictionStartTime *metav1.Time   `json:"evictionStartTime,omitempty"`
	} `json:"status"`
}

// wireResource is an element of status.appliedResources.
type wireResource struct {
	workv1.AppliedManifestResourceMeta
	ExpectedOwner *object.ExpectedOwner `json:"expectedOwner,omitempty"`
}

func (r wireResource) getID() object.ID {
	return object.ID{Group: r.Group, Resource: r.Resource, Namespace: r.Namespace, Name: r.Name}
}

// setObject sets a.Object and a.storedResources from wire, which may be nil.
func (a *AppliedWork) setObject(wire *wireObject) {
	if wire == nil {
		a.Object, a.storedResources = nil, nil
		return
	}
	a.Object, a.storedResources = &wire.AppliedManifestWork, wire.Status.AppliedResources
	a.Object.Status.EvictionStartTime = wire.Status.EvictionStartTime
	for _, resource := range a.storedResources {
		a.Object.Status.AppliedResources = append(a.Object.Status.AppliedResources, resource.AppliedManifestResourceMeta)
	}
}

// readInventory returns the inventory of a.Object, with each entry's ExpectedOwner.
func (a *AppliedWork) readInventory() *inventory.Inventory {
	result := inventory.Read(a.Object)
	for _, resource := range a.storedResources {
		if entry, found := result.Entries[resource.getID()]; found && resource.ExpectedOwner != nil {
			entry.ExpectedOwner = resource.ExpectedOwner
			result.Entries[resource.getID()] = entry
		}
	}
	return result
}

// listResources returns the status.appliedResources that represent a.Inventory.
func (a *AppliedWork) listResources() (resources []wireResource) {
	for _, resourceMeta := range a.Inventory.Resources() {
		resource := wireResource{AppliedManifestResourceMeta: resourceMeta}
		resource.ExpectedOwner = a.Inventory.Entries[resource.getID()].ExpectedOwner
		resources = append(resources, resource)
	}
	return resources
}

func equalResources(a, b []wireResource) bool {
	return slices.EqualFunc(a, b, func(x, y wireResource) bool {
		return x.AppliedManifestResourceMeta == y.AppliedManifestResourceMeta && ptr.Equal(x.ExpectedOwner, y.ExpectedOwner)
	})
}

func hasExpectedOwner(resources []wireResource) bool {
	return slices.ContainsFunc(resources, func(r wireResource) bool { return r.ExpectedOwner != nil })
}
