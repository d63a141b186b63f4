# Generated from charts/klusterlet by "make generate". Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management
  annotations:
    workload.openshift.io/allowed: management
