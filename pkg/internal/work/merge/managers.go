package merge

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"example.com/klusterlet/pkg/internal/work/object"
)

// Editor returns the latest field manager, other than a work agent, to own one of the paths that Diff gave.
func Editor(live *object.Object, paths []Path) string {
	var latest metav1.ManagedFieldsEntry
	for _, entry := range live.GetManagedFields() {
		if !IsAgent(entry.Manager) && !entry.Time.Before(latest.Time) && touchesAny(live, slices.Collect(pathsIn(fieldsOf(entry).Leaves())), paths) {
			latest = entry
		}
	}
	return latest.Manager
}

// AgentWrote reports whether a work agent has set a value at one of the paths that Diff gave. To have
// made the map or list that holds a value is not to have set it.
func AgentWrote(live *object.Object, paths []Path) bool {
	all, agents := fieldpath.NewSet(), fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		fields := fieldsOf(entry)
		all = all.Union(fields)
		if IsAgent(entry.Manager) {
			agents = agents.Union(fields)
		}
	}
	values := slices.Collect(pathsIn(all.Leaves().Intersection(agents)))
	return touchesAny(live, slices.DeleteFunc(values, func(path Path) bool { return Empty(At(live.Object, path)) }), paths)
}

func touchesAny(live *object.Object, owned, paths []Path) bool {
	return slices.ContainsFunc(owned, func(path Path) bool {
		_, indexed := locate(live.Object, path)
		return indexed != nil && Touches(paths, indexed)
	})
}

// Transfer returns managedFields in which the paths that moves approves belong to a manager's
// server-side applies, and to nobody else. It returns nil if there are none. apiVersion is that of the paths.
func Transfer(managed []metav1.ManagedFieldsEntry, manager, apiVersion string, moves func(metav1.ManagedFieldsEntry, Path) bool) []metav1.ManagedFieldsEntry {
	var out []metav1.ManagedFieldsEntry
	heir := metav1.ManagedFieldsEntry{Manager: manager, APIVersion: apiVersion, Operation: metav1.ManagedFieldsOperationApply, FieldsType: "FieldsV1"}
	moved := fieldpath.NewSet()
	for _, entry := range managed {
		if entry.Manager == manager && entry.Operation == heir.Operation && entry.Subresource == "" {
			heir = entry
			continue
		}
		left := fieldpath.NewSet()
		for path := range pathsIn(fieldsOf(entry)) {
			if moves(entry, path) {
				moved.Insert(path)
			} else {
				left.Insert(path)
			}
		}
		if !left.Empty() {
			out = append(out, withFields(entry, left))
		}
	}
	if moved.Empty() {
		return nil
	}
	return append(out, withFields(heir, moved.Union(fieldsOf(heir))))
}

func withFields(entry metav1.ManagedFieldsEntry, fields *fieldpath.Set) metav1.ManagedFieldsEntry {
	data, _ := fields.ToJSON() // They were decoded from JSON.
	entry.FieldsV1 = &metav1.FieldsV1{}
	_ = entry.FieldsV1.UnmarshalJSON(data)
	return entry
}
