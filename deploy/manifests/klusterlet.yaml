# Generated from charts/klusterlet by "make generate". Do not edit.
apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  name: klusterlet
spec:
  clusterName: cluster1
  deployOption:
    mode: Singleton
  namespace: open-cluster-management-agent
  resourceRequirement:
    type: Default
