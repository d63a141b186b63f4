package operatorapi

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/manifests"
)

// schema is the part of an OpenAPI schema that says which fields exist, and their defaults.
type schema struct {
	Properties map[string]schema `json:"properties"`
	Items      *schema           `json:"items"`
	Default    any               `json:"default"`
}

// crdDocument is the part of a CustomResourceDefinition that holds its schemas.
type crdDocument struct {
	Spec struct {
		Versions []struct {
			Name   string `json:"name"`
			Schema struct {
				OpenAPIV3Schema schema `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

func (d crdDocument) specSchema() schema {
	for _, version := range d.Spec.Versions {
		if version.Name == "v1" {
			return version.Schema.OpenAPIV3Schema.Properties["spec"]
		}
	}
	return schema{}
}

// supportedSchema is that of the CRD that this version ships.
var supportedSchema = sync.OnceValue(func() schema {
	var crd crdDocument
	source, err := manifests.FS.ReadFile("crds/klusterlets.yaml")
	if err == nil {
		err = yaml.Unmarshal(source, &crd)
	}
	if err != nil {
		panic(fmt.Sprintf("reading the embedded Klusterlet CRD: %v", err))
	}
	return crd.specSchema()
})

// FindUnsupportedFields returns the paths of the fields in a Klusterlet's spec that this version's schema lacks.
//
// A field whose value is the live CRD's default is left out: the user did not set it, and cannot remove it.
// getLiveCRD is called only if there is an unknown field, and may return nil.
func FindUnsupportedFields(klusterlet *unstructured.Unstructured, getLiveCRD func() *unstructured.Unstructured) []string {
	path, spec := field.NewPath("spec"), klusterlet.Object["spec"]
	unknown := findUnknownFields(path, spec, supportedSchema(), schema{})
	if len(unknown) == 0 {
		return nil
	}
	var live crdDocument
	if crd := getLiveCRD(); crd == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(crd.Object, &live) != nil {
		return unknown
	}
	return findUnknownFields(path, spec, supportedSchema(), live.specSchema())
}

func findUnknownFields(path *field.Path, value any, supported, live schema) (unknown []string) {
	switch value := value.(type) {
	case map[string]any:
		if supported.Properties == nil {
			return nil // The keys are the user's, as in a map of labels.
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if property, found := supported.Properties[name]; found {
				unknown = append(unknown, findUnknownFields(path.Child(name), value[name], property, live.Properties[name])...)
			} else if !isDefault(value[name], live.Properties[name]) {
				unknown = append(unknown, path.Child(name).String())
			}
		}
	case []any:
		for index, item := range value {
			unknown = append(unknown, findUnknownFields(path.Index(index), item, supported.itemSchema(), live.itemSchema())...)
		}
	}
	return unknown
}

func (s schema) itemSchema() schema {
	if s.Items == nil {
		return schema{}
	}
	return *s.Items
}

// isDefault reports whether value is what the API server fills in for a missing field of schema s.
func isDefault(value any, s schema) bool {
	defaults, isObject := s.Default.(map[string]any)
	fields, _ := value.(map[string]any)
	if !isObject {
		return s.Default != nil && reflect.DeepEqual(value, s.Default)
	}
	for name, child := range fields {
		if !reflect.DeepEqual(child, defaults[name]) && !isDefault(child, s.Properties[name]) {
			return false
		}
	}
	return true
}
