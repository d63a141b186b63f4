// Package manifests holds the templates of the agents' objects. Each is plain YAML with no
// placeholder: the operator decodes it and sets names and fields in Go.
package manifests

import "embed"

// FS holds the templates.
//
//go:embed agent crds networkpolicies roles
var FS embed.FS
