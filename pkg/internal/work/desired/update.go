// Package desired works out what an object should be under its manifest's update strategy, and how
// the live object differs from that.
package desired

import (
	"iter"
	"maps"
	"slices"
	"strings"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

// History is what other manifests have said of an object.
type History struct {
	// Last is the manifest that the work last gave it, or the work that it has moved from. It is nil if that is not known.
	Last *manifest.Manifest
	// Delivered is true if the work has written to the object before, whether or not Last is known.
	Delivered bool
	// Others yields the manifests that other works have for it. It may be nil.
	Others iter.Seq[*manifest.Manifest]
}

// lastOr returns the last manifest's object, or else want, of which nothing counts as dropped.
func (h History) lastOr(want *object.Object) *object.Object {
	if h.Last != nil {
		if last, err := normalized(h.Last); err == nil {
			return last
		}
	}
	return want
}

// versions are the three that are merged.
type versions struct{ last, want, live *object.Object }

// Update is the write that makes an object what creating its manifest would give, apart from what
// the server and controllers have filled in.
type Update struct {
	// Body shares values with the live object.
	Body *object.Object
	// Added are the paths of what admission has added, which Body leaves out so that it is worked out
	// afresh. Filled are those of what others have filled in, which Body repeats.
	Added, Filled []merge.Path

	versions
	kind    kind
	history History
	owners  merge.Owners
	// repair is true if the manifest has not changed, and adopts if its last one was not given by an Update.
	repair, adopts bool
	// trustsAgent takes all that a work agent has set beyond the manifest for the server's defaults.
	trustsAgent bool
	// settled has the paths that Keep and Drop have decided on.
	settled map[string]bool
}

// NewUpdate returns the Update for a new or changed manifest.
func NewUpdate(m *manifest.Manifest, live *object.Object, history History) (*Update, error) {
	adopts := history.Last == nil || history.Last.Strategy.Type != workv1.UpdateStrategyTypeUpdate
	return (&Update{history: history, adopts: adopts}).prepare(m, live)
}

// NewRepair returns the Update that undoes edits, and nothing else.
func NewRepair(m *manifest.Manifest, live *object.Object) (*Update, error) {
	return (&Update{repair: true}).prepare(m, live)
}

func (u *Update) prepare(m *manifest.Manifest, live *object.Object) (*Update, error) {
	want, err := normalized(m)
	if err != nil {
		return nil, err
	}
	u.versions, u.kind, u.settled = versions{u.history.lastOr(want), want, live}, kindOf(m), map[string]bool{}
	var authored func(merge.Path) bool
	if u.adopts {
		authored = u.authorship()
	}
	u.owners = merge.OwnersOf(live.GetManagedFields(), authored)
	u.merge()
	return u, nil
}

// Keep has Body repeat the live values at some paths.
func (u *Update) Keep(paths ...merge.Path) { u.settle(paths, true) }

// Drop has Body leave them out.
func (u *Update) Drop(paths ...merge.Path) { u.settle(paths, false) }

func (u *Update) settle(paths []merge.Path, keep bool) {
	for _, path := range paths {
		u.settled[path.String()] = keep
	}
	u.merge()
}

func (u *Update) merge() {
	u.Added, u.Filled = nil, nil
	u.Body = &object.Object{Object: merge.Merge(content(u.last), content(u.want), content(u.live), u.owners, u.keeps)}
	for _, name := range envelope {
		if value, ok := u.live.Object[name]; ok {
			u.Body.Object[name] = value
		}
	}
	u.mergeMetadata()
	if u.kind.adjust != nil {
		u.kind.adjust(u.versions, u.Body)
	}
	u.keepClusterChoice()
	slices.SortFunc(u.Filled, merge.Path.Compare)
}

func isCABundle(path string) bool { return strings.HasSuffix(path, ".caBundle") }

// envelope is what a manifest's content does not replace.
var envelope = []string{"apiVersion", "kind", "metadata", "status"}

func content(obj *object.Object) map[string]any {
	fields := maps.Clone(obj.Object)
	for _, name := range envelope {
		delete(fields, name)
	}
	return fields
}
