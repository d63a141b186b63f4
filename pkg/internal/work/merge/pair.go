package merge

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// keyValue returns one of an entry's keys. A port's protocol is the only key with a default in
// Kubernetes' own kinds.
func keyValue(entry any, key string) any {
	fields, _ := entry.(map[string]any)
	if key == "protocol" && (fields[key] == nil || fields[key] == "") {
		return "TCP"
	}
	return fields[key]
}

// keyOf returns the step to an entry of a list: by its keys, or by its position if there are none.
func keyOf(keys []string, entry any, position int) fieldpath.PathElement {
	if keys == nil {
		return fieldpath.IndexElement(position)
	}
	var pairs []any
	for _, key := range keys {
		if value := keyValue(entry, key); value != nil {
			pairs = append(pairs, key, value)
		}
	}
	return fieldpath.KeyElementByFields(pairs...)
}

// pair returns, for each wanted entry, the position of its counterpart in a list, or -1. An entry
// that leaves a key to a default that we do not know takes what the others have left.
func pair(keys []string, wanted, list []any) []int {
	positions, taken := slices.Repeat([]int{-1}, len(wanted)), make([]bool, len(list))
	for _, exactly := range []bool{true, false} {
		for i, want := range wanted {
			for j := 0; j < len(list) && positions[i] < 0; j++ {
				differs := func(key string) bool {
					value := keyValue(want, key)
					return (exactly || value != nil) && !Equal(value, keyValue(list[j], key))
				}
				if !taken[j] && !slices.ContainsFunc(keys, differs) {
					positions[i], taken[j] = j, true
				}
			}
		}
	}
	return positions
}

// entryAt returns nil for a position of -1.
func entryAt(list []any, position int) any {
	if position < 0 {
		return nil
	}
	return list[position]
}
