package harness

import (
	"os"

	"k8s.io/apimachinery/pkg/util/version"
)

const policyGroup = "admissionregistration.k8s.io"

// KubernetesBefore reports whether KUBE_VERSION asks for a Kubernetes older than a release, such as "1.30".
func KubernetesBefore(release string) bool {
	asked, err := version.ParseGeneric(os.Getenv("KUBE_VERSION"))
	return err == nil && asked.LessThan(version.MustParseGeneric(release))
}

// PolicyAPI is the apiVersion of ValidatingAdmissionPolicies, which stand in for the hub's webhooks.
func PolicyAPI() string {
	if KubernetesBefore("1.30") {
		return policyGroup + "/v1beta1"
	}
	return policyGroup + "/v1"
}
