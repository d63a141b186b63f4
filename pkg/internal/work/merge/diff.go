package merge

import (
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Diff returns the paths at which two objects differ, in order. It looks into lists of equal length.
func Diff(a, b map[string]any) []Path { return diff(nil, a, b) }

func diff(path Path, a, b any) (paths []Path) {
	if Equal(a, b) {
		return nil
	}
	switch x := a.(type) {
	case map[string]any:
		if y, ok := b.(map[string]any); ok {
			names := slices.AppendSeq(slices.Collect(maps.Keys(x)), maps.Keys(y))
			slices.Sort(names)
			for _, name := range slices.Compact(names) {
				paths = append(paths, diff(extend(path, fieldpath.FieldNameElement(name)), x[name], y[name])...)
			}
			return paths
		}
	case []any:
		if y, ok := b.([]any); ok && len(x) == len(y) {
			for i := range x {
				paths = append(paths, diff(extend(path, fieldpath.IndexElement(i)), x[i], y[i])...)
			}
			return paths
		}
	}
	return []Path{path}
}

// Equal compares decoded JSON. A null field equals a missing one.
func Equal(a, b any) bool {
	switch x := a.(type) {
	case map[string]any:
		y, ok := b.(map[string]any)
		for name, value := range x {
			ok = ok && Equal(value, y[name])
		}
		for name, value := range y {
			ok = ok && (value == nil || x[name] != nil)
		}
		return ok
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, Equal)
	default:
		return reflect.DeepEqual(a, b)
	}
}
