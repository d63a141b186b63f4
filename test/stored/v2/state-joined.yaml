apiVersion: v1
data:
  v1.json: '{"writer":"klusterlet-registration-agent-84f6b5c675-t4qhg_ip2uxn52a74lo7rhovreg3htrt","phase":"Joined","since":"2027-01-10T09:31:33Z","contact":"Reached","clusterName":"edge1","server":"https://127.0.0.1:16405","hubs":[{"secret":"first-hub","server":"https://127.0.0.1:16405"},{"secret":"second-hub","server":"https://127.0.0.1:24578"}],"certificateExpiry":"2028-01-10T09:31:32Z","memory":{"agentName":"wrp72","secret":"first-hub","acceptedBy":"https://127.0.0.1:16405"}}'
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
    time: "2027-01-10T09:31:33Z"
  name: klusterlet-registration-state
  namespace: open-cluster-management-agent
  resourceVersion: "341"
  uid: 4ff88498-56a9-4e09-82e5-5b5ccb23a689
