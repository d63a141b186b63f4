package input

import (
	"strings"
	"testing"
)

func TestWorksNamesInvalidFields(t *testing.T) {
	const config = "{manifestConfigs: [{resourceIdentifier: {resource: namespaces, name: a}, expectedOwner: "
	for spec, expectedErr := range map[string]string{
		"{workloads: {}}":                                       `unknown field "spec.workloads"`,
		config + "{annotationKey: key}}]}":                      "spec.manifestConfigs[0].expectedOwner.value is required",
		config + "{annotationKey: key, value: a, policy: b}}]}": `unknown field "spec.manifestConfigs[0].expectedOwner.policy"`,
	} {
		text := "apiVersion: work.open-cluster-management.io/v1\nkind: ManifestWork\nmetadata: {name: app}\nspec: " + spec
		if _, err := Works([]File{{Name: "work.yaml", Data: []byte(text)}}); err == nil || !strings.Contains(err.Error(), expectedErr) {
			t.Errorf("Works(%s) returned the error %v, expected %s", spec, err, expectedErr)
		}
	}
}
