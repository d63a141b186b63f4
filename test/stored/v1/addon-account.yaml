apiVersion: v1
kind: ServiceAccount
metadata:
  creationTimestamp: "2026-12-26T12:34:07Z"
  name: reader-agent
  namespace: edge1
  resourceVersion: "282"
  uid: ad7ee2af-468b-470c-9ad5-019bb617a336
