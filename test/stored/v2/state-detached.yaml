apiVersion: v1
data:
  v1.json: '{"writer":"klusterlet-registration-agent-7cb7c48558-lqnqh_jdg4u5l3qappw7pllzkqavurbr","phase":"Detached","since":"2027-01-10T09:32:52Z","contact":"Waiting","message":"ManagedCluster
    edge1 was deleted on https://127.0.0.1:24578; fix: to join again, create and accept
    it there, or change the bootstrap secret","clusterName":"edge1","server":"https://127.0.0.1:24578","hubs":[{"secret":"first-hub","server":"https://127.0.0.1:16405","lastError":{"step":"Acceptance","message":"the
    hub has denied the cluster or its CSR","fix":"on the hub, kubectl patch managedcluster
    edge1 --type merge -p ''{\"spec\":{\"hubAcceptsClient\":true}}''","since":"2027-01-10T09:32:39Z"},"skipUntil":"2027-01-10T10:02:39Z"},{"secret":"second-hub","server":"https://127.0.0.1:24578"}],"certificateExpiry":"2028-01-10T09:32:40Z","memory":{"agentName":"wrp72","secret":"second-hub","acceptedBy":"https://127.0.0.1:24578","deletedUID":"33f099ca-1555-442e-a04f-0895a4261ada","detach":{"server":"https://127.0.0.1:24578","digests":{"first-hub":"0082a9ef8a7cfd38","second-hub":"40bb4966494fb092"}},"failed":{"first-hub":{"digest":"0082a9ef8a7cfd38","at":"2027-01-10T09:32:39Z","count":1,"reason":"denied"}}}}'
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
    time: "2027-01-10T09:32:52Z"
  name: klusterlet-registration-state
  namespace: open-cluster-management-agent
  resourceVersion: "887"
  uid: 4ff88498-56a9-4e09-82e5-5b5ccb23a689
