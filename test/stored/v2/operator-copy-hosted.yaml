apiVersion: v1
data:
  .dockerconfigjson: e30=
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/applied-annotations: klusterlet.open-cluster-management.io/copied-by
    klusterlet.open-cluster-management.io/copied-by: hosted/hosted
    klusterlet.open-cluster-management.io/labelled-by: hosted/hosted
  creationTimestamp: "2027-01-10T09:32:13Z"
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
          f:klusterlet.open-cluster-management.io/applied-annotations: {}
          f:klusterlet.open-cluster-management.io/copied-by: {}
          f:klusterlet.open-cluster-management.io/labelled-by: {}
        f:labels:
          .: {}
          f:open-cluster-management.io/created-by-klusterlet: {}
      f:type: {}
    manager: klusterlet-operator
    operation: Update
    time: "2027-01-10T09:32:13Z"
  name: open-cluster-management-image-pull-credentials
  namespace: open-cluster-management-agent-addon
  resourceVersion: "274"
  uid: d8283d71-c643-41b4-8a04-e71ef98e8b07
type: kubernetes.io/dockerconfigjson
