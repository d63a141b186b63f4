apiVersion: v1
data:
  v1.json: '{"problems":[{"reason":"RolledBack","message":"The change (image lab.test/crashing:1)
    was undone at 2027-01-10T09:31:49Z, because its pods kept crashing: pod klusterlet-work-agent-547954cdb6-7vdgv
    is in a crash loop: it exited with code 127 (restarts: 3). Its last line: \"applet
    not found\". The agents run revision 4d0a0491ed, of generation 1; fix: correct
    the Klusterlet, or to try it again as it is, give the annotation klusterlet.open-cluster-management.io/retry-rollout
    a new value"}]}'
kind: ConfigMap
metadata:
  annotations:
    klusterlet.open-cluster-management.io/applied-labels: klusterlet.open-cluster-management.io/agent-state
  creationTimestamp: "2027-01-10T09:31:50Z"
  labels:
    klusterlet.open-cluster-management.io/agent-state: "true"
    open-cluster-management.io/created-by-klusterlet: klusterlet
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:v1.json: {}
      f:metadata:
        f:annotations:
          .: {}
          f:klusterlet.open-cluster-management.io/applied-labels: {}
        f:labels:
          .: {}
          f:klusterlet.open-cluster-management.io/agent-state: {}
          f:open-cluster-management.io/created-by-klusterlet: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"c160db81-4bfa-47de-bd0e-07227c8430bf"}: {}
    manager: klusterlet-operator
    operation: Update
    time: "2027-01-10T09:31:50Z"
  name: klusterlet-operator-state
  namespace: open-cluster-management-agent
  ownerReferences:
  - apiVersion: operator.open-cluster-management.io/v1
    kind: Klusterlet
    name: klusterlet
    uid: c160db81-4bfa-47de-bd0e-07227c8430bf
  resourceVersion: "580"
  uid: 74de86b2-63a3-4d11-9fb0-690013c1c6ce
