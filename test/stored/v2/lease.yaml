apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  creationTimestamp: "2027-01-10T09:31:34Z"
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
    time: "2027-01-10T09:31:34Z"
  name: work-agent-lock
  namespace: open-cluster-management-agent
  resourceVersion: "357"
  uid: ebd5c7fb-5c3c-45ef-8eda-8c319091a23f
spec:
  acquireTime: "2027-01-10T09:31:34.539971Z"
  holderIdentity: klusterlet-work-agent-58b556bfb5-xfl8k_uncrolhwpzsbfgmb7oo2gdbobl
  leaseDurationSeconds: 200
  leaseTransitions: 0
  renewTime: "2027-01-10T09:31:34.539971Z"
