# Generated from charts/klusterlet by "make generate". Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# klusterlet.yaml is a sample to copy, and so is not listed.
resources:
  - namespace.yaml
  - crd.yaml
  - rbac.yaml
  - operator.yaml
configurations:
  - kustomizeconfig.yaml
