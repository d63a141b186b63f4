# What the registration agent reads to describe the managed cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
rules:
  # Capacity and allocatable.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  # The namespaces that the hub asks for, and those that add-ons are installed in.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [create, get, list, update, watch, patch]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [clusterclaims]
    verbs: [get, list, watch]
  - apiGroups: [about.k8s.io]
    resources: [clusterproperties]
    verbs: [get, list, watch]
