package main

import (
	"fmt"
	"os"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// A schema holds JSON Schema keywords. Every type also allows null, which is how Helm unsets a value.
type schema map[string]any

func newGroup() schema {
	return schema{"type": []string{"object", "null"}, "additionalProperties": false, "properties": schema{}}
}

func (s schema) properties() schema { return s["properties"].(schema) }

func newSchema(values []value, spec apiextensionsv1.JSONSchemaProps) (schema, error) {
	root := newGroup()
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	for _, v := range values {
		group, last := root, len(v.path)-1
		for _, name := range v.path[:last] {
			if group.properties()[name] == nil {
				group.properties()[name] = newGroup()
			}
			group = group.properties()[name].(schema)
		}
		leaf, err := valueSchema(v, spec)
		if err != nil {
			return nil, fmt.Errorf("@schema of %s: %w", strings.Join(v.path, "."), err)
		}
		leaf["description"] = v.description
		group.properties()[v.path[last]] = leaf
	}
	return root, nil
}

func valueSchema(v value, spec apiextensionsv1.JSONSchemaProps) (schema, error) {
	s := schema{"type": []string{v.kind, "null"}}
	if v.kind == "integer" {
		// The reference implementation's chart takes a number in quotes too.
		s = schema{"type": []string{"integer", "string", "null"}, "pattern": "^(0|[1-9][0-9]*)$"}
	}
	switch field, fromCRD := strings.CutPrefix(v.hint, "spec."); {
	case v.hint == "":
	case v.hint == "text":
		s["type"] = []string{"string", "number", "boolean", "null"}
	case v.hint == "strings":
		s["additionalProperties"] = schema{"type": []string{"string", "null"}}
	case v.hint == "duration":
		s["pattern"] = `^([0-9]+(\.[0-9]+)?(ms|s|m|h))*$`
	case fromCRD:
		props, ok := spec.Properties[field]
		if !ok {
			return nil, fmt.Errorf("the CRD has no %s", v.hint)
		}
		return crdSchema(props), nil
	default:
		return s, yaml.Unmarshal([]byte(v.hint), &s)
	}
	return s, nil
}

// crdSchema refuses the mistyped keys that the API server would drop in silence. It requires none,
// because the server fills in defaults first.
func crdSchema(props apiextensionsv1.JSONSchemaProps) schema {
	s := schema{"type": []string{props.Type, "null"}}
	switch {
	case props.XIntOrString:
		s["type"] = []string{"string", "number", "null"}
	case len(props.Properties) > 0:
		s = newGroup()
		for name, property := range props.Properties {
			s.properties()[name] = crdSchema(property)
		}
	case props.AdditionalProperties != nil:
		s["additionalProperties"] = crdSchema(*props.AdditionalProperties.Schema)
	case props.Items != nil:
		s["items"] = crdSchema(*props.Items.Schema)
	case props.Enum != nil:
		s["enum"] = append(props.Enum, apiextensionsv1.JSON{})
	case props.Pattern != "":
		s["pattern"] = props.Pattern
	case props.Minimum != nil:
		s["minimum"] = props.Minimum
	}
	return s
}

func readSpecSchema(file string) (apiextensionsv1.JSONSchemaProps, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	data, err := os.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(data, &crd)
	}
	if err != nil {
		return apiextensionsv1.JSONSchemaProps{}, err
	}
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"], nil
}
