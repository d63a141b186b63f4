apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    klusterlet.open-cluster-management.io/ledger: '{"cluster":"edge1","spec":"2827986708ec25b","objects":{"batch/v1/jobs/default":{"shop-cleaned-up":"3c8a02697b09bf31","shop-kept":"6002b73b778e67c5"}},"complete":{"batch/v1/jobs/default":["shop-cleaned-up","shop-kept"]},"residues":{"batch/v1/jobs/default":{"shop-cleaned-up":"37197717838d03a3","shop-kept":"37197717838d03a3"}}}'
  creationTimestamp: "2027-01-10T09:31:35Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  managedFields:
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:appliedResources: {}
    manager: work-agent
    operation: Update
    subresource: status
    time: "2027-01-10T09:31:35Z"
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:klusterlet.open-cluster-management.io/ledger: {}
        f:finalizers:
          .: {}
          v:"cluster.open-cluster-management.io/applied-manifest-work-cleanup": {}
      f:spec:
        .: {}
        f:agentID: {}
        f:hubHash: {}
        f:manifestWorkName: {}
    manager: work-agent
    operation: Update
    time: "2027-01-10T09:31:38Z"
  name: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c-shop-jobs
  resourceVersion: "437"
  uid: 36ce8526-9442-4456-a940-d804985bf497
spec:
  agentID: c160db81-4bfa-47de-bd0e-07227c8430bf
  hubHash: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c
  manifestWorkName: shop-jobs
status:
  appliedResources:
  - group: batch
    name: shop-cleaned-up
    namespace: default
    resource: jobs
    uid: fb6dfbb5-e7db-433a-a24f-3c824af11c8a
    version: v1
  - group: batch
    name: shop-kept
    namespace: default
    resource: jobs
    uid: 9d29b469-7043-4aa5-ab5c-60578a408d4b
    version: v1
