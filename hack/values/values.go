package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type value struct {
	path              []string
	description, hint string
	// kind is the default's JSON Schema type, and defaultJSON the default itself.
	kind, defaultJSON string
}

var kinds = map[string]string{"!!str": "string", "!!int": "integer", "!!bool": "boolean", "!!seq": "array", "!!map": "object"}

func readValues(file string) ([]value, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return readGroup(document.Content[0], nil)
}

func readGroup(group *yaml.Node, parent []string) ([]value, error) {
	var values []value
	for pair := range slices.Chunk(group.Content, 2) {
		key, node := pair[0], pair[1]
		path := append(slices.Clone(parent), key.Value)
		comment, described := strings.CutPrefix(key.HeadComment, "# -- ")
		if !described {
			if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
				return nil, fmt.Errorf("line %d: %s has no \"# -- \" comment", key.Line, strings.Join(path, "."))
			}
			members, err := readGroup(node, path)
			if err != nil {
				return nil, err
			}
			values = append(values, members...)
			continue
		}
		var decoded any
		if err := node.Decode(&decoded); err != nil {
			return nil, err
		}
		defaultJSON, err := json.Marshal(decoded)
		if err != nil {
			return nil, err
		}
		description, hint, _ := strings.Cut(strings.ReplaceAll(comment, "\n# ", " "), " @schema ")
		values = append(values, value{path, description, hint, kinds[node.ShortTag()], string(defaultJSON)})
	}
	return values, nil
}
