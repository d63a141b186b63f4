apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T09:17:06Z"
  labels:
    clusterset.open-cluster-management.io/219cb3d9aeadd1a6b8ca612786cbac48a6ee0fa063b98bb697bd5551f362e87: "true"
    kubernetes.io/metadata.name: tenant
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:clusterset.open-cluster-management.io/219cb3d9aeadd1a6b8ca612786cbac48a6ee0fa063b98bb697bd5551f362e87: {}
          f:kubernetes.io/metadata.name: {}
    manager: registration-agent
    operation: Update
    time: "2026-12-26T09:17:06Z"
  name: tenant
  resourceVersion: "362"
  uid: afd03e59-5570-450e-87f0-6cc5bd59c86a
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
