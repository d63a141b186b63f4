// Package operatorapi reads a Klusterlet whole: the fields that the API module has, those that were
// merged after its last release, and the names of those that this version does not implement.
package operatorapi

import (
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	operatorv1 "open-cluster-management.io/api/operator/v1"
)

// CRDName is the name of the Klusterlet's CustomResourceDefinition.
const CRDName = "klusterlets." + operatorv1.GroupName

// Klusterlet is the API module's type, and the fields that it lacks.
type Klusterlet struct {
	*operatorv1.Klusterlet
	Extensions Extensions
}

// Decode always returns a Klusterlet. The schema admits values that the Go types do not, such as a
// duration of a million years. The error names those, and the Klusterlet then lacks their section.
func Decode(obj *unstructured.Unstructured) (Klusterlet, error) {
	k, err := decodeModuleFields(obj)
	extensions, extensionsErr := decodeExtensions(obj)
	return Klusterlet{Klusterlet: k, Extensions: extensions}, errors.Join(err, extensionsErr)
}

func decodeModuleFields(obj *unstructured.Unstructured) (*operatorv1.Klusterlet, error) {
	k := &operatorv1.Klusterlet{}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, k) == nil {
		return k, nil
	}

	content := maps.Clone(obj.Object)
	spec, _, _ := unstructured.NestedMap(content, "spec")
	content["spec"] = spec
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(spec)) {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{key: spec[key]}, &operatorv1.KlusterletSpec{}); err != nil {
			errs = append(errs, field.Invalid(field.NewPath("spec", key), field.OmitValueType{}, err.Error()))
			delete(spec, key)
		}
	}
	k = &operatorv1.Klusterlet{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(content, k); err != nil {
		return k, err
	}
	return k, errs.ToAggregate()
}
