# What the work agent needs for itself on the managed cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
rules:
  # Its record of what it applied, which owns the applied objects.
  - apiGroups: [work.open-cluster-management.io]
    resources: [appliedmanifestworks]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [work.open-cluster-management.io]
    resources: [appliedmanifestworks/status]
    verbs: [patch, update]
  - apiGroups: [work.open-cluster-management.io]
    resources: [appliedmanifestworks/finalizers]
    verbs: [update]
  # Holding a work to the rights of its executor.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [impersonate]
