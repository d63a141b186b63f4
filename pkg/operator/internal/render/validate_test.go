package render

import (
	"strings"
	"testing"

	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/operator/internal/topology"
)

func TestValidateNamesTheField(t *testing.T) {
	const (
		prefix       = "klusterlet.open-cluster-management.io/"
		multipleHubs = "spec: {registrationConfiguration: {featureGates: [{feature: MultipleHubs, mode: Enable}], bootstrapKubeConfigs: "
		secrets      = multipleHubs + "{type: LocalSecrets, localSecretsConfig: {kubeConfigSecrets: "
	)
	for input, want := range map[string]string{
		"metadata: {name: " + strings.Repeat("a", 64) + "}":                           "metadata.name",
		"{metadata: {name: a.b}, spec: {deployOption: {mode: Hosted}}}":               "metadata.name",
		"metadata: {annotations: {" + prefix + "agent-replicas: many}}":               "agent-replicas",
		"metadata: {annotations: {" + prefix + "drift-repair: always}}":               "drift-repair",
		"metadata: {annotations: {" + prefix + "bootstrap-secret: A/b}}":              "bootstrap-secret",
		"metadata: {annotations: {" + prefix + "leader-election-retry-period: '5'}}":  "retry-period",
		"metadata: {annotations: {" + prefix + "leader-election-renew-deadline: 5m}}": "two pods could lead at once",
		"metadata: {annotations: {" + prefix + "https-proxy: 'http://a:secret@b:c'}}": "https-proxy",

		"spec: {namespace: kube-system}":                                      "spec.namespace",
		"spec: {namespace: open-cluster-management-agent-addon}":              "add-ons' namespace",
		"spec: {clusterName: Edge_1}":                                         "spec.clusterName",
		"spec: {deployOption: {mode: Detached}}":                              "spec.deployOption.mode",
		"spec: {deployOption: {mode: Hosted, reportHostingCluster: Enable}}":  "managementClusterName",
		`spec: {workImagePullSpec: "work:1\n"}`:                               "spec.workImagePullSpec",
		"spec: {priorityClassName: 'a b'}":                                    "spec.priorityClassName",
		"spec: {nodePlacement: {nodeSelector: {a: 'b c'}}}":                   "spec.nodePlacement.nodeSelector",
		"spec: {hubApiServerHostAlias: {ip: 010.0.0.1, hostname: hub}}":       "spec.hubApiServerHostAlias.ip",
		"spec: {externalServerURLs: [{url: 'https://a'}, {url: 'a:6443'}]}":   "spec.externalServerURLs[1].url",
		"spec: {externalServerURLs: [{url: 'http://a:secret@b'}]}":            "spec.externalServerURLs[0].url",
		"spec: {registrationConfiguration: {clusterLabels: {a: 'b,c'}}}":      "clusterLabels",
		"spec: {registrationConfiguration: {clientCertExpirationSeconds: 9}}": "clientCertExpirationSeconds",

		`spec: {registrationConfiguration: {clusterAnnotations: {agent.open-cluster-management.io/a: "\0"}}}`:     "NUL",
		"spec: {registrationConfiguration: {addOnKubeClientRegistrationDriver: {token: {expirationSeconds: 9}}}}": "expirationSeconds",
		"spec: {registrationConfiguration: {registrationDriver: {authType: awsirsa}}}":                            "awsIrsa: Required",
		"spec: {registrationConfiguration: {registrationDriver: {authType: awsirsa, awsIrsa: {}}}}":               "hubClusterArn",

		"spec: {registrationImagePullSpec: other, registrationConfiguration: {registrationDriver: {authType: grpc}, featureGates: [{feature: MultipleHubs, mode: Enable}]}}": "unset spec.registrationImagePullSpec",

		multipleHubs + "{type: LocalSecrets}}}":             "kubeConfigSecrets: Required",
		secrets + "[{name: a}]}}}}":                         "at least two",
		secrets + "[{name: a}, {name: a}]}}}}":              "kubeConfigSecrets[1].name: Duplicate",
		secrets + "[{name: a}, {name: ../b}]}}}}":           "kubeConfigSecrets[1].name: Invalid",
		secrets + "[{name: a}, {name: hub-kubeconfig}]}}}}": "which is taken",
	} {
		k := &operatorv1.Klusterlet{}
		k.Name = "klusterlet"
		if err := yaml.UnmarshalStrict([]byte(input), k); err != nil {
			t.Fatalf("%s: %v", input, err)
		}
		_, err := Validate(operatorapi.Klusterlet{Klusterlet: k}, "ours", topology.Facts{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), ":secret@") {
			t.Errorf("%s: got %v, want an error with %q and no password", input, err, want)
		}
	}
}
