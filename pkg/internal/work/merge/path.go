package merge

import (
	"iter"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Path leads to a value.
type Path = fieldpath.Path

func extend(path Path, element fieldpath.PathElement) Path { return append(slices.Clip(path), element) }

// pathsIn yields paths that may be kept. The set's own iterator reuses one.
func pathsIn(set *fieldpath.Set) iter.Seq[Path] {
	return func(yield func(Path) bool) {
		more := true
		set.Iterate(func(path Path) { more = more && yield(path.Copy()) })
	}
}

// Dotted spells a path without its list entries, as in "spec.ports.nodePort".
func Dotted(path Path) string {
	var names []string
	for _, element := range path {
		if element.FieldName != nil {
			names = append(names, *element.FieldName)
		}
	}
	return strings.Join(names, ".")
}

// Touches reports whether path is one of paths, or lies above or beneath one.
func Touches(paths []Path, path Path) bool {
	return slices.ContainsFunc(paths, func(other Path) bool {
		common := min(len(path), len(other))
		return path[:common].Equals(other[:common])
	})
}

// At returns the value at a path, or nil.
func At(obj map[string]any, path Path) any {
	value, _ := locate(obj, path)
	return value
}

// locate also returns the path with positions in place of keys.
func locate(value any, path Path) (any, Path) {
	indexed := make(Path, len(path))
	for depth, element := range path {
		if element.FieldName != nil {
			fields, _ := value.(map[string]any)
			value, indexed[depth] = fields[*element.FieldName], element
			continue
		}
		list, _ := value.([]any)
		i := position(list, element)
		if i < 0 || i >= len(list) {
			return nil, nil
		}
		value, indexed[depth] = list[i], fieldpath.IndexElement(i)
	}
	return value, indexed
}

func position(list []any, element fieldpath.PathElement) int {
	switch {
	case element.Index != nil:
		return *element.Index
	case element.Value != nil:
		return slices.IndexFunc(list, func(entry any) bool { return Equal(entry, (*element.Value).Unstructured()) })
	}
	var keys []string
	for _, field := range *element.Key {
		keys = append(keys, field.Name)
	}
	return slices.IndexFunc(list, func(entry any) bool { return keyOf(keys, entry, 0).Equals(element) })
}
