package appliedwork

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// AppliedWork is one AppliedManifestWork, as one reconcile has last read or written it.
type AppliedWork struct {
	// Object is nil while there is none.
	Object    *workv1.AppliedManifestWork
	Inventory *inventory.Inventory

	// storedResources is status.appliedResources of Object, with expectedOwner.
	storedResources []wireResource

	client *Client
	name   string
	agent  plan.Agent
}

// Open reads an AppliedManifestWork from the cache.
func (c *Client) Open(name string, agent plan.Agent) (*AppliedWork, error) {
	wire, err := c.get(name)
	a := &AppliedWork{client: c, name: name, agent: agent}
	a.setObject(wire)
	a.Inventory = a.readInventory()
	return a, err
}

// Reread brings the cache's copy up to date, for the next Open.
func (c *Client) Reread(ctx context.Context, name string) error {
	_, err := c.writer.Reread(ctx, name)
	return err
}

// Owner is how the work's objects refer to it. It is zero while there is no AppliedManifestWork.
func (a *AppliedWork) Owner() object.Owner {
	if a.Object == nil {
		return object.Owner{}
	}
	return object.Owner{Name: a.name, UID: a.Object.UID}
}

// spec is the spec that this agent gives it.
func (a *AppliedWork) spec() workv1.AppliedManifestWorkSpec {
	return workv1.AppliedManifestWorkSpec{HubHash: a.agent.HubHash, AgentID: a.agent.ID, ManifestWorkName: a.agent.WorkName(a.name)}
}

// Predecessors returns the AppliedManifestWorks that stood for the same work under other hubs. Those
// of another klusterlet on this cluster do not count.
func (a *AppliedWork) Predecessors() (predecessors []*AppliedWork) {
	for _, hash := range a.client.knownHubs() {
		if hash == a.agent.HubHash {
			continue
		}
		other, _ := a.client.Open(hash+"-"+a.agent.WorkName(a.name), a.agent)
		if other.Object != nil && other.Object.Spec.AgentID == a.agent.ID {
			predecessors = append(predecessors, other)
		}
	}
	return predecessors
}

// RecordIntent makes sure that the AppliedManifestWork exists, and lists the manifests' objects,
// before any of them is written. mark is the spec's.
func (a *AppliedWork) RecordIntent(ctx context.Context, work *workv1.ManifestWork, manifests []*manifest.Manifest, mark object.Hash) error {
	before, marked := len(a.Inventory.Entries), a.Inventory.Spec == mark
	a.Inventory.Spec = mark
	a.List(manifests)
	if a.Object != nil {
		if len(a.Inventory.Entries) == before && marked {
			return nil
		}
		return a.saveAnnotation(ctx, true)
	}

	a.Inventory.Cluster = a.agent.ClusterName
	created, err := a.client.writer.Create(ctx, a.name, &wireObject{AppliedManifestWork: workv1.AppliedManifestWork{
		TypeMeta: metav1.TypeMeta{APIVersion: workv1.GroupVersion.String(), Kind: object.OwnerKind},
		ObjectMeta: metav1.ObjectMeta{
			Name: a.name, Labels: work.Labels, Finalizers: []string{workv1.AppliedManifestWorkFinalizer},
			Annotations: map[string]string{inventory.Annotation: a.Inventory.Encode()},
		},
		Spec: a.spec(),
	}})
	if err != nil {
		return fmt.Errorf("creating the AppliedManifestWork: %w", err)
	}
	a.setObject(created)
	return nil
}

// List adds the manifests' objects to the inventory, without storing that.
func (a *AppliedWork) List(manifests []*manifest.Manifest) {
	for _, m := range manifests {
		if _, listed := a.Inventory.Entries[m.Ref.ID()]; !listed && m.Err == nil {
			a.Inventory.Entries[m.Ref.ID()] = inventory.Entry{Version: m.Ref.Version, ManifestHash: m.ManifestHash, Annotated: true}
		}
	}
}

// Mark stores the inventory with another mark.
func (a *AppliedWork) Mark(ctx context.Context, mark object.Hash) error {
	a.Inventory.Spec = mark
	return a.saveAnnotation(ctx, false)
}

