apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  annotations:
    operator.open-cluster-management.io/managed-resources-eviction-timestamp: "2027-01-10T09:32:54Z"
  creationTimestamp: "2027-01-10T09:32:11Z"
  deletionGracePeriodSeconds: 0
  deletionTimestamp: "2027-01-10T09:32:53Z"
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
    manager: capture
    operation: Update
    time: "2027-01-10T09:32:11Z"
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
    time: "2027-01-10T09:32:54Z"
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
          k:{"type":"RevisionConfirmed"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"RunningFromCopies"}:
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
    time: "2027-01-10T09:32:54Z"
  name: hosted
  resourceVersion: "915"
  uid: e0f43f51-f343-4cad-b909-f34690bb0d47
spec:
  clusterName: edge2
  deployOption:
    mode: SingletonHosted
  namespace: open-cluster-management-edge2
status:
  conditions:
  - lastTransitionTime: "2027-01-10T09:32:12Z"
    message: The managed cluster is https://127.0.0.1:24578
    observedGeneration: 1
    reason: KlusterletPrepared
    status: "True"
    type: ReadyToApply
  - lastTransitionTime: "2027-01-10T09:32:53Z"
    message: Waiting for the pods of Deployment hosted/hosted-agent to go, until 2027-01-10T09:34:53Z
      at most
    observedGeneration: 2
    reason: KlusterletDeleting
    status: "False"
    type: Applied
  - lastTransitionTime: "2027-01-10T09:32:13Z"
    message: All feature gates are known
    observedGeneration: 2
    reason: FeatureGatesAllValid
    status: "True"
    type: ValidFeatureGates
  - lastTransitionTime: "2027-01-10T09:32:13Z"
    message: |-
      Revision c4150135b1 is confirmed once its pods have reached the hub, and stay up
      c4150135b1, generation 1, on trial at 2027-01-10T09:32:11Z: the first installation
    observedGeneration: 2
    reason: OnTrial
    status: Unknown
    type: RevisionConfirmed
  - lastTransitionTime: "2027-01-10T09:32:54Z"
    message: Deployment hosted/hosted-agent has no available pod; see kubectl -n hosted
      describe pods -l app=klusterlet-agent
    observedGeneration: 2
    reason: NoAvailablePods
    status: "False"
    type: Available
  - lastTransitionTime: "2027-01-10T09:32:54Z"
    message: Deployment hosted/hosted-agent lacks 1 of its pods; see kubectl -n hosted
      describe pods -l app=klusterlet-agent
    observedGeneration: 2
    reason: UnavailablePods
    status: "True"
    type: RegistrationDesiredDegraded
  - lastTransitionTime: "2027-01-10T09:32:54Z"
    message: Deployment hosted/hosted-agent lacks 1 of its pods; see kubectl -n hosted
      describe pods -l app=klusterlet-agent
    observedGeneration: 2
    reason: UnavailablePods
    status: "True"
    type: WorkDesiredDegraded
  - lastTransitionTime: "2027-01-10T09:32:18Z"
    message: Secret hosted/hub-kubeconfig-secret works with https://127.0.0.1:16405
    observedGeneration: 1
    reason: HubConnectionFunctional
    status: "False"
    type: HubConnectionDegraded
  - lastTransitionTime: "2027-01-10T09:32:17Z"
    message: |-
      CSR edge2-bf2809ec6e is approved, but no certificate has been issued; fix: check that the hub runs a signer for it; a new request follows after 5 minutes to 5 hours, or at once if this one is deleted on the hub
      Hub: https://127.0.0.1:16405, as cluster edge2
      CSR edge2-bf2809ec6e, made at 2027-01-10T09:32:39Z: Approved
      The certificate is valid until 2027-01-10T09:32:46Z
    observedGeneration: 1
    reason: Joined
    status: "True"
    type: HubRegistered
  - lastTransitionTime: "2027-01-10T09:32:15Z"
    message: No delivered work is due to be deleted
    observedGeneration: 1
    reason: NoEvictionPending
    status: "False"
    type: WorkEvictionPending
  - lastTransitionTime: "2027-01-10T09:32:15Z"
    message: No work is run from its stored copy
    observedGeneration: 1
    reason: NoCopyInUse
    status: "False"
    type: RunningFromCopies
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
    name: open-cluster-management:management:hosted-work:agent
    namespace: hosted
    resource: roles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:hosted-work:agent
    namespace: hosted
    resource: rolebindings
    version: v1
  - group: apps
    name: hosted-agent
    namespace: hosted
    resource: deployments
    version: v1
