apiVersion: v1
data:
  v1.json: '{"phase":"Detached","since":"2026-12-26T09:18:00Z","message":"ManagedCluster
    edge1 was deleted on https://127.0.0.1:21279; fix: to join again, change the bootstrap
    secret","clusterName":"edge1","server":"https://127.0.0.1:21279","hubs":[{"secret":"first-hub","server":"https://127.0.0.1:18278","lastError":{"step":"Acceptance","message":"the
    hub has denied the cluster or its CSR","fix":"on the hub, kubectl patch managedcluster
    edge1 --type merge -p ''{\"spec\":{\"hubAcceptsClient\":true}}''","since":"2026-12-26T09:17:44Z"},"skipUntil":"2026-12-26T09:47:44Z"},{"secret":"second-hub","server":"https://127.0.0.1:21279"}],"certificateExpiry":"2027-12-26T09:17:45Z","memory":{"agentName":"4zk7j","secret":"second-hub","acceptedBy":"https://127.0.0.1:21279","deletedUID":"4c55619e-7cbf-4e60-bc00-1740e525f30e","detach":{"server":"https://127.0.0.1:21279","digests":{"first-hub":"ced0b267c1d0346e","second-hub":"d0cecede5b51ee33"}},"failed":{"first-hub":{"digest":"ced0b267c1d0346e","at":"2026-12-26T09:17:44Z","count":1,"reason":"denied"}}}}'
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
    time: "2026-12-26T09:18:00Z"
  name: klusterlet-registration-state
  namespace: open-cluster-management-agent
  resourceVersion: "551"
  uid: 62be6e8a-2032-4340-9e44-023e4ef4e0fd
