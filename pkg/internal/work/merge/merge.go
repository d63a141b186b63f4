// Package merge merges three versions of an object: the manifest that it was last given, the manifest
// now, and the live object.
//
// What the manifest has is set, and what it has dropped goes. The caller decides on the rest, and is
// told who set it.
package merge

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Value is a live value that the manifests do not settle.
type Value struct {
	Path Path
	Owners
	// Wanted is nil if no manifest has the value. Otherwise both have this one.
	Wanted any
}

// Merge returns want with the live values that keep approves. It changes none of its arguments, and
// its result shares values with them.
func Merge(last, want, live map[string]any, o Owners, keep func(Value) bool) map[string]any {
	return merger{keep}.fields(nil, last, want, live, o)
}

// Empty reports whether a value says nothing.
func Empty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

type merger struct{ keep func(Value) bool }

func (m merger) fields(path Path, last, want, live map[string]any, o Owners) map[string]any {
	out := make(map[string]any, len(want))
	for name, value := range want {
		if list, isList := value.([]any); value == nil || isList && len(list) == 0 && live[name] == nil {
			continue
		}
		out[name] = m.wanted(extend(path, fieldpath.FieldNameElement(name)), last[name], value, live[name], o.Field(name))
	}
	for name, value := range live {
		if want[name] != nil || value == nil {
			continue
		}
		if kept := m.unwanted(extend(path, fieldpath.FieldNameElement(name)), last[name], value, o.Field(name)); kept != nil {
			out[name] = kept
		}
	}
	return out
}

// wanted merges a value that the manifest has.
func (m merger) wanted(path Path, last, want, live any, o Owners) any {
	if live == nil || Equal(want, live) {
		return want
	}
	unchanged := Equal(last, want) || Empty(last) && Empty(want)
	if wantFields, isMap := want.(map[string]any); isMap {
		lastFields, _ := last.(map[string]any)
		liveFields, _ := live.(map[string]any)
		return m.fields(path, lastFields, wantFields, liveFields, o)
	}
	wantList, isList := want.([]any)
	lastList, _ := last.([]any)
	liveList, _ := live.([]any)
	keys, o := o.list()
	switch {
	case isList && keys != nil:
		return m.entries(path, keys, lastList, wantList, liveList, o)
	case !unchanged:
		return want
	case m.keep(Value{path, o, want}):
		return live
	case isList && len(wantList) == len(liveList):
		// Entries without keys can be told by their positions only while the manifest leaves them be.
		return m.entries(path, nil, lastList, wantList, liveList, o)
	}
	return want
}

func (m merger) entries(path Path, keys []string, last, want, live []any, o Owners) []any {
	wantInLast, wantInLive, lastInLive := pair(keys, want, last), pair(keys, want, live), pair(keys, last, live)
	out := slices.Clone(want)
	for i, j := range wantInLive {
		if j >= 0 {
			key := keyOf(keys, live[j], j)
			out[i] = m.wanted(extend(path, key), entryAt(last, wantInLast[i]), want[i], live[j], o.step(key))
		}
	}
	for j, entry := range live {
		if slices.Contains(wantInLive, j) || slices.Contains(lastInLive, j) {
			continue
		}
		if key := keyOf(keys, entry, j); m.keep(Value{Path: extend(path, key), Owners: o.step(key)}) {
			out = slices.Insert(out, min(j, len(out)), entry)
		}
	}
	return out
}

// unwanted returns what is kept of a live value that the manifest does not have, or nil.
func (m merger) unwanted(path Path, last, live any, o Owners) any {
	if last != nil && Empty(live) {
		// An empty value can mean much, as a selector does, and nobody has filled it in.
		return nil
	}
	var kept any
	switch live := live.(type) {
	case map[string]any:
		lastFields, _ := last.(map[string]any)
		byField := shared(path)
		if Empty(last) {
			byField = !o.whole() || o.granular
		}
		if len(live) > 0 && byField {
			kept = m.fields(path, lastFields, nil, live, o)
		}
	case []any:
		var keys []string
		if keys, o = o.list(); keys != nil {
			lastList, _ := last.([]any)
			kept = m.entries(path, keys, lastList, nil, live, o)
		}
	}
	switch {
	case kept == nil && Empty(last) && m.keep(Value{Path: path, Owners: o}):
		return live
	case Empty(kept):
		return nil
	}
	return kept
}

// shared reports whether a map only holds the values of several parties side by side. Dropping one
// from the manifest drops what the manifest had in it. Any other goes with all that is in it.
func shared(path Path) bool {
	name := Dotted(path[len(path)-1:])
	return len(path) == 1 || name == "metadata" || name == "labels" || name == "annotations"
}
