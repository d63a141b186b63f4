package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// csvBase holds what the chart does not: the catalog's texts and the console's descriptors.
//
//go:embed csv.yaml
var csvBase []byte

const channel = "stable"

var bundleLabels = map[string]string{
	"operators.operatorframework.io.bundle.mediatype.v1":       "registry+v1",
	"operators.operatorframework.io.bundle.manifests.v1":       "manifests/",
	"operators.operatorframework.io.bundle.metadata.v1":        "metadata/",
	"operators.operatorframework.io.bundle.package.v1":         name,
	"operators.operatorframework.io.bundle.channels.v1":        channel,
	"operators.operatorframework.io.bundle.channel.default.v1": channel,
}

func olmBundle(chart *rendered, version string) (tree, error) {
	csv, err := newCSV(chart, version)
	if err != nil {
		return nil, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(csv)
	if err != nil {
		return nil, err
	}
	delete(fields, "status")
	csvText, err := yaml.Marshal(fields)
	if err != nil {
		return nil, err
	}
	annotations, err := yaml.Marshal(map[string]map[string]string{"annotations": bundleLabels})
	if err != nil {
		return nil, err
	}
	dockerfile := []byte("FROM scratch\n")
	for _, key := range slices.Sorted(maps.Keys(bundleLabels)) {
		dockerfile = fmt.Appendf(dockerfile, "LABEL %s=%s\n", key, bundleLabels[key])
	}
	return tree{
		"Dockerfile": append(dockerfile, "COPY manifests /manifests/\nCOPY metadata /metadata/\n"...),
		"manifests/klusterlet.clusterserviceversion.yaml": csvText,
		"manifests/klusterlets.crd.yaml":                  []byte(chart.crdText),
		"metadata/annotations.yaml":                       annotations,
	}, nil
}

func newCSV(chart *rendered, version string) (*operatorsv1alpha1.ClusterServiceVersion, error) {
	csv := &operatorsv1alpha1.ClusterServiceVersion{}
	if err := yaml.UnmarshalStrict(csvBase, csv); err != nil {
		return nil, fmt.Errorf("csv.yaml: %w", err)
	}
	if err := csv.Spec.Version.UnmarshalJSON([]byte(strconv.Quote(version))); err != nil {
		return nil, fmt.Errorf("version %q is not semantic: %w", version, err)
	}
	examples, err := json.MarshalIndent([]map[string]any{chart.sample.Object}, "", "  ")
	if err != nil {
		return nil, err
	}
	csv.Name = name + ".v" + version
	csv.Annotations["alm-examples"] = string(examples)
	csv.Annotations["containerImage"] = chart.image
	csv.Annotations["operatorframework.io/suggested-namespace"] = namespace
	// Any earlier release upgrades straight to this one, so there is no chain of "replaces" to keep.
	csv.Annotations["olm.skipRange"] = "<" + version
	csv.Spec.RelatedImages = []operatorsv1alpha1.RelatedImage{{Name: name, Image: chart.image}}

	deployment := &chart.deployment
	csv.Spec.InstallStrategy = operatorsv1alpha1.NamedInstallStrategy{
		StrategyName: operatorsv1alpha1.InstallStrategyNameDeployment,
		StrategySpec: operatorsv1alpha1.StrategyDetailsDeployment{
			DeploymentSpecs: []operatorsv1alpha1.StrategyDeploymentSpec{
				{Name: deployment.Name, Label: deployment.Labels, Spec: deployment.Spec},
			},
			ClusterPermissions: []operatorsv1alpha1.StrategyDeploymentPermissions{
				{ServiceAccountName: deployment.Spec.Template.Spec.ServiceAccountName, Rules: chart.role.Rules},
			},
		},
	}
	return csv, nil
}
