// Package workcopy keeps a copy of each work on the managed cluster, which says what its objects
// were last given. It is a cache: without it, an update treats an object as it does on adoption, and
// an agent that starts without a hub leaves the work alone.
package workcopy

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Copy is one work as it was last applied. It is stored as JSON: add fields, and never rename or reuse one.
type Copy struct {
	Name       string                  `json:"name"`
	UID        types.UID               `json:"uid"`
	Generation int64                   `json:"generation"`
	Spec       workv1.ManifestWorkSpec `json:"spec"`
	// ExpectedOwners are part of the spec, but the type of Spec cannot hold them.
	ExpectedOwners manifest.ExpectedOwners `json:"expectedOwners,omitempty"`
	// Annotations are those of the work that steer the agent.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Complete is true if the work is.
	Complete bool `json:"complete,omitempty"`
	// Resources has, for each of the spec's manifests, its resource if its object has taken it.
	Resources []string `json:"resources"`
	// Earlier is for the objects that still have a manifest of an earlier spec.
	Earlier []Earlier `json:"earlier,omitempty"`

	// last is built by the first call of Last.
	last map[object.ID]*manifest.Manifest
}

// Earlier is what one object was last given.
type Earlier struct {
	Object   workv1.ResourceIdentifier `json:"object"`
	Manifest json.RawMessage           `json:"manifest"`
	Strategy workv1.UpdateStrategy     `json:"strategy"`
}

// Last returns the manifest that an object was last given, or nil. Only its content and its
// strategy are set. The Copy may be nil.
func (c *Copy) Last(id object.ID) *manifest.Manifest {
	if c == nil {
		return nil
	}
	if c.last == nil {
		c.last = map[object.ID]*manifest.Manifest{}
		for _, m := range c.taken() {
			// A kind without namespaces ignores the manifest's.
			c.last[m.Ref.ID()], c.last[object.ID{Group: m.Ref.Group, Resource: m.Ref.Resource, Name: m.Ref.Name}] = m, m
		}
	}
	for _, e := range c.Earlier {
		if e.Object == identifier(id) {
			m := manifest.Parse(&workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: []workv1.Manifest{{RawExtension: runtime.RawExtension{Raw: e.Manifest}}}}})[0]
			m.Strategy = e.Strategy
			return m
		}
	}
	m := c.last[id]
	if m != nil {
		m.Strategy = manifest.ConfigFor(&c.Spec, id).Strategy
	}
	return m
}

// taken returns the manifests that their objects have taken, with their resources.
func (c *Copy) taken() (taken []*manifest.Manifest) {
	for i, m := range manifest.Parse(&c.Spec) {
		if i < len(c.Resources) && c.Resources[i] != "" {
			m.Ref.Group, m.Ref.Resource = m.Kind.Group, c.Resources[i]
			taken = append(taken, m)
		}
	}
	return taken
}

// Progress is how far a work has come.
type Progress struct {
	// Taken are the manifests that their objects have taken, and Behind the work's other objects.
	Taken    []*manifest.Manifest
	Behind   []object.ID
	Complete bool
}

// Annotations returns those of a work's annotations that a Copy keeps.
func Annotations(work *workv1.ManifestWork) map[string]string {
	kept := maps.Clone(work.Annotations)
	maps.DeleteFunc(kept, func(key, _ string) bool { return !strings.HasPrefix(key, names.Prefix) })
	if len(kept) == 0 {
		return nil // An empty map would hash differently.
	}
	return kept
}

// Next returns the Copy that follows this one, which may be nil.
func (c *Copy) Next(work *workv1.ManifestWork, progress Progress) *Copy {
	next := &Copy{
		Name: work.Name, UID: work.UID, Generation: work.Generation, Spec: work.Spec, Annotations: Annotations(work), ExpectedOwners: manifest.GetExpectedOwners(work),
		Complete: progress.Complete, Resources: make([]string, len(work.Spec.Workload.Manifests)),
	}
	for _, m := range progress.Taken {
		if !m.ReadOnly() {
			next.Resources[m.Ordinal] = m.Ref.Resource
		}
	}
	for _, id := range progress.Behind {
		if last := c.Last(id); last != nil {
			next.Earlier = append(next.Earlier, Earlier{identifier(id), last.Raw, last.Strategy})
		}
	}
	slices.SortFunc(next.Earlier, func(a, b Earlier) int {
		x, y := a.Object, b.Object
		return cmp.Or(cmp.Compare(x.Group, y.Group), cmp.Compare(x.Resource, y.Resource), cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
	return next
}

func identifier(id object.ID) workv1.ResourceIdentifier {
	return workv1.ResourceIdentifier{Group: id.Group, Resource: id.Resource, Namespace: id.Namespace, Name: id.Name}
}
