apiVersion: v2
name: klusterlet
description: Joins a cluster to an Open Cluster Management hub and applies the work that the hub sends.
type: application
version: 0.2.0
appVersion: 0.2.0
keywords:
  - open-cluster-management
  - klusterlet
  - multicluster
