# What the registration agent does in the namespace of its pod.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
rules:
  # Its state.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, delete, update, patch]
  # The election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, list, update, watch, patch]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch, update]
  # The reference implementation looks up its own Deployment, to attach events to it.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [get]
  # The bootstrap and hub credentials.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, delete, update, patch]
