apiVersion: v1
data:
  v1.json: '{"writer":"klusterlet-registration-agent-7cb7c48558-lqnqh_jdg4u5l3qappw7pllzkqavurbr","phase":"AwaitingApproval","since":"2027-01-10T09:32:40Z","contact":"Waiting","message":"Moving
    to https://127.0.0.1:24578. CSR edge1-e6752b8269 awaits approval; fix: on the
    hub, kubectl certificate approve edge1-e6752b8269","clusterName":"edge1","server":"https://127.0.0.1:24578","hubs":[{"secret":"first-hub","server":"https://127.0.0.1:16405","lastError":{"step":"Acceptance","message":"the
    hub has denied the cluster or its CSR","fix":"on the hub, kubectl patch managedcluster
    edge1 --type merge -p ''{\"spec\":{\"hubAcceptsClient\":true}}''","since":"2027-01-10T09:32:39Z"},"skipUntil":"2027-01-10T10:02:39Z"},{"secret":"second-hub","server":"https://127.0.0.1:24578"}],"pendingCSR":{"name":"edge1-e6752b8269","created":"2027-01-10T09:32:40Z","status":"Pending"},"memory":{"agentName":"wrp72","secret":"first-hub","acceptedBy":"https://127.0.0.1:16405","chosen":"https://127.0.0.1:24578","failed":{"first-hub":{"digest":"0082a9ef8a7cfd38","at":"2027-01-10T09:32:39Z","count":1,"reason":"denied"}}}}'
kind: ConfigMap
metadata:
  creationTimestamp: "2027-01-10T09:31:31Z"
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
    time: "2027-01-10T09:32:40Z"
  name: klusterlet-registration-state
  namespace: open-cluster-management-agent
  resourceVersion: "852"
  uid: 4ff88498-56a9-4e09-82e5-5b5ccb23a689
