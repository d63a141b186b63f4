package main

import (
	"fmt"
	"strings"
)

const introduction = `<!-- Generated from values.yaml by "make generate". -->

# The klusterlet chart

Installs the klusterlet operator and a Klusterlet, which joins the cluster to an Open Cluster
Management hub. It works with Helm 3 and 4, and accepts every value of the reference
implementation's chart. The project's docs/installing.md and docs/migrating.md have the steps.

An unknown key is refused. So is a name, tag or password that YAML has read as a number or a
boolean: put it in quotes, or use --set-string.

## Values

| Value | Default | Meaning |
|---|---|---|
`

// longestDefault keeps the table narrow.
const longestDefault = 40

func readme(values []value) []byte {
	text := []byte(introduction)
	for _, v := range values {
		shown := "`" + v.defaultJSON + "`"
		if len(v.defaultJSON) > longestDefault {
			shown = "see [values.yaml](values.yaml)"
		}
		text = fmt.Appendf(text, "| `%s` | %s | %s |\n", strings.Join(v.path, "."), shown, v.description)
	}
	return text
}
