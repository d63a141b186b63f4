apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    klusterlet.open-cluster-management.io/rollback-timeout: 15s
    meta.helm.sh/release-name: klusterlet
    meta.helm.sh/release-namespace: open-cluster-management
  creationTimestamp: "2027-01-10T09:31:28Z"
  finalizers:
  - operator.open-cluster-management.io/klusterlet-cleanup
  generation: 2
  labels:
    app.kubernetes.io/managed-by: Helm
    site: north
    team: shop
  managedFields:
  - apiVersion: operator.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:argocd.argoproj.io/sync-wave: {}
          f:meta.helm.sh/release-name: {}
          f:meta.helm.sh/release-namespace: {}
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:site: {}
          f:team: {}
      f:spec:
        .: {}
        f:clusterName: {}
        f:deployOption:
          .: {}
          f:mode: {}
        f:externalServerURLs: {}
        f:imagePullSpec: {}
        f:namespace: {}
        f:registrationConfiguration:
          .: {}
          f:bootstrapKubeConfigs:
            .: {}
            f:localSecretsConfig:
              .: {}
              f:hubConnectionTimeoutSeconds: {}
              f:kubeConfigSecrets: {}
            f:type: {}
          f:featureGates: {}
          f:kubeAPIBurst: {}
          f:kubeAPIQPS: {}
        f:registrationImagePullSpec: {}
        f:resourceRequirement:
          .: {}
          f:type: {}
        f:workConfiguration:
          .: {}
          f:appliedManifestWorkEvictionGracePeriod: {}
          f:hubKubeAPIBurst: {}
          f:hubKubeAPIQPS: {}
          f:kubeAPIBurst: {}
          f:kubeAPIQPS: {}
    manager: helm
    operation: Update
    time: "2027-01-10T09:31:28Z"
  - apiVersion: operator.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"operator.open-cluster-management.io/klusterlet-cleanup": {}
    manager: klusterlet-operator
    operation: Update
    time: "2027-01-10T09:31:30Z"
  - apiVersion: operator.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:klusterlet.open-cluster-management.io/rollback-timeout: {}
      f:spec:
        f:workImagePullSpec: {}
    manager: capture
    operation: Update
    time: "2027-01-10T09:31:41Z"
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
    time: "2027-01-10T09:31:51Z"
  name: klusterlet
  resourceVersion: "586"
  uid: c160db81-4bfa-47de-bd0e-07227c8430bf
spec:
  clusterName: edge1
  deployOption:
    mode: Default
  externalServerURLs:
  - url: https://edge1.example.test:6443
  imagePullSpec: localhost/klusterlet:0.1.0
  namespace: open-cluster-management-agent
  registrationConfiguration:
    bootstrapKubeConfigs:
      localSecretsConfig:
        hubConnectionTimeoutSeconds: 600
        kubeConfigSecrets:
        - name: first-hub
        - name: second-hub
      type: LocalSecrets
    featureGates:
    - feature: MultipleHubs
      mode: Enable
    kubeAPIBurst: 100
    kubeAPIQPS: 50
  registrationImagePullSpec: localhost/klusterlet:0.1.0
  resourceRequirement:
    type: Default
  workConfiguration:
    appliedManifestWorkEvictionGracePeriod: 60s
    hubKubeAPIBurst: 100
    hubKubeAPIQPS: 50
    kubeAPIBurst: 100
    kubeAPIQPS: 50
  workImagePullSpec: lab.test/crashing:1
