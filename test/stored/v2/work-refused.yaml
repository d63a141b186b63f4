apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  creationTimestamp: "2027-01-10T09:31:38Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 2
  managedFields:
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"cluster.open-cluster-management.io/manifest-work-cleanup": {}
    manager: work-agent
    operation: Update
    time: "2027-01-10T09:31:38Z"
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:workload:
          .: {}
          f:manifests: {}
    manager: capture
    operation: Update
    time: "2027-01-10T09:31:39Z"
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
    time: "2027-01-10T09:31:39Z"
  name: refused
  namespace: edge1
  resourceVersion: "287"
  uid: ea54ad1a-90e7-4e3e-9f3b-ba53287c263e
spec:
  workload:
    manifests:
    - apiVersion: v1
      data:
        value: two
      immutable: true
      kind: ConfigMap
      metadata:
        name: immutable
        namespace: default
status:
  conditions:
  - lastTransitionTime: "2027-01-10T09:31:39Z"
    message: Failed to apply manifest work
    observedGeneration: 2
    reason: AppliedManifestWorkFailed
    status: "False"
    type: Applied
  - lastTransitionTime: "2027-01-10T09:31:39Z"
    message: All resources are available
    observedGeneration: 2
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2027-01-10T09:31:39Z"
        message: Resource is available
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2027-01-10T09:31:39Z"
        message: ""
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2027-01-10T09:31:39Z"
        message: 'Failed to apply manifest: an immutable field has changed: data (field
          is immutable when `immutable` is set). Undo the change, give the ConfigMap
          another name, or annotate the work with klusterlet.open-cluster-management.io/recreate=true
          to have it deleted and created again'
        observedGeneration: 2
        reason: AppliedManifestFailed
        status: "False"
        type: Applied
      resourceMeta:
        group: ""
        kind: ConfigMap
        name: immutable
        namespace: default
        ordinal: 0
        resource: configmaps
        version: v1
      statusFeedback: {}
