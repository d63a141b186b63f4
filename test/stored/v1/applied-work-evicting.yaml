apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    klusterlet.open-cluster-management.io/eviction-counted: 6s since 2026-12-26T09:17:48Z
    klusterlet.open-cluster-management.io/ledger: '{"cluster":"edge1","objects":{"batch/v1/jobs/default":{"shop-cleaned-up":"3c8a02697b09bf31","shop-kept":"6002b73b778e67c5"}},"complete":{"batch/v1/jobs/default":["shop-cleaned-up","shop-kept"]}}'
  creationTimestamp: "2026-12-26T09:17:09Z"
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
        f:evictionStartTime: {}
    manager: work-agent
    operation: Update
    subresource: status
    time: "2026-12-26T09:17:48Z"
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:klusterlet.open-cluster-management.io/eviction-counted: {}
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
    time: "2026-12-26T09:17:57Z"
  name: 219cb3d9aeadd1a6b8ca612786cbac48a6ee0fa063b98bb697bd5551f362e873-shop-jobs
  resourceVersion: "546"
  uid: 2b21454b-aa28-4861-96d4-cf05d499b444
spec:
  agentID: ed959006-7842-4ae7-9abd-673c8e4b52d9
  hubHash: 219cb3d9aeadd1a6b8ca612786cbac48a6ee0fa063b98bb697bd5551f362e873
  manifestWorkName: shop-jobs
status:
  appliedResources:
  - group: batch
    name: shop-cleaned-up
    namespace: default
    resource: jobs
    uid: 579e1047-db8f-467b-9281-7c96be9891f8
    version: v1
  - group: batch
    name: shop-kept
    namespace: default
    resource: jobs
    uid: e097b0ab-2ce5-4cb9-bb66-e3ce31ed4ae3
    version: v1
  evictionStartTime: "2026-12-26T09:17:48Z"
