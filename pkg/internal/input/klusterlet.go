package input

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/operatorapi"
)

// klusterletDocument has every field of the shipped CRD, for strict decoding. At each level, a field
// hides the embedded type's field of the same name.
type klusterletDocument struct {
	operatorv1.Klusterlet
	Spec struct {
		operatorv1.KlusterletSpec
		AgentConfiguration        operatorapi.AgentConfiguration `json:"agentConfiguration,omitzero"`
		RegistrationConfiguration *struct {
			operatorv1.RegistrationConfiguration
			RegistrationDriver struct {
				operatorv1.RegistrationDriver
				AwsIrsa *struct {
					operatorv1.AwsIrsa
					CredentialSource string `json:"credentialSource,omitzero"`
				} `json:"awsIrsa,omitzero"`
			} `json:"registrationDriver,omitzero"`
		} `json:"registrationConfiguration,omitzero"`
	} `json:"spec"`
}

// Klusterlets returns the Klusterlets in manifests, as the API server would store them. It skips
// objects of other kinds, but each file must hold a Klusterlet.
func Klusterlets(files []File) ([]*unstructured.Unstructured, error) {
	documents, err := klusterlet.find(files)
	if err != nil {
		return nil, err
	}
	objects := make([]*unstructured.Unstructured, len(documents))
	for index, document := range documents {
		data, err := json.Marshal(document)
		if err == nil {
			err = json.Unmarshal(data, &objects[index])
		}
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}
