apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  annotations:
    klusterlet.open-cluster-management.io/external-urls: '["https://edge1.example.test:6443"]'
  creationTimestamp: "2027-01-10T09:31:31Z"
  finalizers:
  - cluster.open-cluster-management.io/api-resource-cleanup
  generation: 3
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
    time: "2027-01-10T09:31:31Z"
  - apiVersion: cluster.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"cluster.open-cluster-management.io/api-resource-cleanup": {}
      f:spec:
        f:hubAcceptsClient: {}
        f:taints: {}
    manager: capture
    operation: Update
    time: "2027-01-10T09:31:33Z"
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
          k:{"type":"ManagedClusterConditionClockSynced"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:version: {}
    manager: capture
    operation: Update
    subresource: status
    time: "2027-01-10T09:31:33Z"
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
        f:clusterClaims: {}
        f:conditions:
          k:{"type":"KlusterletDegraded"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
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
    time: "2027-01-10T09:31:33Z"
  name: edge1
  resourceVersion: "263"
  uid: 6f43e6ff-4661-4183-9edf-234549a7898b
spec:
  hubAcceptsClient: true
  leaseDurationSeconds: 60
  managedClusterClientConfigs:
  - caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJmekNDQVNTZ0F3SUJBZ0lVVkNiWG1YVDhuUWtackxSNW1aempMYjZIc2tNd0NnWUlLb1pJemowRUF3SXcKSFRFYk1Ca0dBMVVFQXhNU2JXRnVZV2RsWkMxelpYSjJhVzVuTFdOaE1CNFhEVEUzTURFeE1qQTVNekV3TmxvWApEVE0zTURFd056QTVNekV3Tmxvd0hURWJNQmtHQTFVRUF4TVNiV0Z1WVdkbFpDMXpaWEoyYVc1bkxXTmhNRmt3CkV3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFYys0WG9ENXQzSXpmZ2xFazVpb21DUk5icW5vcEtISTUKQzhKNm1IcmhKVFdxcUIzaExuZ0FtMzFIajlKY2JFeFRMeVBBbHB4M1dQSklKdUtJRmx5ei9hTkNNRUF3RGdZRApWUjBQQVFIL0JBUURBZ0tFTUE4R0ExVWRFd0VCL3dRRk1BTUJBZjh3SFFZRFZSME9CQllFRk9IOTJ6bjNqdzdyCkFIR2FhUDlsN1d4cnlOb1dNQW9HQ0NxR1NNNDlCQU1DQTBrQU1FWUNJUUROdTRxRXFxb0s4U2RaSWVsVVJMMEIKc1VzcWxkTE9zSFc5UlJOdGZUQUYwQUloQVBOb2xCb09aU21JV3l5dUt1NUZld1R5bkV4YTQzQmgyZUptNmEyUgp0aWQ0Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    url: https://edge1.example.test:6443
  taints:
  - effect: NoSelect
    key: cluster.open-cluster-management.io/unreachable
    timeAdded: "2027-01-10T09:31:33Z"
status:
  allocatable:
    cpu: "2"
    memory: 4Gi
  capacity:
    cpu: "2"
    memory: 4Gi
  clusterClaims:
  - name: version.klusterlet.open-cluster-management.io
    value: 0.1.0
  conditions:
  - lastTransitionTime: "2027-01-10T09:31:33Z"
    message: Set by the test hub
    reason: HubClusterAdminAccepted
    status: "True"
    type: HubAcceptedManagedCluster
  - lastTransitionTime: "2027-01-10T09:31:33Z"
    message: Set by the test hub
    reason: ManagedClusterClockSynced
    status: "True"
    type: ManagedClusterConditionClockSynced
  - lastTransitionTime: "2027-01-10T09:31:33Z"
    message: Managed cluster joined
    reason: ManagedClusterJoined
    status: "True"
    type: ManagedClusterJoined
  - lastTransitionTime: "2027-01-10T09:31:33Z"
    message: Managed cluster is available
    reason: ManagedClusterAvailable
    status: "True"
    type: ManagedClusterConditionAvailable
  - lastTransitionTime: "2027-01-10T09:31:33Z"
    message: The klusterlet knows of no problem
    reason: AsExpected
    status: "False"
    type: KlusterletDegraded
  version:
    kubernetes: v1.34.3
