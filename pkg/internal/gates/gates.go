// Package gates lists the agents' feature gates: those of the API module, and those merged after its last release.
package gates

import (
	"fmt"
	"maps"

	"k8s.io/component-base/featuregate"
	"open-cluster-management.io/api/feature"
	operatorv1 "open-cluster-management.io/api/operator/v1"
)

// ManifestWorkExpectedOwner makes the work agent enforce expectedOwner in a work's manifestConfigs.
const ManifestWorkExpectedOwner featuregate.Feature = "ManifestWorkExpectedOwner"

// NetworkPolicies is a registration gate that only the operator reads.
const NetworkPolicies featuregate.Feature = "NetworkPolicies"

// Specs maps each gate to its default and maturity.
type Specs = map[featuregate.Feature]featuregate.FeatureSpec

// Registration returns the registration agent's gates.
func Registration() Specs {
	return maps.Clone(feature.DefaultSpokeRegistrationFeatureGates)
}

// Work returns the work agent's gates.
func Work() Specs {
	specs := maps.Clone(feature.DefaultSpokeWorkFeatureGates)
	specs[ManifestWorkExpectedOwner] = featuregate.FeatureSpec{PreRelease: featuregate.Alpha}
	return specs
}

// Settings holds the gates that a Klusterlet sets.
type Settings struct {
	Registration, Work map[featuregate.Feature]bool
	// Unknown describes each gate that this version does not have.
	Unknown []string
}

// ReadSettings returns the gates in a Klusterlet's spec.
func ReadSettings(spec operatorv1.KlusterletSpec) Settings {
	var settings Settings
	read := func(section string, given []operatorv1.FeatureGate, known Specs) map[featuregate.Feature]bool {
		enabled := map[featuregate.Feature]bool{}
		for _, gate := range given {
			name := featuregate.Feature(gate.Feature)
			if _, found := known[name]; found {
				enabled[name] = gate.Mode == operatorv1.FeatureGateModeTypeEnable
			} else {
				settings.Unknown = append(settings.Unknown, fmt.Sprintf("%q in spec.%s.featureGates", gate.Feature, section))
			}
		}
		return enabled
	}
	if config := spec.RegistrationConfiguration; config != nil {
		known := Registration()
		known[NetworkPolicies] = featuregate.FeatureSpec{}
		settings.Registration = read("registrationConfiguration", config.FeatureGates, known)
	}
	if config := spec.WorkConfiguration; config != nil {
		settings.Work = read("workConfiguration", config.FeatureGates, Work())
	}
	return settings
}
