// Package object names, hashes and reads Kubernetes objects of any kind. Like all the packages beside
// it, it makes no request, so the plugin can share it with the agent.
package object

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
)

// Object is a live object or a decoded manifest.
type Object = unstructured.Unstructured

// Decode decodes an object's JSON.
func Decode(data []byte) (*Object, error) {
	obj := &Object{}
	if err := json.Unmarshal(data, &obj.Object); err != nil {
		return nil, err
	}
	return obj, nil
}

// Ref locates an object or, without a name, a collection.
type Ref struct {
	schema.GroupVersionResource
	Namespace, Name string
}

// ID is a Ref without the version: one object has one ID, however it is read.
type ID struct {
	Group, Resource, Namespace, Name string
}

// ID drops the version.
func (r Ref) ID() ID { return ID{r.Group, r.Resource, r.Namespace, r.Name} }

// Collection drops the name.
func (r Ref) Collection() Ref { return r.Named("") }

// Named is the object of that name in r's collection.
func (r Ref) Named(name string) Ref {
	r.Name = name
	return r
}

// String reads like "deployments.apps default/web".
func (r Ref) String() string {
	s := r.GroupResource().String() + " "
	if r.Namespace != "" {
		s += r.Namespace + "/"
	}
	return s + r.Name
}

// Path returns the segments of the URL path.
func (r Ref) Path() []string {
	path := []string{"apis", r.Group, r.Version}
	if r.Group == "" {
		path = []string{"api", r.Version}
	}
	if r.Namespace != "" {
		path = append(path, "namespaces", r.Namespace)
	}
	return append(path, r.Resource, r.Name)
}

// Collection is the Ref of a resource in all namespaces, or in none.
func Collection(group, version, resource string) Ref {
	return Ref{GroupVersionResource: schema.GroupVersionResource{Group: group, Version: version, Resource: resource}}
}
