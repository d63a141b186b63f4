apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  name: klusterlet-edge1
  uid: 11111111-2222-3333-4444-555555555555
spec:
  clusterName: edge1
  namespace: open-cluster-management-edge1
  deployOption: {mode: SingletonHosted}
  resourceRequirement: {type: BestEffort}
