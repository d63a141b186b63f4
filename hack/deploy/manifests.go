package main

import "sigs.k8s.io/yaml"

const namespaceManifest = `apiVersion: v1
kind: Namespace
metadata:
  name: ` + namespace + `
  annotations:
    workload.openshift.io/allowed: management
`

const kustomization = `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# klusterlet.yaml is a sample to copy, and so is not listed.
resources:
  - namespace.yaml
  - crd.yaml
  - rbac.yaml
  - operator.yaml
configurations:
  - kustomizeconfig.yaml
`

const kustomizeConfig = `# An overlay's "images" also changes KLUSTERLET_IMAGE, which is what the agents run.
images:
  - kind: Deployment
    path: spec/template/spec/containers[]/env[]/value
`

func plainManifests(chart *rendered) (tree, error) {
	sample, err := yaml.Marshal(chart.sample.Object)
	if err != nil {
		return nil, err
	}
	return tree{
		"kustomization.yaml":   []byte(kustomization),
		"kustomizeconfig.yaml": []byte(kustomizeConfig),
		"namespace.yaml":       []byte(namespaceManifest),
		"crd.yaml":             []byte(chart.crdText),
		"rbac.yaml":            []byte(chart.rbacText),
		"operator.yaml":        []byte(chart.deploymentText),
		"klusterlet.yaml":      sample,
	}, nil
}
