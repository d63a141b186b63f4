package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// schemaOf returns what the API server defaults and validates a CRD's objects by.
func schemaOf(read func() ([]byte, error)) func() (*spec.Schema, error) {
	return sync.OnceValues(func() (*spec.Schema, error) {
		text, err := read()
		if err != nil {
			return nil, err
		}
		var crd struct {
			Spec struct {
				Versions []struct {
					Schema struct{ OpenAPIV3Schema spec.Schema }
				}
			}
		}
		if err := yaml.Unmarshal(text, &crd); err != nil {
			return nil, err
		}
		return &crd.Spec.Versions[0].Schema.OpenAPIV3Schema, nil
	})
}

// decode does to an object what the API server does on a strict create.
func (k kind[T]) decode(document json.RawMessage) (*T, error) {
	schema, err := k.schema()
	if err != nil {
		return nil, err
	}
	var object map[string]any
	problems, err := kjson.UnmarshalStrict(document, &object)
	if err != nil {
		return nil, err
	}
	// A status is no input, and may be that of a newer version.
	delete(object, "status")
	applyDefaults(object, schema)
	problems = append(problems, validate.NewSchemaValidator(schema, nil, "", strfmt.Default).Validate(object).Errors...)
	if document, err = json.Marshal(object); err != nil {
		return nil, err
	}
	typed := new(T)
	unknown, err := kjson.UnmarshalStrict(document, typed)
	problems = append(problems, unknown...)
	switch {
	case err != nil && len(problems) == 0:
		problems = append(problems, blame[T](object))
	case err == nil:
		// A work's namespace may be left to kubectl.
		meta := any(typed).(metav1.Object)
		namespaced := k.namespaced && meta.GetNamespace() != ""
		for _, invalid := range apivalidation.ValidateObjectMetaAccessor(meta, namespaced, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")) {
			problems = append(problems, invalid)
		}
	}
	if len(problems) == 0 {
		return typed, nil
	}
	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = strings.Replace(problem.Error(), " in body ", " ", 1)
	}
	slices.Sort(lines)
	metadata, _ := object["metadata"].(map[string]any)
	name, _ := metadata["name"].(string)
	return nil, fmt.Errorf("the %s %q is invalid:\n  %s", k.name, name, strings.Join(lines, "\n  "))
}

// applyDefaults drops null fields and fills in the defaults of missing ones.
func applyDefaults(value any, schema *spec.Schema) {
	switch value := value.(type) {
	case map[string]any:
		for name, property := range schema.Properties {
			switch {
			case value[name] != nil:
			case property.Default != nil:
				value[name] = runtime.DeepCopyJSONValue(property.Default)
			default:
				delete(value, name)
			}
			applyDefaults(value[name], &property)
		}
	case []any:
		for _, item := range value {
			if schema.Items != nil {
				applyDefaults(item, schema.Items.Schema)
			}
		}
	}
}

// blame names the field that keeps an object from being decoded. The decoders of durations and
// quantities do not say where they were, so each field is tried alone.
func blame[T any](object map[string]any) error {
	var search func(path []string, value any) error
	search = func(path []string, value any) error {
		alone := value
		for _, name := range slices.Backward(path) {
			alone = map[string]any{name: alone}
		}
		document, err := json.Marshal(alone)
		if err == nil {
			err = kjson.UnmarshalCaseSensitivePreserveInts(document, new(T))
		}
		if err == nil {
			return nil
		}
		var inner []error
		fields, _ := value.(map[string]any)
		for name, child := range fields {
			// The API's types end within this depth, and a wrong value may go far deeper.
			if len(path) < 8 {
				inner = append(inner, search(append(slices.Clone(path), name), child))
			}
		}
		inner = slices.DeleteFunc(inner, func(err error) bool { return err == nil })
		if len(inner) > 0 {
			return slices.MinFunc(inner, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
		}
		return errors.New(strings.Join(path, ".") + ": " + strings.TrimPrefix(err.Error(), "json: "))
	}
	return search(nil, object)
}
