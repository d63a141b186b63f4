apiVersion: v1
imagePullSecrets:
- name: open-cluster-management-image-pull-credentials
kind: ServiceAccount
metadata:
  annotations:
    klusterlet.open-cluster-management.io/applied-labels: app.kubernetes.io/managed-by,site,team
  creationTimestamp: "2026-12-26T09:16:56Z"
  labels:
    app.kubernetes.io/managed-by: Helm
    open-cluster-management.io/created-by-klusterlet: klusterlet
    site: north
    team: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:imagePullSecrets: {}
      f:metadata:
        f:annotations:
          .: {}
          f:klusterlet.open-cluster-management.io/applied-labels: {}
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:open-cluster-management.io/created-by-klusterlet: {}
          f:site: {}
          f:team: {}
    manager: klusterlet-operator
    operation: Update
    time: "2026-12-26T09:16:56Z"
  name: klusterlet-work-sa
  namespace: open-cluster-management-agent
  resourceVersion: "272"
  uid: 263ac8d5-b262-404b-a9e4-c2c098cef38b
