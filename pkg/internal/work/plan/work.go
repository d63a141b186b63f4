package plan

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	workv1 "open-cluster-management.io/api/work/v1"
)

// Agent is who applies one hub's works.
type Agent struct{ ID, HubHash, ClusterName string }

// NewAgent returns the agent for the hub at an address. Its ID defaults to the hub's hash.
func NewAgent(id, address, clusterName string) Agent {
	// The hash is the reference implementation's, down to how clientcmd treats a URL with a path.
	if u, err := url.ParseRequestURI(address); err == nil && u.Opaque == "" && len(u.Path) > 1 {
		u.RawQuery, u.Fragment = "", ""
		address = u.String()
	}
	a := Agent{ID: id, HubHash: fmt.Sprintf("%x", sha256.Sum256([]byte(address))), ClusterName: clusterName}
	if a.ID == "" {
		a.ID = a.HubHash
	}
	return a
}

// AppliedName names a work's AppliedManifestWork.
func (a Agent) AppliedName(work string) string { return a.HubHash + "-" + work }

// WorkName is the inverse of AppliedName. It is empty for an AppliedManifestWork of another hub.
func (a Agent) WorkName(applied string) string {
	if name, ours := strings.CutPrefix(applied, a.HubHash+"-"); ours {
		return name
	}
	return ""
}

// WorkInput is all that the decision on a whole work may depend on.
type WorkInput struct {
	Agent Agent
	// Work and AppliedWork are nil where there is no such object.
	Work        *workv1.ManifestWork
	AppliedWork *workv1.AppliedManifestWork
	// InventoryCluster is the cluster name in the AppliedManifestWork's inventory, if it has one.
	InventoryCluster string
	// Superseded is true of an AppliedManifestWork of another hub, if this hub has a work of the same name.
	Superseded bool
	// Current is true if the hub's works are all known, and their changes are arriving.
	Current bool
	// EvictionOff is true if the grace period is endless.
	EvictionOff bool
}

// Step is what a work needs.
type Step string

// The steps.
const (
	Ignore Step = "Ignore"
	// AwaitHub puts off what is not safe on an old list of works.
	AwaitHub Step = "AwaitHub"
	Deliver  Step = "Deliver"
	// Redeliver is for an AppliedManifestWork that was deleted by hand. By the API that removes its
	// objects, which are then delivered anew.
	Redeliver Step = "Redeliver"
	// FinalizeWork removes the objects of a work that is being deleted, and then releases it.
	FinalizeWork Step = "FinalizeWork"
	// FinalizeAppliedWork removes those of an AppliedManifestWork that has no work and is being deleted.
	FinalizeAppliedWork Step = "FinalizeAppliedWork"
	// Supersede gives the objects of another hub's AppliedManifestWork to this hub's work of the same name.
	Supersede Step = "Supersede"
	// Evict removes the objects of one that has no work, after the grace period.
	Evict Step = "Evict"
	// Spare is in place of Evict while eviction is off.
	Spare Step = "Spare"
)

// ForWork returns what a work needs. Only Deliver is safe without a current list.
func ForWork(in WorkInput) Step {
	wanted := in.Work != nil && in.Work.DeletionTimestamp == nil
	appliedDeleted := in.AppliedWork != nil && in.AppliedWork.DeletionTimestamp != nil
	switch {
	case wanted && appliedDeleted:
		return Redeliver
	case wanted:
		return Deliver
	case in.Work == nil && !in.responsible():
		return Ignore
	case !in.Current:
		return AwaitHub
	case in.Work != nil:
		return FinalizeWork
	case appliedDeleted:
		return FinalizeAppliedWork
	case in.Superseded:
		return Supersede
	case in.EvictionOff:
		return Spare
	}
	return Evict
}

// responsible tells our AppliedManifestWorks, and those that an earlier installation left, from
// those of another klusterlet on this cluster. That one may well have the same hub.
func (in WorkInput) responsible() bool {
	switch applied := in.AppliedWork; {
	case applied == nil:
		return false
	case applied.Spec.AgentID == in.Agent.ID:
		return true
	case in.Agent.WorkName(applied.Name) == "":
		return false
	case in.InventoryCluster != "":
		return in.InventoryCluster == in.Agent.ClusterName
	default:
		// The operator strips the finalizer when it removes an agent.
		return applied.DeletionTimestamp != nil || !slices.Contains(applied.Finalizers, workv1.AppliedManifestWorkFinalizer)
	}
}
