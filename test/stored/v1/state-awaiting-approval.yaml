apiVersion: v1
data:
  v1.json: '{"phase":"AwaitingApproval","since":"2026-12-26T09:17:01Z","message":"CSR
    edge1-2b712fe202 awaits approval; fix: on the hub, kubectl certificate approve
    edge1-2b712fe202","clusterName":"edge1","server":"https://127.0.0.1:18278","hubs":[{"secret":"first-hub","server":"https://127.0.0.1:18278"},{"secret":"second-hub","server":"https://127.0.0.1:21279"}],"pendingCSR":{"name":"edge1-2b712fe202","created":"2026-12-26T09:17:00Z","status":"Pending"},"memory":{"agentName":"4zk7j","chosen":"https://127.0.0.1:18278"}}'
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T09:17:00Z"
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
    manager: registration-agent
    operation: Update
    time: "2026-12-26T09:17:01Z"
  name: klusterlet-registration-state
  namespace: open-cluster-management-agent
  resourceVersion: "332"
  uid: 62be6e8a-2032-4340-9e44-023e4ef4e0fd
