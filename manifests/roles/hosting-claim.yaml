# Added to the registration role for an agent of the reference implementation that reports the hosting claim.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
rules:
  # RBAC cannot limit create to a name.
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [clusterclaims]
    verbs: [create]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [clusterclaims]
    resourceNames: [hosting-cluster.open-cluster-management.io]
    verbs: [update, delete]
