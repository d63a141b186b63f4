package gates

import (
	"testing"

	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/yaml"
)

func TestReadSettingsFindsAWorkGate(t *testing.T) {
	const enable, disable = "{feature: ManifestWorkExpectedOwner, mode: Enable}", "{feature: ManifestWorkExpectedOwner, mode: Disable}"
	for spec, expected := range map[string]bool{
		"{}": false,
		"{workConfiguration: {featureGates: [" + enable + "]}}":                          true,
		"{workConfiguration: {featureGates: [" + enable + ", " + disable + "]}}":         false,
		"{workConfiguration: {featureGates: [{feature: AnotherFeature, mode: Enable}]}}": false,
		"{registrationConfiguration: {featureGates: [" + enable + "]}}":                  false,
	} {
		k := &operatorv1.Klusterlet{}
		if err := yaml.UnmarshalStrict([]byte(spec), &k.Spec); err != nil {
			t.Fatal(err)
		}
		if actual := ReadSettings(k.Spec).Work[ManifestWorkExpectedOwner]; actual != expected {
			t.Errorf("spec %s: got %t, expected %t", spec, actual, expected)
		}
	}
}
