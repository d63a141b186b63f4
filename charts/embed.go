// Package charts embeds the Helm chart, for programs that render it without a checkout.
package charts

import "embed"

// FS holds the chart under "klusterlet/".
//
//go:embed all:klusterlet
var FS embed.FS
