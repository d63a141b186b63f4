// Package inventory is the list, on an AppliedManifestWork, of the objects that a work may own.
//
// status.appliedResources lists the objects that are known to exist. An annotation lists them before
// they are created, so that a crash in between cannot leak one. Unlike the status, it can be written
// by the request that creates the AppliedManifestWork.
package inventory

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Annotation holds the stored form below. Add fields to it, and never rename or reuse one.
const Annotation = names.Prefix + "ledger"

type stored struct {
	Cluster string `json:"cluster"`
	// Spec is Inventory.Spec in hex.
	Spec string `json:"spec,omitempty"`
	// Objects maps "group/version/resource/namespace", then a name, to a manifest's hash in
	// hex, followed by orphanedMark if that applies.
	Objects map[string]map[string]string `json:"objects,omitempty"`
	// Complete has the same keys, and the sorted names of the objects that were complete.
	Complete map[string][]string `json:"complete,omitempty"`
	// Residues has the same keys and names as Objects, and an Entry's Residue in hex.
	Residues map[string]map[string]string `json:"residues,omitempty"`
}

const orphanedMark = ",orphaned"

// longest leaves room under the server's limit of 256 KiB for all annotations.
const longest = 200 << 10

// Inventory is one work's list.
type Inventory struct {
	// Cluster is the name under which the agent that wrote the inventory is known to its hub.
	Cluster string
	// Spec marks the spec that the agent last began to apply. An agent that does not know it drops it.
	Spec    object.Hash
	Entries map[object.ID]Entry
	// Itemized is true if the annotation that was read lists objects, as that of an outsize work does not.
	Itemized bool
}

// Entry is what is known of one object.
type Entry struct {
	Version string
	// UID is empty until the object has been seen.
	UID types.UID
	// ManifestHash is that of the manifest that the object was last given. It means nothing unless Annotated.
	ManifestHash object.Hash
	// Residue is the hash of the object's difference from that manifest which no write removes.
	// Storing it spares a dry run after each restart.
	Residue object.Hash
	// ExpectedOwner is checked before the object is deleted, unless it is nil. Package appliedwork stores it in the status.
	ExpectedOwner *object.ExpectedOwner
	// Orphaned is true if the work delivered the object, and left it without an owner on purpose.
	Orphaned bool
	// Complete is true if a rule found the object complete when it was last seen.
	Complete bool
	// Annotated is false for an entry that the reference implementation made.
	Annotated bool
}

// Ref locates a listed object.
func (e Entry) Ref(id object.ID) object.Ref {
	resource := schema.GroupVersionResource{Group: id.Group, Version: e.Version, Resource: id.Resource}
	return object.Ref{GroupVersionResource: resource, Namespace: id.Namespace, Name: id.Name}
}

// Read reads the inventory of an AppliedManifestWork, which may be nil.
func Read(applied *workv1.AppliedManifestWork) *Inventory {
	i := &Inventory{Entries: map[object.ID]Entry{}}
	if applied == nil {
		return i
	}
	var s stored
	// Without a readable annotation, the status alone counts.
	_ = json.Unmarshal([]byte(applied.Annotations[Annotation]), &s)
	spec, _ := strconv.ParseUint(s.Spec, 16, 64)
	i.Cluster, i.Spec, i.Itemized = s.Cluster, object.Hash(spec), len(s.Objects) > 0
	for collection, hashes := range s.Objects {
		parts := strings.Split(collection, "/")
		for name, text := range hashes {
			text, orphaned := strings.CutSuffix(text, orphanedMark)
			if hash, err := strconv.ParseUint(text, 16, 64); err == nil && len(parts) == 4 && name != "" {
				id := object.ID{Group: parts[0], Resource: parts[2], Namespace: parts[3], Name: name}
				_, complete := slices.BinarySearch(s.Complete[collection], name)
				residue, _ := strconv.ParseUint(s.Residues[collection][name], 16, 64)
				i.Entries[id] = Entry{
					Version: parts[1], ManifestHash: object.Hash(hash), Residue: object.Hash(residue), Orphaned: orphaned, Complete: complete, Annotated: true,
				}
			}
		}
	}
	for _, r := range applied.Status.AppliedResources {
		if r.Name == "" || r.Resource == "" {
			continue
		}
		id := object.ID{Group: r.Group, Resource: r.Resource, Namespace: r.Namespace, Name: r.Name}
		entry := i.Entries[id]
		entry.Version, entry.UID = r.Version, types.UID(r.UID)
		i.Entries[id] = entry
	}
	return i
}

// Encode returns the annotation's value. The objects of an outsize work are left out: any that a
// crash then loses are still collected as garbage when the work goes.
func (i *Inventory) Encode() string {
	s := stored{Cluster: i.Cluster, Objects: map[string]map[string]string{}, Complete: map[string][]string{}, Residues: map[string]map[string]string{}}
	if i.Spec != 0 {
		s.Spec = strconv.FormatUint(uint64(i.Spec), 16)
	}
	for id, r := range i.Entries {
		if !r.Annotated {
			continue
		}
		collection := strings.Join([]string{id.Group, r.Version, id.Resource, id.Namespace}, "/")
		if s.Objects[collection] == nil {
			s.Objects[collection] = map[string]string{}
		}
		s.Objects[collection][id.Name] = strconv.FormatUint(uint64(r.ManifestHash), 16)
		if r.Orphaned {
			s.Objects[collection][id.Name] += orphanedMark
		}
		// A Secret's would be a digest of its values.
		if r.Residue != 0 && id.Resource != "secrets" {
			if s.Residues[collection] == nil {
				s.Residues[collection] = map[string]string{}
			}
			s.Residues[collection][id.Name] = strconv.FormatUint(uint64(r.Residue), 16)
		}
		if r.Complete {
			s.Complete[collection] = append(s.Complete[collection], id.Name)
		}
	}
	for _, complete := range s.Complete {
		slices.Sort(complete)
	}
	data, _ := json.Marshal(s) // Strings always encode.
	if len(data) > longest {
		s.Residues = nil
		data, _ = json.Marshal(s)
	}
	if len(data) > longest {
		data, _ = json.Marshal(stored{Cluster: s.Cluster, Spec: s.Spec})
	}
	return string(data)
}

// Resources returns status.appliedResources.
func (i *Inventory) Resources() []workv1.AppliedManifestResourceMeta {
	var resources []workv1.AppliedManifestResourceMeta
	for id, r := range i.Entries {
		if r.UID != "" {
			resources = append(resources, workv1.AppliedManifestResourceMeta{
				ResourceIdentifier: workv1.ResourceIdentifier{Group: id.Group, Resource: id.Resource, Namespace: id.Namespace, Name: id.Name},
				Version:            r.Version, UID: string(r.UID),
			})
		}
	}
	slices.SortFunc(resources, func(a, b workv1.AppliedManifestResourceMeta) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return resources
}
