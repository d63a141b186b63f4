package object

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"
)

// Outline lets the works that share an object tell, without decoding it, that no more happened than
// that one of them came or went.
type Outline struct {
	// Works are the AppliedManifestWorks that own the object.
	Works []types.UID
	// Rest hashes all else but the resource version and the managed fields.
	Rest Hash
}

// OutlineOf outlines an object, and leaves it as it is.
func OutlineOf(obj *Object) *Outline {
	o := &Outline{}
	var others []any
	for _, r := range obj.GetOwnerReferences() {
		if IsWork(r) {
			o.Works = append(o.Works, r.UID)
		} else {
			others = append(others, r)
		}
	}
	body := maps.Clone(obj.Object)
	metadata, _ := body["metadata"].(map[string]any)
	metadata = maps.Clone(metadata)
	delete(body, "metadata")
	for _, key := range []string{"ownerReferences", "resourceVersion", "managedFields"} {
		delete(metadata, key)
	}
	o.Rest = HashJSON(body, metadata, others)
	return o
}
