apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    klusterlet.open-cluster-management.io/ledger: '{"cluster":"edge1","spec":"40f59c30e31ad528","objects":{"/v1/configmaps/default":{"immutable":"2bab144e8dfc4227"}}}'
  creationTimestamp: "2027-01-10T09:31:38Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  managedFields:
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
    time: "2027-01-10T09:31:39Z"
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:appliedResources: {}
    manager: work-agent
    operation: Update
    subresource: status
    time: "2027-01-10T09:31:39Z"
  name: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c-refused
  resourceVersion: "442"
  uid: 9900ac7a-91a2-4ed3-80ca-6f6f9b0f06c7
spec:
  agentID: c160db81-4bfa-47de-bd0e-07227c8430bf
  hubHash: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c
  manifestWorkName: refused
status:
  appliedResources:
  - group: ""
    name: immutable
    namespace: default
    resource: configmaps
    uid: 1d656448-9200-4293-82c8-2694a8cb0dd5
    version: v1
