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
          k:{"type":"Complete"}:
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
    time: "2027-01-10T09:31:38Z"
  name: shop-jobs
  namespace: edge1
  resourceVersion: "282"
  uid: 8d7b93d3-99de-46ac-ab2f-dc15fad70bee
spec:
  manifestConfigs:
  - conditionRules:
    - condition: Complete
      type: WellKnownConditions
    feedbackScrapeType: Poll
    resourceIdentifier:
      group: batch
      name: '*'
      namespace: default
      resource: jobs
  workload:
    manifests:
    - apiVersion: batch/v1
      kind: Job
      metadata:
        name: shop-kept
        namespace: default
      spec:
        template:
          spec:
            containers:
            - args:
              - /klusterlet
              - --help
              image: localhost/klusterlet:job
              name: job
            restartPolicy: Never
    - apiVersion: batch/v1
      kind: Job
      metadata:
        name: shop-cleaned-up
        namespace: default
      spec:
        template:
          spec:
            containers:
            - args:
              - /klusterlet
              - --help
              image: localhost/klusterlet:job
              name: job
            restartPolicy: Never
status:
  conditions:
  - lastTransitionTime: "2027-01-10T09:31:35Z"
    message: Apply manifest work complete
    observedGeneration: 1
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2027-01-10T09:31:35Z"
    message: All resources are available
    observedGeneration: 1
    reason: ResourcesAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2027-01-10T09:31:38Z"
    message: Aggregated from 2 manifest conditions
    observedGeneration: 1
    reason: ConditionRulesAggregated
    status: "True"
    type: Complete
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:38Z"
        message: Job is finished
        observedGeneration: 1
        reason: ConditionRuleEvaluated
        status: "True"
        type: Complete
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
        group: batch
        kind: Job
        name: shop-kept
        namespace: default
        ordinal: 0
        resource: jobs
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:35Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:38Z"
        message: Job is finished
        observedGeneration: 1
        reason: ConditionRuleEvaluated
        status: "True"
        type: Complete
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
        group: batch
        kind: Job
        name: shop-cleaned-up
        namespace: default
        ordinal: 1
        resource: jobs
        version: v1
      statusFeedback: {}
