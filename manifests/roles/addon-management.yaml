# What the registration agent does for add-ons, which may run in any namespace of either cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
rules:
  # Their hub credentials.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, delete, update, patch]
  # Their health.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, list, update, watch, patch]
