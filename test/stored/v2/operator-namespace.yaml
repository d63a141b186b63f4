apiVersion: v1
kind: Namespace
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    klusterlet.open-cluster-management.io/applied-annotations: workload.openshift.io/allowed
    klusterlet.open-cluster-management.io/applied-labels: app.kubernetes.io/managed-by,operator.open-cluster-management.io/klusterlet,site,team
    kustomize.toolkit.fluxcd.io/prune: disabled
    meta.helm.sh/release-name: klusterlet
    meta.helm.sh/release-namespace: open-cluster-management
    workload.openshift.io/allowed: management
  creationTimestamp: "2027-01-10T09:31:28Z"
  labels:
    app.kubernetes.io/managed-by: Helm
    kubernetes.io/metadata.name: open-cluster-management-agent
    open-cluster-management.io/created-by-klusterlet: klusterlet
    operator.open-cluster-management.io/klusterlet: klusterlet
    site: north
    team: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:argocd.argoproj.io/sync-options: {}
          f:helm.sh/resource-policy: {}
          f:kustomize.toolkit.fluxcd.io/prune: {}
          f:meta.helm.sh/release-name: {}
          f:meta.helm.sh/release-namespace: {}
          f:workload.openshift.io/allowed: {}
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:kubernetes.io/metadata.name: {}
    manager: helm
    operation: Update
    time: "2027-01-10T09:31:28Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:klusterlet.open-cluster-management.io/applied-annotations: {}
          f:klusterlet.open-cluster-management.io/applied-labels: {}
        f:labels:
          f:open-cluster-management.io/created-by-klusterlet: {}
          f:operator.open-cluster-management.io/klusterlet: {}
          f:site: {}
          f:team: {}
    manager: klusterlet-operator
    operation: Update
    time: "2027-01-10T09:31:30Z"
  name: open-cluster-management-agent
  resourceVersion: "264"
  uid: 72de43ab-fa37-43d8-8d75-9900e6f81206
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
