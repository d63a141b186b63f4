apiVersion: v1
imagePullSecrets:
- name: open-cluster-management-image-pull-credentials
kind: ServiceAccount
metadata:
  annotations:
    klusterlet.open-cluster-management.io/applied-labels: app.kubernetes.io/managed-by,site,team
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
    time: "2027-01-10T09:31:30Z"
  name: klusterlet-work-sa
  namespace: open-cluster-management-agent
  resourceVersion: "268"
  uid: dc322dcf-ea9d-417c-af44-bd65369713e5
