apiVersion: v1
data:
  .dockerconfigjson: e30=
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/applied-annotations: klusterlet.open-cluster-management.io/copied-by
    klusterlet.open-cluster-management.io/applied-labels: app.kubernetes.io/managed-by,site,team
    klusterlet.open-cluster-management.io/copied-by: operator
  creationTimestamp: "2027-01-10T09:31:30Z"
  labels:
    app.kubernetes.io/managed-by: Helm
    open-cluster-management.io/created-by-klusterlet: klusterlet
    site: north
    team: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:.dockerconfigjson: {}
      f:metadata:
        f:annotations:
          .: {}
          f:klusterlet.open-cluster-management.io/applied-annotations: {}
          f:klusterlet.open-cluster-management.io/applied-labels: {}
          f:klusterlet.open-cluster-management.io/copied-by: {}
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:open-cluster-management.io/created-by-klusterlet: {}
          f:site: {}
          f:team: {}
      f:type: {}
    manager: klusterlet-operator
    operation: Update
    time: "2027-01-10T09:31:30Z"
  name: open-cluster-management-image-pull-credentials
  namespace: open-cluster-management-agent
  resourceVersion: "286"
  uid: aba871f5-d5db-4fd7-a816-cccc461dbad5
type: kubernetes.io/dockerconfigjson
