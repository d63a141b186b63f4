# The roles that every accepted cluster is bound to in its namespace. The stock controller makes its own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "open-cluster-management:managedcluster:registration"}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, update]}
- {apiGroups: [addon.open-cluster-management.io], resources: [managedclusteraddons], verbs: [get, list, watch]}
- {apiGroups: [addon.open-cluster-management.io], resources: [managedclusteraddons/status], verbs: [patch, update]}
- {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "open-cluster-management:managedcluster:work"}
rules:
- {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch, update]}
- {apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: [get, list, watch, update, patch]}
- {apiGroups: [work.open-cluster-management.io], resources: [manifestworks/status], verbs: [patch, update]}
