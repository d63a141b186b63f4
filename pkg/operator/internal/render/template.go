package render

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/manifests"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

// templates holds each template that has been used, as JSON, which decodes ten times as fast.
var templates sync.Map

// template returns a fresh copy of an embedded file. The files are part of the program and the
// tests decode them all, so a failure here is a bug and not an error to handle.
func template[T any](name string) *T {
	data, known := templates.Load(name)
	if !known {
		source, err := manifests.FS.ReadFile(name + ".yaml")
		must(name, err)
		data, err = yaml.YAMLToJSONStrict(source)
		must(name, err)
		templates.Store(name, data)
	}
	obj := new(T)
	must(name, json.Unmarshal(data.([]byte), obj))
	return obj
}

// Convert returns a typed object in the form that a Plan holds.
func Convert(kind kube.Kind, typed runtime.Object) *unstructured.Unstructured {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	must(string(kind), err)
	delete(content, "status")
	obj := &unstructured.Unstructured{Object: content}
	obj.SetGroupVersionKind(kind.Resource().GroupVersion().WithKind(string(kind)))
	return obj
}

func must(what string, err error) {
	if err != nil {
		panic(fmt.Sprintf("rendering %s: %v", what, err))
	}
}
