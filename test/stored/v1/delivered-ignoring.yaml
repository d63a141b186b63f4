apiVersion: v1
data:
  theirs: one
  value: one
kind: ConfigMap
metadata:
  annotations:
    open-cluster-management.io/config-spec-hash: 05117d4d4205e3092384c819f4a6b77a
  creationTimestamp: "2026-12-26T09:17:12Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:theirs: {}
        f:value: {}
      f:metadata:
        f:annotations:
          f:open-cluster-management.io/config-spec-hash: {}
        f:ownerReferences:
          k:{"uid":"55ec28bb-0e0b-4cc9-bf82-6472ce9c82c3"}: {}
    manager: work-agent
    operation: Apply
    time: "2026-12-26T09:17:12Z"
  name: ignoring
  namespace: shop
  ownerReferences:
  - apiVersion: work.open-cluster-management.io/v1
    kind: AppliedManifestWork
    name: 219cb3d9aeadd1a6b8ca612786cbac48a6ee0fa063b98bb697bd5551f362e873-shop
    uid: 55ec28bb-0e0b-4cc9-bf82-6472ce9c82c3
  resourceVersion: "413"
  uid: b8529633-861f-465c-987d-502232275263
