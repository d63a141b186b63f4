package render

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/component-base/featuregate"
	"open-cluster-management.io/api/feature"

	"example.com/klusterlet/pkg/internal/gates"
)

// gateFlags leaves out gates at their default, which an older agent may not know.
func gateFlags(set map[featuregate.Feature]bool, specs gates.Specs) []string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if spec, forwarded := specs[name]; forwarded && spec.Default != set[name] {
			args = append(args, fmt.Sprintf("--feature-gates=%s=%t", name, set[name]))
		}
	}
	return args
}

// NetworkPolicies reports whether the Klusterlet asks for them.
func (c *Config) NetworkPolicies() bool {
	return c.gates.Registration[gates.NetworkPolicies]
}

// enabled reports whether a gate of the registration agent is on.
func (c *Config) enabled(gate featuregate.Feature) bool {
	on, set := c.gates.Registration[gate]
	return on || !set && gates.Registration()[gate].Default
}

func (c *Config) multipleHubs() bool {
	return c.gates.Registration[feature.MultipleHubs]
}
