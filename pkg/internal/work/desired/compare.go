package desired

import (
	"maps"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/ignore"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Difference is how an object seems to depart from its manifest. Some differences are the server's
// doing, such as a default, 1 for "1000m", or a mutating webhook's, and no write would remove them.
type Difference struct {
	Paths []merge.Path
	// Hash covers the paths and their live values. It is zero if there are none.
	Hash object.Hash
}

// Compare compares an object with the manifest that was applied to it. What a work agent has set
// beyond the manifest differs too: that may be a default, but also another work's doing.
func Compare(m *manifest.Manifest, live *object.Object) (Difference, error) {
	paths, err := differingPaths(m, live, false)
	d := Difference{Paths: paths}
	var values []any
	for _, path := range paths {
		values = append(values, path.String(), merge.At(live.Object, path))
	}
	if len(values) > 0 {
		d.Hash = object.HashJSON(values...)
	}
	return d, err
}

// Edits returns where a difference is an edit, given what a dry run of the repair made of the object.
// That is nil if the server refused it, and then all counts that cannot be a default.
func Edits(m *manifest.Manifest, live, repaired *object.Object, d Difference) []merge.Path {
	if repaired == nil {
		paths, _ := differingPaths(m, live, true) // Compare has not failed.
		return paths
	}
	// A webhook may change something else with every write.
	return slices.DeleteFunc(merge.Diff(essence(repaired).Object, essence(live).Object), func(path merge.Path) bool { return !merge.Touches(d.Paths, path) })
}

// Changes returns where two states of an object differ, apart from its status and what the server keeps in its metadata.
func Changes(before, after *object.Object) []merge.Path {
	a, b := essence(before), essence(after)
	a.SetFinalizers(before.GetFinalizers())
	b.SetFinalizers(after.GetFinalizers())
	return merge.Diff(a.Object, b.Object)
}

func differingPaths(m *manifest.Manifest, live *object.Object, trustsAgent bool) ([]merge.Path, error) {
	switch m.Strategy.Type {
	case workv1.UpdateStrategyTypeCreateOnly:
		return nil, nil
	case workv1.UpdateStrategyTypeServerSideApply:
		applied, reduced, err := predictApply(m, live, trustsAgent)
		if err != nil {
			return nil, err
		}
		return merge.Diff(applied.Object, reduced.Object), nil
	}
	u, err := (&Update{repair: true, trustsAgent: trustsAgent}).prepare(m, live)
	if err != nil {
		return nil, err
	}
	return merge.Diff(u.Body.Object, live.Object), nil
}

// predictApply returns live with and without the manifest applied, both less the ignored fields.
func predictApply(m *manifest.Manifest, live *object.Object, trustsAgent bool) (applied, reducedLive *object.Object, err error) {
	p, err := prepareApply(m)
	if err != nil {
		return nil, nil, err
	}
	want, have := p.reduced, essence(live)
	if want.Object, err = ignore.Remove(want.Object, p.ignored, workv1.IgnoreFieldsConditionOnSpokeChange); err != nil {
		return nil, nil, err
	}
	for _, condition := range []workv1.IgnoreFieldsCondition{workv1.IgnoreFieldsConditionOnSpokePresent, workv1.IgnoreFieldsConditionOnSpokeChange} {
		// A selector that fits the manifest need not fit the live object. The dry run then decides.
		if reduced, err := ignore.Remove(have.Object, p.ignored, condition); err == nil {
			have.Object = reduced
		}
	}
	if m.IsSecret() {
		// Under server-side apply stringData simply wins, and the dry run decides.
		_ = foldStringData(want)
	}
	fields := essence(want).Object
	return &object.Object{Object: merge.Merge(fields, fields, have.Object, merge.OwnersOf(live.GetManagedFields(), nil), func(v merge.Value) bool {
		if v.Party == merge.Agent {
			return v.Wanted == nil && trustsAgent
		}
		return v.Wanted == nil && !v.InAtomic
	})}, have, nil
}

// essence is the part of an object that can drift. It shares values with the object.
func essence(obj *object.Object) *object.Object {
	out := &object.Object{Object: maps.Clone(obj.Object)}
	delete(out.Object, "status")
	delete(out.Object, "metadata")
	out.SetName(obj.GetName())
	out.SetLabels(mergeKeys(obj.GetLabels(), nil))
	out.SetAnnotations(mergeKeys(obj.GetAnnotations(), nil))
	return out
}
