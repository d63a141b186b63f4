apiVersion: v1
data:
  v1.json: '{"pendingEvictions":2,"evictions":[{"work":"shop","deadline":"2026-12-26T09:18:52Z"},{"work":"shop-jobs","deadline":"2026-12-26T09:18:52Z"}],"evictionHeld":true}'
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T09:17:09Z"
  labels:
    klusterlet.open-cluster-management.io/agent-state: "true"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:v1.json: {}
      f:metadata:
        f:labels:
          .: {}
          f:klusterlet.open-cluster-management.io/agent-state: {}
    manager: work-agent
    operation: Update
    time: "2026-12-26T09:18:00Z"
  name: klusterlet-work-state
  namespace: open-cluster-management-agent
  resourceVersion: "548"
  uid: c8d01dbb-b22f-4ffc-9942-4f759ce41f6b
