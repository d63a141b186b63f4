package hub

import (
	"context"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
)

// Current is the hub whose works the agent serves.
type Current struct {
	// Address identifies the hub, byte for byte as configured. AppliedManifestWorks are named by its hash.
	Address string
	// ClusterName is the name by which the hub knows this cluster.
	ClusterName string
	// KubeconfigClusterName is the name of the hub kubeconfig's cluster entry. Only the apply logs use it.
	KubeconfigClusterName string
	Works                 WorkSource
}

// Held reports whether the hub would keep a work that is deleted until it is released.
func Held(work *workv1.ManifestWork) bool {
	return slices.Contains(work.Finalizers, workv1.ManifestWorkFinalizer)
}

// HoldsEviction reads a ManagedCluster's annotations. Any value but a plain no holds, since a typo must not delete workloads.
func HoldsEviction(annotations map[string]string) bool {
	value, set := annotations[names.HoldEviction]
	return set && value != "false"
}

// A source marks a work with these annotations for what the hub has not sent. They never leave the process.
const (
	StatusUnknown = "status-unknown"
	// SpecUnknown is only on a work that is being deleted.
	SpecUnknown = "spec-unknown"
)

// WorkSource is where works come from, and where their status goes.
//
// A source decodes a work's spec with manifest.WireWork or manifest.SetConfigs, which preserve expectedOwner.
//
// A work's resourceVersion is the source's own token: it differs whenever the work does, and means
// nothing else. Its status is the last that the source knows the hub to have. Each write gives its
// result to the WorkHandler too, before it returns. One that was based on an old state of the work
// does so with the new state, and fails with object.ErrOutdated.
type WorkSource interface {
	// Run tells handler of the works until ctx is done. It is called once.
	Run(ctx context.Context, handler WorkHandler)

	// Hold makes the hub keep a deleted work until Release.
	Hold(ctx context.Context, work *workv1.ManifestWork) (*workv1.ManifestWork, error)
	// Release lets the hub drop a work that is being deleted.
	Release(ctx context.Context, work *workv1.ManifestWork) error
	// UpdateStatus replaces a work's status.
	UpdateStatus(ctx context.Context, work *workv1.ManifestWork, status *workv1.ManifestWorkStatus) (*workv1.ManifestWork, error)
	// Throttled returns how many writes are waiting for a rate limit.
	Throttled() int

	// Settled reports whether the handler has heard of all that the hub did before the last edit of
	// this work. If not, an object that the edit dropped may have been given to another work.
	Settled(name string) bool
	// ConfirmGone asks the hub itself whether it lacks a work. Only a clear answer is true.
	ConfirmGone(ctx context.Context, name string) (bool, error)
	// EvictionHeld asks whether the hub's owner has stopped evictions. It fails unless the hub answers.
	EvictionHeld(ctx context.Context) (bool, error)
}

// WorkHandler is what a WorkSource tells. Its methods are called one at a time, and do not block.
type WorkHandler interface {
	// Put gives a new or changed work, with its spec. One that has a deletionTimestamp is proof of
	// deletion: its objects go at once, and it stays until it is released.
	Put(work *workv1.ManifestWork)
	// Remove says that the hub does not have a work. That is no proof of deletion: objects that the
	// work still has wait for eviction.
	Remove(name string)
	// SetCurrent says whether every work on the hub has been Put, and changes are arriving.
	SetCurrent(current bool)
	// Receiving says that works are on their way, though none has arrived whole.
	Receiving()
	// Expects reports whether works of this hub have been applied, so that an empty list would take them all away.
	Expects() bool
}
