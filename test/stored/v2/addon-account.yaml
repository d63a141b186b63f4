apiVersion: v1
kind: ServiceAccount
metadata:
  creationTimestamp: "2027-01-10T09:32:06Z"
  name: reader-agent
  namespace: edge1
  resourceVersion: "294"
  uid: 70cd95ab-331b-4e0b-9370-05c837e4d5f1
