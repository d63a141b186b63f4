apiVersion: v1
data:
  theirs: one
  value: one
kind: ConfigMap
metadata:
  annotations:
    open-cluster-management.io/config-spec-hash: 05117d4d4205e3092384c819f4a6b77a
  creationTimestamp: "2027-01-10T09:31:37Z"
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
          k:{"uid":"61d1bc0a-043a-45be-b9a1-b2e887f43e1a"}: {}
    manager: work-agent
    operation: Apply
    time: "2027-01-10T09:31:37Z"
  name: ignoring
  namespace: shop
  ownerReferences:
  - apiVersion: work.open-cluster-management.io/v1
    kind: AppliedManifestWork
    name: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c-shop
    uid: 61d1bc0a-043a-45be-b9a1-b2e887f43e1a
  resourceVersion: "412"
  uid: 7e598e13-54dd-45bf-aa70-1f978bd23a32
