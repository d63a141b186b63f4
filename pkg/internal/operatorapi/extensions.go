package operatorapi

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The values of awsIrsa.credentialSource.
const (
	CredentialSourceIRSA        = "IRSA"
	CredentialSourcePodIdentity = "PodIdentity"
)

// Extensions are the spec's fields that hack/crds/patches/klusterlets.yaml adds to the API module's schema.
// Revisions store and hash them: add fields with omitzero, and never rename one.
type Extensions struct {
	AgentConfiguration AgentConfiguration `json:"agentConfiguration,omitzero"`
	// AWSCredentialSource is spec.registrationConfiguration.registrationDriver.awsIrsa.credentialSource.
	// It is empty for IRSA, so that a CRD that starts to default the field changes no digest.
	AWSCredentialSource string `json:"awsCredentialSource,omitzero"`
}

// AgentConfiguration is spec.agentConfiguration.
type AgentConfiguration struct {
	Bind         *BindConfiguration `json:"bindConfiguration,omitzero"`
	Registration AgentOverrides     `json:"registrationAgentConfiguration,omitzero"`
	Work         AgentOverrides     `json:"workAgentConfiguration,omitzero"`
}

// AgentOverrides apply to one of the two separate agents. A Bind replaces the shared one whole.
type AgentOverrides struct {
	Bind *BindConfiguration `json:"bindConfiguration,omitzero"`
}

// BindConfiguration says where an agent listens.
type BindConfiguration struct {
	HealthProbePort int32 `json:"healthProbePort,omitzero"`
	// MetricsPort has no effect: /metrics is served on HealthProbePort.
	MetricsPort int32 `json:"metricsPort,omitzero"`
	HostNetwork bool  `json:"hostNetwork,omitzero"`
}

func decodeExtensions(obj *unstructured.Unstructured) (Extensions, error) {
	var extensions Extensions
	source, _, sourceErr := unstructured.NestedString(obj.Object, "spec", "registrationConfiguration", "registrationDriver", "awsIrsa", "credentialSource")
	if source != CredentialSourceIRSA {
		extensions.AWSCredentialSource = source
	}
	agents, _, err := unstructured.NestedMap(obj.Object, "spec", "agentConfiguration")
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(agents, &extensions.AgentConfiguration)
	}
	if err != nil {
		err = field.Invalid(field.NewPath("spec", "agentConfiguration"), field.OmitValueType{}, err.Error())
	}
	return extensions, errors.Join(sourceErr, err)
}
