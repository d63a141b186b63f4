apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  creationTimestamp: "2026-12-26T09:17:07Z"
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:acquireTime: {}
        f:holderIdentity: {}
        f:leaseDurationSeconds: {}
        f:leaseTransitions: {}
        f:renewTime: {}
    manager: work-agent
    operation: Update
    time: "2026-12-26T09:17:07Z"
  name: work-agent-lock
  namespace: open-cluster-management-agent
  resourceVersion: "370"
  uid: c1d530a7-c01b-4100-a14a-8022f1264210
spec:
  acquireTime: "2026-12-26T09:17:07.130566Z"
  holderIdentity: vm_3agn2bpetew2lb3stqib6lm4up
  leaseDurationSeconds: 200
  leaseTransitions: 0
  renewTime: "2026-12-26T09:17:07.790645Z"