// TakeOver makes the AppliedManifestWork of an earlier installation this agent's.
func (a *AppliedWork) TakeOver(ctx context.Context) error {
	finalizers := a.Object.Finalizers
	if a.Object.DeletionTimestamp == nil && !slices.Contains(finalizers, workv1.AppliedManifestWorkFinalizer) {
		finalizers = append(slices.Clone(finalizers), workv1.AppliedManifestWorkFinalizer)
	}
	if a.Object.Spec == a.spec() && len(finalizers) == len(a.Object.Finalizers) {
		return nil
	}
	return a.patch(ctx, jsonclient.Patch{Metadata: jsonclient.MetadataPatch{Finalizers: &finalizers}, Spec: a.spec()})
}

// statusPatch omits nothing, so that either field can be cleared.
type statusPatch struct {
	AppliedResources  []wireResource `json:"appliedResources"`
	EvictionStartTime *metav1.Time   `json:"evictionStartTime"`
}

// SaveInventory stores the inventory, and ends an eviction if the hub has the work. The status goes
// first: a hash in the annotation beside the UID of an object's predecessor would say that the new
// manifest has had its run.
func (a *AppliedWork) SaveInventory(ctx context.Context, onHub bool) error {
	stored := a.Object.Status
	status := statusPatch{AppliedResources: a.listResources()}
	if !onHub {
		status.EvictionStartTime = stored.EvictionStartTime
	}
	if !equalResources(status.AppliedResources, a.storedResources) || status.EvictionStartTime != stored.EvictionStartTime {
		if err := a.patch(ctx, jsonclient.Patch{Status: status}); err != nil {
			return err
		}
	}
	err := a.saveAnnotation(ctx, onHub)
	if err == nil && hasExpectedOwner(status.AppliedResources) && !hasExpectedOwner(a.storedResources) {
		return errExpectedOwnerPruned
	}
	return err
}

// Inherit lists an object that another work hands over. It is the one write that is not made by the
// work's own reconcile, which it brings on.
func (a *AppliedWork) Inherit(ctx context.Context, ref object.Ref, uid types.UID, expected *object.ExpectedOwner) error {
	if _, listed := a.Inventory.Entries[ref.ID()]; listed {
		return nil
	}
	if a.Object == nil {
		return object.ErrOutdated
	}
	a.Inventory.Entries[ref.ID()] = inventory.Entry{Version: ref.Version, UID: uid, ExpectedOwner: expected}
	return a.patch(ctx, jsonclient.Patch{Status: statusPatch{a.listResources(), a.Object.Status.EvictionStartTime}})
}

// SetEvictionStart sets or clears status.evictionStartTime.
func (a *AppliedWork) SetEvictionStart(ctx context.Context, start *metav1.Time) error {
	return a.patch(ctx, jsonclient.Patch{Status: statusPatch{a.storedResources, start}})
}

func (a *AppliedWork) saveAnnotation(ctx context.Context, onHub bool) error {
	if a.Inventory.Cluster == "" || onHub && a.Object.Spec.AgentID == a.agent.ID {
		a.Inventory.Cluster = a.agent.ClusterName
	}
	return a.Annotate(ctx, inventory.Annotation, a.Inventory.Encode())
}

// Annotate sets an annotation, or removes it if the value is empty.
func (a *AppliedWork) Annotate(ctx context.Context, key, value string) error {
	if a.Object.Annotations[key] == value {
		return nil
	}
	annotations := map[string]*string{key: nil}
	if value != "" {
		annotations[key] = &value
	}
	return a.patch(ctx, jsonclient.Patch{Metadata: jsonclient.MetadataPatch{Annotations: annotations}})
}

// Delete deletes the AppliedManifestWork. Object is nil afterwards, unless others' finalizers hold it.
func (a *AppliedWork) Delete(ctx context.Context) error {
	if a.Object.DeletionTimestamp == nil {
		terminating, err := a.client.writer.Delete(ctx, a.Object)
		if err != nil {
			return fmt.Errorf("deleting the AppliedManifestWork: %w", err)
		}
		a.setObject(terminating)
	}
	if a.Object == nil {
		return nil
	}
	err := a.client.writer.RemoveFinalizer(ctx, a.Object, workv1.AppliedManifestWorkFinalizer)
	if err != nil {
		return fmt.Errorf("removing the AppliedManifestWork's finalizer: %w", err)
	}
	remaining, err := a.client.get(a.name)
	a.setObject(remaining)
	return err
}

func (a *AppliedWork) patch(ctx context.Context, patch jsonclient.Patch) error {
	patched, err := a.client.writer.Patch(ctx, a.Object, patch)
	if err != nil {
		return fmt.Errorf("updating the AppliedManifestWork: %w", err)
	}
	a.setObject(patched)
	return nil
}
