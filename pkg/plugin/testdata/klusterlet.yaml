apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  name: klusterlet
  uid: 11111111-2222-3333-4444-555555555555
spec:
  clusterName: edge1
  deployOption:
    mode: Singleton
  registrationConfiguration:
    clusterAnnotations:
      agent.open-cluster-management.io/site: Zürich, "Nord"
  workConfiguration:
    statusSyncInterval: 30s
