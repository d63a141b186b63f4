# Gives the work agent the rules of every ClusterRole with this label.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        open-cluster-management.io/aggregate-to-work: "true"
