package desired

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Keys are some of an object's labels and annotations. A nil value stands for the key's removal.
type Keys struct{ Labels, Annotations map[string]*string }

// Empty reports whether there are none.
func (k Keys) Empty() bool { return len(k.Labels)+len(k.Annotations) == 0 }

// keysBy builds Keys from a function of "labels" or "annotations".
func keysBy(of func(field string) map[string]*string) Keys {
	return Keys{of("labels"), of("annotations")}
}

func keysIn(obj *object.Object, field string) map[string]string {
	keys, _, _ := unstructured.NestedNullCoercingStringMap(obj.Object, "metadata", field)
	return keys
}

// mergeKeys lays labels or annotations over live ones. A key that ends in a dash removes its namesake.
func mergeKeys(live, want map[string]string) map[string]string {
	out := map[string]string{}
	maps.Copy(out, live)
	for key := range want {
		if name, remove := strings.CutSuffix(key, "-"); remove {
			delete(out, name)
		}
	}
	for key, value := range want {
		if !strings.HasSuffix(key, "-") {
			out[key] = value
		}
	}
	if len(out) == 0 {
		return nil
	}
	return out
}

func (u *Update) mergeMetadata() {
	metadata, _ := u.live.Object["metadata"].(map[string]any)
	u.Body.Object["metadata"] = maps.Clone(metadata)
	u.Body.SetLabels(mergeKeys(u.keysLeft("labels"), u.want.GetLabels()))
	u.Body.SetAnnotations(mergeKeys(u.keysLeft("annotations"), u.want.GetAnnotations()))
	if u.repair || u.live.GetDeletionTimestamp() != nil {
		return
	}
	wanted := u.want.GetFinalizers()
	finalizers := slices.DeleteFunc(u.live.GetFinalizers(), func(f string) bool {
		return slices.Contains(u.last.GetFinalizers(), f) && !slices.Contains(wanted, f)
	})
	for _, f := range wanted {
		if !slices.Contains(finalizers, f) {
			finalizers = append(finalizers, f)
		}
	}
	if !slices.Equal(finalizers, u.live.GetFinalizers()) {
		u.Body.SetFinalizers(finalizers)
	}
}

// keysLeft returns the live labels or annotations, less those that a work set and none wants any more.
func (u *Update) keysLeft(field string) map[string]string {
	live := keysIn(u.live, field)
	if u.repair {
		return live
	}
	last, want, owners := keysIn(u.last, field), keysIn(u.want, field), u.owners.Field("metadata").Field(field)
	tracked := len(u.live.GetManagedFields()) > 0
	var ours []string
	for key := range live {
		_, wanted := want[key]
		_, hadIt := last[key]
		switch owner := owners.Field(key); {
		case wanted:
		case hadIt, owner.Party == merge.Agent && !owner.InAtomic:
			ours = append(ours, key)
		case tracked && owner.Party <= merge.Agent && !u.keeps(merge.Value{Path: fieldpath.MakePathOrDie("metadata", field, key)}):
			delete(live, key)
		}
	}
	for _, key := range u.history.unwanted(field, ours) {
		delete(live, key)
	}
	return live
}

// unwanted returns those of the labels or annotations that no other work's manifest has.
func (h History) unwanted(field string, keys []string) []string {
	if len(keys) == 0 || h.Others == nil {
		return keys
	}
	for other := range h.Others {
		if obj, err := normalized(other); err == nil {
			theirs := keysIn(obj, field)
			keys = slices.DeleteFunc(keys, func(key string) bool { _, wanted := theirs[key]; return wanted })
		}
		if len(keys) == 0 {
			break
		}
	}
	return keys
}

// Shared reports whether another work has a manifest for the object.
func (h History) Shared() bool {
	if h.Others != nil {
		for range h.Others {
			return true
		}
	}
	return false
}

// Leftovers returns the removal of the labels and annotations that a work takes with it when it
// leaves an object to other works.
func Leftovers(live *object.Object, history History) Keys {
	if history.Last == nil || !history.Shared() {
		return Keys{}
	}
	last, err := history.Last.Object()
	if err != nil {
		return Keys{}
	}
	return keysBy(func(field string) map[string]*string {
		removals, present := map[string]*string{}, keysIn(live, field)
		for _, key := range history.unwanted(field, slices.Collect(maps.Keys(keysIn(last, field)))) {
			if _, ok := present[key]; ok {
				removals[key] = nil
			}
		}
		return removals
	})
}

// OthersKeys returns the labels and annotations that an update would leave, and that are not the
// manifest's or the server's.
func OthersKeys(m *manifest.Manifest, live *object.Object, history History) (Keys, error) {
	u, err := NewUpdate(m, live, history)
	if err != nil {
		return Keys{}, err
	}
	u.kind.sealed = false
	u.merge()
	return keysBy(func(field string) map[string]*string {
		others, want := map[string]*string{}, keysIn(u.want, field)
		for key, value := range keysIn(u.Body, field) {
			if wanted, ok := want[key]; !ok || wanted != value {
				others[key] = &value
			}
		}
		return others
	}), nil
}
