apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    operator.open-cluster-management.io/version: 1.4.0
  creationTimestamp: "2027-01-10T09:31:30Z"
  generation: 1
  labels:
    klusterlet.open-cluster-management.io/agent-crd: "true"
  managedFields:
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:operator.open-cluster-management.io/version: {}
        f:labels:
          .: {}
          f:klusterlet.open-cluster-management.io/agent-crd: {}
      f:spec:
        f:conversion:
          .: {}
          f:strategy: {}
        f:group: {}
        f:names:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:scope: {}
        f:versions: {}
    manager: klusterlet-operator
    operation: Update
    time: "2027-01-10T09:31:30Z"
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:acceptedNames:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:conditions:
          k:{"type":"Established"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"NamesAccepted"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: kube-apiserver
    operation: Update
    subresource: status
    time: "2027-01-10T09:31:30Z"
  name: clusterclaims.cluster.open-cluster-management.io
  resourceVersion: "265"
  uid: 5ad68144-295c-4bc9-95c5-ceac0e0fd702
spec:
  conversion:
    strategy: None
  group: cluster.open-cluster-management.io
  names:
    kind: ClusterClaim
    listKind: ClusterClaimList
    plural: clusterclaims
    singular: clusterclaim
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ClusterClaim represents cluster information that a managed cluster claims
          ClusterClaims with well known names include,
           1. id.k8s.io, it contains a unique identifier for the cluster.
           2. clusterset.k8s.io, it contains an identifier that relates the cluster
              to the ClusterSet in which it belongs.

          ClusterClaims created on a managed cluster will be collected and saved into
          the status of the corresponding ManagedCluster on hub.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec defines the attributes of the ClusterClaim.
            properties:
              value:
                description: value is a claim-dependent string
                maxLength: 1024
                minLength: 1
                type: string
            type: object
        type: object
    served: true
    storage: true
status:
  acceptedNames:
    kind: ClusterClaim
    listKind: ClusterClaimList
    plural: clusterclaims
    singular: clusterclaim
  conditions:
  - lastTransitionTime: "2027-01-10T09:31:30Z"
    message: no conflicts found
    reason: NoConflicts
    status: "True"
    type: NamesAccepted
  - lastTransitionTime: "2027-01-10T09:31:30Z"
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: "True"
    type: Established
  storedVersions:
  - v1alpha1
