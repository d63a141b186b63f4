apiVersion: v1
data:
  v1.json: '{"writer":"klusterlet-work-agent-988497d54-5x4vz_b5wurj3ztmsqwapg7qnwuetuav","contact":"Reached","pendingEvictions":3,"evictions":[{"work":"refused","deadline":"2027-01-10T09:33:45Z"},{"work":"shop-jobs","deadline":"2027-01-10T09:33:45Z"},{"work":"shop","deadline":"2027-01-10T09:33:46Z"}],"evictionHeld":true,"served":{"agentID":"c160db81-4bfa-47de-bd0e-07227c8430bf","hubHash":"19a2cb872a77db3806203945681acbd8e164154dfec83f19c4e7a620f7c23bd7","clusterName":"edge1"},"copyNamespace":"open-cluster-management-agent","rollout":{"deployment":"44ac3a00-3cfe-4cec-906c-7d501305a533","revision":5,"seen":"2027-01-10T09:32:00Z"},"epoch":"44ac3a00-3cfe-4cec-906c-7d501305a533/4"}'
kind: ConfigMap
metadata:
  creationTimestamp: "2027-01-10T09:31:35Z"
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
    time: "2027-01-10T09:32:52Z"
  name: klusterlet-work-state
  namespace: open-cluster-management-agent
  resourceVersion: "886"
  uid: af063c8c-66af-487e-832f-c82b8366c467
