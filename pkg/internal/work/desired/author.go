package desired

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/value"

	"example.com/klusterlet/pkg/internal/work/merge"
)

// authorship returns the test for a path whose owner has delivered the object, and not just filled something in.
func (u *Update) authorship() func(merge.Path) bool {
	managed := u.live.GetManagedFields()
	agentCreated := merge.Owned(managed, merge.IsAgent, isSpec)
	evident := func(path merge.Path) bool {
		// Whoever adds to an entry of an atomic list comes to own the list.
		_, isList := merge.At(u.want.Object, path).([]any)
		return u.demands(path) && (!isList || !agentCreated)
	}
	if agentCreated || merge.Owned(managed, func(string) bool { return true }, evident) {
		return evident
	}
	// The last tool's manifest had nothing in common with this one, and so all that is there is that tool's.
	return func(path merge.Path) bool { return isContent(path) && merge.At(u.want.Object, path[:1]) != nil }
}

// demands reports whether the manifest has a value at a path that nobody would own for another reason.
func (u *Update) demands(path merge.Path) bool {
	name, wanted := merge.Dotted(path), merge.At(u.want.Object, path)
	_, isMap := wanted.(map[string]any)
	switch {
	case isSpec(path):
		// Only the object's creator owns it.
		return wanted != nil
	case !isContent(path), merge.Empty(wanted), isCABundle(name), isEntryKey(path):
		return false
	}
	// Whoever is first to put something into a map or a list is recorded as its owner.
	return !isMap && (len(path) > 1 || !u.kind.delegated.cover(name))
}

func isSpec(path merge.Path) bool { return len(path) == 1 && merge.Dotted(path) == "spec" }

func isContent(path merge.Path) bool { return !slices.Contains(envelope, merge.Dotted(path[:1])) }

// isEntryKey is true of what a server-side apply must repeat in order to fill in a list's entry.
func isEntryKey(path merge.Path) bool {
	if len(path) < 2 || path[len(path)-2].Key == nil || path[len(path)-1].FieldName == nil {
		return false
	}
	return slices.ContainsFunc(*path[len(path)-2].Key, func(key value.Field) bool { return key.Name == *path[len(path)-1].FieldName })
}
