apiVersion: v1
data:
  v1.json: '{"phase":"AwaitingApproval","since":"2026-12-26T09:17:45Z","message":"Moving
    to https://127.0.0.1:21279. CSR edge1-28fe808be6 awaits approval; fix: on the
    hub, kubectl certificate approve edge1-28fe808be6","clusterName":"edge1","server":"https://127.0.0.1:21279","hubs":[{"secret":"first-hub","server":"https://127.0.0.1:18278","lastError":{"step":"Acceptance","message":"the
    hub has denied the cluster or its CSR","fix":"on the hub, kubectl patch managedcluster
    edge1 --type merge -p ''{\"spec\":{\"hubAcceptsClient\":true}}''","since":"2026-12-26T09:17:44Z"},"skipUntil":"2026-12-26T09:47:44Z"},{"secret":"second-hub","server":"https://127.0.0.1:21279"}],"pendingCSR":{"name":"edge1-28fe808be6","created":"2026-12-26T09:17:44Z","status":"Pending"},"memory":{"agentName":"4zk7j","secret":"first-hub","acceptedBy":"https://127.0.0.1:18278","chosen":"https://127.0.0.1:21279","failed":{"first-hub":{"digest":"ced0b267c1d0346e","at":"2026-12-26T09:17:44Z","count":1,"reason":"denied"}}}}'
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
    time: "2026-12-26T09:17:45Z"
  name: klusterlet-registration-state
  namespace: open-cluster-management-agent
  resourceVersion: "519"
  uid: 62be6e8a-2032-4340-9e44-023e4ef4e0fd
