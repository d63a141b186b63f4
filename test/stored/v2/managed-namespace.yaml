apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-10T09:31:34Z"
  labels:
    clusterset.open-cluster-management.io/6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94: "true"
    kubernetes.io/metadata.name: tenant
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:clusterset.open-cluster-management.io/6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94: {}
          f:kubernetes.io/metadata.name: {}
    manager: registration-agent
    operation: Update
    time: "2027-01-10T09:31:34Z"
  name: tenant
  resourceVersion: "361"
  uid: a591d49f-a4b2-484d-8b7b-17664b58413e
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
