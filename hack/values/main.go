// Command values writes the chart's values.schema.json and README.md from its values.yaml.
//
// A key with a "# -- " comment is a value, whose type is its default's. Any other key is a group,
// which takes no keys but those listed. A "# @schema" line after the comment narrows a value:
//
//	text        a string, or what YAML makes of one without quotes; the templates sort those out
//	strings     a map of strings
//	duration    a Go duration, or empty
//	spec.FIELD  that field of the Klusterlet CRD
//	{...}       JSON Schema keywords
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const chart = "charts/klusterlet"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "values:", err)
		os.Exit(1)
	}
}

func run() error {
	values, err := readValues(filepath.Join(chart, "values.yaml"))
	if err != nil {
		return err
	}
	spec, err := readSpecSchema(filepath.Join(chart, "crds", "klusterlets.yaml"))
	if err != nil {
		return err
	}
	root, err := newSchema(values, spec)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(chart, "values.schema.json"), append(data, '\n'), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(chart, "README.md"), readme(values), 0o644)
}
