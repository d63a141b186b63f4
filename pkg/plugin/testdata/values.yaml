klusterlet:
  clusterName: edge1
  registrationConfiguration:
    clusterAnnotations:
      agent.open-cluster-management.io/site: Zürich, "Nord"
  workConfiguration:
    statusSyncInterval: 30s
