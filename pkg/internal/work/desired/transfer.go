package desired

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

func applyManager(m *manifest.Manifest) string {
	if m == nil || !m.ServerSide() {
		return ""
	}
	return cmp.Or(m.ApplyConfig().FieldManager, workv1.DefaultFieldManager)
}

// ManagedFieldsForApply returns the managedFields that make a server-side apply the owner of what
// the work set by another strategy or as another manager. Without them no apply would ever remove
// those fields. It returns nil if there is nothing to change.
func ManagedFieldsForApply(m *manifest.Manifest, live *object.Object, history History) []metav1.ManagedFieldsEntry {
	manager, lastManager, last := applyManager(m), applyManager(history.Last), &object.Object{}
	if manager != lastManager {
		last = history.lastOr(last)
	}
	fromUpdate := history.Last != nil && history.Last.Strategy.Type == workv1.UpdateStrategyTypeUpdate
	version := cmp.Or(last.GetAPIVersion(), live.GetAPIVersion())
	// What else a work agent has written are defaults, or left by a release that kept no copy.
	takesAll := (history.Delivered || history.Last != nil) && !kindOf(m).sealed && !history.Shared()
	return merge.Transfer(live.GetManagedFields(), manager, version, func(entry metav1.ManagedFieldsEntry, path merge.Path) bool {
		name := merge.Dotted(path)
		if entry.Subresource != "" || (prefixes{"metadata.ownerReferences", "metadata.finalizers", "status"}).cover(name) {
			return false
		}
		given := merge.At(last.Object, path)
		filled := isCABundle(name) || merge.Empty(given) && !merge.Empty(merge.At(live.Object, path))
		demanded := given != nil && !filled
		byUpdateStrategy := entry.Manager == workv1.DefaultFieldManager && entry.Operation == metav1.ManagedFieldsOperationUpdate
		if entry.Manager == lastManager || byUpdateStrategy {
			return takesAll || demanded
		}
		// Update leaves a field with whoever set it first, though the work has had the say since. That
		// includes a false or a zero, which the server does not store.
		return fromUpdate && !merge.IsAgent(entry.Manager) && (demanded || merge.At(live.Object, path) == nil)
	})
}

// AfterApply returns what a server-side apply of body makes of an object with the managedFields that
// ManagedFieldsForApply gave, before the server's defaults.
func AfterApply(body, live *object.Object, managed []metav1.ManagedFieldsEntry) *object.Object {
	managed = slices.Clone(managed)
	for i := range managed[:len(managed)-1] {
		managed[i].Manager = "another" // Even another work agent's fields stay.
	}
	return &object.Object{Object: merge.Merge(body.Object, body.Object, live.DeepCopy().Object, merge.OwnersOf(managed, nil), func(v merge.Value) bool {
		return v.Party != merge.Agent && v.Wanted == nil && !v.InAtomic
	})}
}
