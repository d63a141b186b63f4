apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  annotations:
    klusterlet.open-cluster-management.io/external-urls: '["https://edge1.example.test:6443"]'
  creationTimestamp: "2026-12-26T09:17:00Z"
  finalizers:
  - cluster.open-cluster-management.io/api-resource-cleanup
  generation: 2
  managedFields:
  - apiVersion: cluster.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:klusterlet.open-cluster-management.io/external-urls: {}
      f:spec:
        .: {}
        f:leaseDurationSeconds: {}
        f:managedClusterClientConfigs: {}
    manager: registration-agent
    operation: Update
    time: "2026-12-26T09:17:00Z"
  - apiVersion: cluster.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"cluster.open-cluster-management.io/api-resource-cleanup": {}
      f:spec:
        f:hubAcceptsClient: {}
    manager: net-capture
    operation: Update
    time: "2026-12-26T09:17:02Z"
  - apiVersion: cluster.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"HubAcceptedManagedCluster"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:version: {}
    manager: net-capture
    operation: Update
    subresource: status
    time: "2026-12-26T09:17:03Z"
  - apiVersion: cluster.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:allocatable:
          .: {}
          f:cpu: {}
          f:memory: {}
        f:capacity:
          .: {}
          f:cpu: {}
          f:memory: {}
        f:conditions:
          k:{"type":"ManagedClusterConditionAvailable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"ManagedClusterJoined"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:version:
          f:kubernetes: {}
    manager: registration-agent
    operation: Update
    subresource: status
    time: "2026-12-26T09:17:04Z"
  name: edge1
  resourceVersion: "268"
  uid: 76883ade-b93b-4d6b-b77e-5bdc38afbff5
spec:
  hubAcceptsClient: true
  leaseDurationSeconds: 60
  managedClusterClientConfigs:
  - caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJmakNDQVNTZ0F3SUJBZ0lVZWdRUk5iU0ZhQUI5dnp0TW1JRDhVdmY5QVVnd0NnWUlLb1pJemowRUF3SXcKSFRFYk1Ca0dBMVVFQXhNU2JXRnVZV2RsWkMxelpYSjJhVzVuTFdOaE1CNFhEVEUyTVRJeU9EQTVNVFV6TlZvWApEVE0yTVRJeU16QTVNVFV6TlZvd0hURWJNQmtHQTFVRUF4TVNiV0Z1WVdkbFpDMXpaWEoyYVc1bkxXTmhNRmt3CkV3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFL0VsNy9QNWJ0MVFwZTVqRlZMMC90MUUxbEVCZkhCVnMKUGlQbUJYZFBLQXRCVG9ZNHVGQkpOWU9tY2tPQUJHVHJhSlBRb2l0MUcxNElqbUlXRE9DalRhTkNNRUF3RGdZRApWUjBQQVFIL0JBUURBZ0tFTUE4R0ExVWRFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRkJnVTlKMysxYkwyCnZyUDR3VWd2MWZJZjJDaVlNQW9HQ0NxR1NNNDlCQU1DQTBnQU1FVUNJR3RiYzFkTnBrdjhsZWZuUW9kWC9JbkcKVzkxcldiVWsxTUZKNkFtWCtIamhBaUVBODVEYjQzOW5rNlN6MWZKaGo5YkpGdURjSzlMb2pIWGI5NG5nU0k3VQpJSE09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    url: https://edge1.example.test:6443
status:
  allocatable:
    cpu: "2"
    memory: 4Gi
  capacity:
    cpu: "2"
    memory: 4Gi
  conditions:
  - lastTransitionTime: "2026-12-26T09:17:03Z"
    message: Set by the test hub
    reason: HubClusterAdminAccepted
    status: "True"
    type: HubAcceptedManagedCluster
  - lastTransitionTime: "2026-12-26T09:17:03Z"
    message: Managed cluster joined
    reason: ManagedClusterJoined
    status: "True"
    type: ManagedClusterJoined
  - lastTransitionTime: "2026-12-26T09:17:03Z"
    message: Managed cluster is available
    reason: ManagedClusterAvailable
    status: "True"
    type: ManagedClusterConditionAvailable
  version:
    kubernetes: v1.34.3
