apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  creationTimestamp: "2027-01-10T09:31:34Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 1
  managedFields:
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:deleteOption:
          .: {}
          f:propagationPolicy: {}
          f:selectivelyOrphans:
            .: {}
            f:orphaningRules: {}
        f:manifestConfigs: {}
        f:workload:
          .: {}
          f:manifests: {}
    manager: capture
    operation: Update
    time: "2027-01-10T09:31:34Z"
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"cluster.open-cluster-management.io/manifest-work-cleanup": {}
    manager: work-agent
    operation: Update
    time: "2027-01-10T09:31:35Z"
  - apiVersion: work.open-cluster-management.io/v1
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
        f:resourceStatus:
          .: {}
          f:manifests: {}
    manager: work-agent
    operation: Update
    subresource: status
    time: "2027-01-10T09:31:37Z"
  name: shop
  namespace: edge1
  resourceVersion: "281"
  uid: 676580f8-fb3e-4a33-8a36-dd8e7da1de45
spec:
  deleteOption:
    propagationPolicy: SelectivelyOrphan
    selectivelyOrphans:
      orphaningRules:
      - name: orphaned
        namespace: shop
        resource: configmaps
  manifestConfigs:
  - feedbackScrapeType: Poll
    resourceIdentifier:
      name: server-side
      namespace: shop
      resource: configmaps
    updateStrategy:
      type: ServerSideApply
  - feedbackScrapeType: Poll
    resourceIdentifier:
      name: ignoring
      namespace: shop
      resource: configmaps
    updateStrategy:
      serverSideApply:
        fieldManager: work-agent
        ignoreFields:
        - condition: OnSpokeChange
          jsonPaths:
          - .data.theirs
      type: ServerSideApply
  - feedbackScrapeType: Poll
    resourceIdentifier:
      name: create-only
      namespace: shop
      resource: configmaps
    updateStrategy:
      type: CreateOnly
  - feedbackRules:
    - type: WellKnownStatus
    feedbackScrapeType: Poll
    resourceIdentifier:
      group: apps
      name: web
      namespace: shop
      resource: deployments
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        name: shop
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        namespace: shop
      spec:
        replicas: 0
        selector:
          matchLabels:
            app: web
        template:
          metadata:
            labels:
              app: web
          spec:
            containers:
            - image: localhost/web:1
              name: web
              ports:
              - containerPort: 8080
              resources:
                requests:
                  cpu: "0.5"
            serviceAccountName: web
    - apiVersion: v1
      kind: Service
      metadata:
        name: web
        namespace: shop
      spec:
        ports:
        - port: 80
          targetPort: 8080
        selector:
          app: web
    - apiVersion: v1
      kind: Secret
      metadata:
        name: web
        namespace: shop
      stringData:
        greeting: hello
    - apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: web
        namespace: shop
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: shop
      rules:
      - apiGroups:
        - ""
        resources:
        - configmaps
        verbs:
        - get
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        name: web
        namespace: shop
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: shop
      subjects:
      - kind: ServiceAccount
        name: web
        namespace: shop
    - apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata:
        name: widgets.shop.test
      spec:
        group: shop.test
        names:
          kind: Widget
          plural: widgets
        scope: Namespaced
        versions:
        - name: v1
          schema:
            openAPIV3Schema:
              type: object
              x-kubernetes-preserve-unknown-fields: true
          served: true
          storage: true
    - apiVersion: shop.test/v1
      kind: Widget
      metadata:
        name: first
        namespace: shop
      spec:
        size: 3
        text: <a & b>
    - apiVersion: v1
      data:
        value: one
      kind: ConfigMap
      metadata:
        name: server-side
        namespace: shop
    - apiVersion: v1
      data:
        theirs: one
        value: one
      kind: ConfigMap
      metadata:
        name: ignoring
        namespace: shop
    - apiVersion: v1
      data:
        value: one
      kind: ConfigMap
      metadata:
        name: create-only
        namespace: shop
    - apiVersion: v1
      data:
        value: one
      kind: ConfigMap
      metadata:
        name: orphaned
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2027-01-10T09:31:37Z"
    message: Apply manifest work complete
    observedGeneration: 1
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2027-01-10T09:31:37Z"
    message: All resources are available
    observedGeneration: 1
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: ""
        kind: Namespace
        name: shop
        namespace: ""
        ordinal: 0
        resource: namespaces
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: ""
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: apps
        kind: Deployment
        name: web
        namespace: shop
        ordinal: 1
        resource: deployments
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: ""
        kind: Service
        name: web
        namespace: shop
        ordinal: 2
        resource: services
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: ""
        kind: Secret
        name: web
        namespace: shop
        ordinal: 3
        resource: secrets
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: ""
        kind: ServiceAccount
        name: web
        namespace: shop
        ordinal: 4
        resource: serviceaccounts
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: rbac.authorization.k8s.io
        kind: ClusterRole
        name: shop
        namespace: ""
        ordinal: 5
        resource: clusterroles
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: rbac.authorization.k8s.io
        kind: RoleBinding
        name: web
        namespace: shop
        ordinal: 6
        resource: rolebindings
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: apiextensions.k8s.io
        kind: CustomResourceDefinition
        name: widgets.shop.test
        namespace: ""
        ordinal: 7
        resource: customresourcedefinitions
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: shop.test
        kind: Widget
        name: first
        namespace: shop
        ordinal: 8
        resource: widgets
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:36Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: ""
        kind: ConfigMap
        name: server-side
        namespace: shop
        ordinal: 9
        resource: configmaps
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: ""
        kind: ConfigMap
        name: ignoring
        namespace: shop
        ordinal: 10
        resource: configmaps
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: ""
        kind: ConfigMap
        name: create-only
        namespace: shop
        ordinal: 11
        resource: configmaps
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:37Z"
        message: Apply manifest complete
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      resourceMeta:
        group: ""
        kind: ConfigMap
        name: orphaned
        namespace: shop
        ordinal: 12
        resource: configmaps
        version: v1
      statusFeedback: {}
