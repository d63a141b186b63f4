apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  annotations:
    operator.open-cluster-management.io/managed-resources-eviction-timestamp: "2026-12-26T09:18:05Z"
  creationTimestamp: "2026-12-26T09:17:15Z"
  deletionGracePeriodSeconds: 0
  deletionTimestamp: "2026-12-26T09:18:01Z"
  finalizers:
  - operator.open-cluster-management.io/klusterlet-cleanup
  - operator.open-cluster-management.io/klusterlet-hosted-cleanup
  generation: 2
  managedFields:
  - apiVersion: operator.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:clusterName: {}
        f:deployOption:
          .: {}
          f:mode: {}
        f:namespace: {}
    manager: net-capture
    operation: Update
    time: "2026-12-26T09:17:15Z"
  - apiVersion: operator.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:operator.open-cluster-management.io/managed-resources-eviction-timestamp: {}
        f:finalizers:
          .: {}
          v:"operator.open-cluster-management.io/klusterlet-cleanup": {}
          v:"operator.open-cluster-management.io/klusterlet-hosted-cleanup": {}
    manager: klusterlet-operator
    operation: Update
    time: "2026-12-26T09:18:05Z"
  - apiVersion: operator.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"Applied"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Available"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"HubConnectionDegraded"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"HubRegistered"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"ReadyToApply"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"RegistrationDesiredDegraded"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"ValidFeatureGates"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"WorkDesiredDegraded"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"WorkEvictionPending"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:generations: {}
        f:observedGeneration: {}
        f:relatedResources: {}
    manager: klusterlet-operator
    operation: Update
    subresource: status
    time: "2026-12-26T09:18:05Z"
  name: hosted
  resourceVersion: "581"
  uid: 77cd4bd7-5afc-4a8f-8eb8-a1378ad7bbc6
spec:
  clusterName: edge2
  deployOption:
    mode: SingletonHosted
  namespace: open-cluster-management-edge2
status:
  conditions:
  - lastTransitionTime: "2026-12-26T09:17:15Z"
    message: The managed cluster is https://127.0.0.1:21279
    observedGeneration: 1
    reason: KlusterletPrepared
    status: "True"
    type: ReadyToApply
  - lastTransitionTime: "2026-12-26T09:18:02Z"
    message: 'The managed cluster cannot be cleaned up, and will be left as it is
      at 2026-12-26T09:23:05Z: the managed cluster https://127.0.0.1:21279 failed
      at the TCP step: cannot connect to 127.0.0.1:21279: connection refused; fix:
      bring it back, or correct secret external-managed-kubeconfig'
    observedGeneration: 2
    reason: KlusterletDeleting
    status: "False"
    type: Applied
  - lastTransitionTime: "2026-12-26T09:17:18Z"
    message: All feature gates are known
    observedGeneration: 2
    reason: FeatureGatesAllValid
    status: "True"
    type: ValidFeatureGates
  - lastTransitionTime: "2026-12-26T09:18:03Z"
    message: Deployment hosted/hosted-agent does not exist; the Applied condition
      says why
    observedGeneration: 2
    reason: GetDeploymentFailed
    status: "False"
    type: Available
  - lastTransitionTime: "2026-12-26T09:18:03Z"
    message: Deployment hosted/hosted-agent does not exist; the Applied condition
      says why
    observedGeneration: 2
    reason: GetDeploymentFailed
    status: "True"
    type: RegistrationDesiredDegraded
  - lastTransitionTime: "2026-12-26T09:18:03Z"
    message: Deployment hosted/hosted-agent does not exist; the Applied condition
      says why
    observedGeneration: 2
    reason: GetDeploymentFailed
    status: "True"
    type: WorkDesiredDegraded
  - lastTransitionTime: "2026-12-26T09:17:24Z"
    message: Secret hosted/hub-kubeconfig-secret works with https://127.0.0.1:18278
    observedGeneration: 1
    reason: HubConnectionFunctional
    status: "False"
    type: HubConnectionDegraded
  - lastTransitionTime: "2026-12-26T09:17:23Z"
    message: |-
      CSR edge2-0a67436b02 is approved, but no certificate has been issued; fix: check that the hub runs a signer for it; a new request follows after 5 minutes to 5 hours, or at once if this one is deleted on the hub
      Hub: https://127.0.0.1:18278, as cluster edge2
      CSR edge2-0a67436b02, made at 2026-12-26T09:17:43Z: Approved
      The certificate is valid until 2026-12-26T09:17:51Z
    observedGeneration: 1
    reason: Joined
    status: "True"
    type: HubRegistered
  - lastTransitionTime: "2026-12-26T09:17:24Z"
    message: No delivered work is due to be deleted
    observedGeneration: 1
    reason: NoEvictionPending
    status: "False"
    type: WorkEvictionPending
  generations:
  - group: apps
    lastGeneration: 1
    name: hosted-agent
    namespace: hosted
    resource: deployments
    version: v1
  observedGeneration: 2
  relatedResources:
  - group: apiextensions.k8s.io
    name: appliedmanifestworks.work.open-cluster-management.io
    namespace: ""
    resource: customresourcedefinitions
    version: v1
  - group: apiextensions.k8s.io
    name: clusterclaims.cluster.open-cluster-management.io
    namespace: ""
    resource: customresourcedefinitions
    version: v1
  - group: ""
    name: hosted-work-sa
    namespace: open-cluster-management-edge2
    resource: serviceaccounts
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:hosted-work:execution
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:hosted-work:execution-admin
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:hosted-registration:agent
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:hosted-registration:agent
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:hosted-registration:addon-management
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:hosted-registration:addon-management
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:hosted-work:agent
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:hosted-work:agent
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:hosted-work:aggregate
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: ""
    name: hosted-work-sa
    namespace: hosted
    resource: serviceaccounts
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted-registration:addon-management
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted-registration:addon-management
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted:extension-apiserver
    namespace: kube-system
    resource: roles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted-registration:agent
    namespace: hosted
    resource: roles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted-registration:agent
    namespace: hosted
    resource: rolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted-registration:agent
    namespace: kube-system
    resource: rolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted-work:agent
    namespace: hosted
    resource: roles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted-work:agent
    namespace: hosted
    resource: rolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted-work:agent
    namespace: kube-system
    resource: rolebindings
    version: v1
  - group: apps
    name: hosted-agent
    namespace: hosted
    resource: deployments
    version: v1