status:
  conditions:
  - lastTransitionTime: "2027-01-10T09:31:50Z"
    message: 'The change (image lab.test/crashing:1) was undone at 2027-01-10T09:31:49Z,
      because its pods kept crashing: pod klusterlet-work-agent-547954cdb6-7vdgv is
      in a crash loop: it exited with code 127 (restarts: 3). Its last line: "applet
      not found". The agents run revision 4d0a0491ed, of generation 1; fix: correct
      the Klusterlet, or to try it again as it is, give the annotation klusterlet.open-cluster-management.io/retry-rollout
      a new value'
    observedGeneration: 2
    reason: RolledBack
    status: "False"
    type: Applied
  - lastTransitionTime: "2027-01-10T09:31:31Z"
    message: All feature gates are known
    observedGeneration: 2
    reason: FeatureGatesAllValid
    status: "True"
    type: ValidFeatureGates
  - lastTransitionTime: "2027-01-10T09:31:50Z"
    message: |-
      Revision 4d0a0491ed has been seen to work
      b0a232e35d, generation 2, rolled back at 2027-01-10T09:31:49Z: image lab.test/crashing:1
      f7f7502ea0, generation 1, superseded at 2027-01-10T09:31:41Z: the pods as the operator renders them
      4d0a0491ed, generation 1, confirmed at 2027-01-10T09:31:40Z: the first installation
    observedGeneration: 2
    reason: Confirmed
    status: "True"
    type: RevisionConfirmed
  - lastTransitionTime: "2027-01-10T09:31:35Z"
    message: A pod is available in Deployment open-cluster-management-agent/klusterlet-registration-agent
      and Deployment open-cluster-management-agent/klusterlet-work-agent
    observedGeneration: 2
    reason: KlusterletAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2027-01-10T09:31:31Z"
    message: Deployment open-cluster-management-agent/klusterlet-registration-agent
      has all the pods that it wants
    observedGeneration: 2
    reason: DeploymentsFunctional
    status: "False"
    type: RegistrationDesiredDegraded
  - lastTransitionTime: "2027-01-10T09:31:45Z"
    message: Deployment open-cluster-management-agent/klusterlet-work-agent lacks
      1 of its pods; see kubectl -n open-cluster-management-agent describe pods -l
      app=klusterlet-manifestwork-agent
    observedGeneration: 2
    reason: UnavailablePods
    status: "True"
    type: WorkDesiredDegraded
  - lastTransitionTime: "2027-01-10T09:31:33Z"
    message: |-
      Hub: https://127.0.0.1:16405, as cluster edge1
      The certificate is valid until 2028-01-10T09:31:32Z
    observedGeneration: 2
    reason: Joined
    status: "True"
    type: HubRegistered
  - lastTransitionTime: "2027-01-10T09:31:35Z"
    message: |-
      Secret open-cluster-management-agent/hub-kubeconfig-secret works with https://127.0.0.1:16405
      Bootstrap secret open-cluster-management-agent/first-hub works with https://127.0.0.1:16405
      Bootstrap secret open-cluster-management-agent/second-hub works with https://127.0.0.1:24578
    observedGeneration: 2
    reason: HubConnectionFunctional
    status: "False"
    type: HubConnectionDegraded
  - lastTransitionTime: "2027-01-10T09:31:36Z"
    message: No delivered work is due to be deleted
    observedGeneration: 2
    reason: NoEvictionPending
    status: "False"
    type: WorkEvictionPending
  - lastTransitionTime: "2027-01-10T09:31:36Z"
    message: No work is run from its stored copy
    observedGeneration: 2
    reason: NoCopyInUse
    status: "False"
    type: RunningFromCopies
  generations:
  - group: apps
    lastGeneration: 4
    name: klusterlet-registration-agent
    namespace: open-cluster-management-agent
    resource: deployments
    version: v1
  - group: apps
    lastGeneration: 5
    name: klusterlet-work-agent
    namespace: open-cluster-management-agent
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
    name: klusterlet-registration-sa
    namespace: open-cluster-management-agent
    resource: serviceaccounts
    version: v1
  - group: ""
    name: klusterlet-work-sa
    namespace: open-cluster-management-agent
    resource: serviceaccounts
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:klusterlet-work:execution
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:klusterlet-work:execution-admin
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:klusterlet-registration:agent
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:klusterlet-registration:agent
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:klusterlet-registration:addon-management
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:klusterlet-registration:addon-management
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:klusterlet-work:agent
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:klusterlet-work:agent
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:klusterlet-work:aggregate
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:klusterlet-registration:addon-management
    namespace: ""
    resource: clusterroles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:klusterlet-registration:addon-management
    namespace: ""
    resource: clusterrolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:klusterlet-registration:agent
    namespace: open-cluster-management-agent
    resource: roles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:klusterlet-registration:agent
    namespace: open-cluster-management-agent
    resource: rolebindings
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:klusterlet-work:agent
    namespace: open-cluster-management-agent
    resource: roles
    version: v1
  - group: rbac.authorization.k8s.io
    name: open-cluster-management:management:klusterlet-work:agent
    namespace: open-cluster-management-agent
    resource: rolebindings
    version: v1
  - group: apps
    name: klusterlet-registration-agent
    namespace: open-cluster-management-agent
    resource: deployments
    version: v1
  - group: apps
    name: klusterlet-work-agent
    namespace: open-cluster-management-agent
    resource: deployments
    version: v1
