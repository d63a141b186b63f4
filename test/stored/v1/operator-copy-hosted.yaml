apiVersion: v1
data:
  .dockerconfigjson: e30=
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/copied-by: hosted/hosted
  creationTimestamp: "2026-12-26T12:34:08Z"
  labels:
    open-cluster-management.io/created-by-klusterlet: hosted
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
          f:klusterlet.open-cluster-management.io/copied-by: {}
        f:labels:
          .: {}
          f:open-cluster-management.io/created-by-klusterlet: {}
      f:type: {}
    manager: klusterlet-operator
    operation: Update
    time: "2026-12-26T12:34:08Z"
  name: open-cluster-management-image-pull-credentials
  namespace: open-cluster-management-agent-addon
  resourceVersion: "270"
  uid: bb553e9a-84d7-48a3-aeb2-870cfa966bca
type: kubernetes.io/dockerconfigjson
