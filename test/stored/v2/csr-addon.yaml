apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  creationTimestamp: "2027-01-10T09:32:19Z"
  generateName: addon-edge2-viewer-
  labels:
    open-cluster-management.io/addon-name: viewer
    open-cluster-management.io/cluster-name: edge2
  managedFields:
  - apiVersion: certificates.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:conditions:
          .: {}
          k:{"type":"Approved"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: capture
    operation: Update
    subresource: approval
    time: "2027-01-10T09:32:19Z"
  - apiVersion: certificates.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:generateName: {}
        f:labels:
          .: {}
          f:open-cluster-management.io/addon-name: {}
          f:open-cluster-management.io/cluster-name: {}
    manager: klusterlet-agent
    operation: Update
    time: "2027-01-10T09:32:19Z"
  name: addon-edge2-viewer-b48b5f46a5
  resourceVersion: "344"
  uid: 60ebeaab-7b6c-4b29-935a-a82086cdb6a6
spec:
  extra:
    authentication.kubernetes.io/credential-id:
    - X509SHA256=5bc043aed0078cde0703b2cb9f3c4e2d3531601630320d4b34824e7861aac48f
  groups:
  - system:open-cluster-management:edge2
  - system:open-cluster-management:managed-clusters
  - system:authenticated
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQmx6Q0NBVDBDQVFBd2daVXhRakJBQmdOVkJBb1RPWE41YzNSbGJUcHZjR1Z1TFdOc2RYTjBaWEl0YldGdQpZV2RsYldWdWREcGpiSFZ6ZEdWeU9tVmtaMlV5T21Ga1pHOXVPblpwWlhkbGNqRlBNRTBHQTFVRUF4TkdjM2x6CmRHVnRPbTl3Wlc0dFkyeDFjM1JsY2kxdFlXNWhaMlZ0Wlc1ME9tTnNkWE4wWlhJNlpXUm5aVEk2WVdSa2IyNDYKZG1sbGQyVnlPbUZuWlc1ME9uWnBaWGRsY2pCWk1CTUdCeXFHU000OUFnRUdDQ3FHU000OUF3RUhBMElBQkIyaApGRXRqVWV3SGtWVi93c3JHUnlkbStSZTlGL29wNlhNeW10aXgyUWhicm9YdmtRRUVUR3BsMysyVzRUUGR6L1ZsCmpOVDllQzBXbGVldzBCU1diU2FnUlRCREJna3Foa2lHOXcwQkNRNHhOakEwTURJR0ExVWRFUVFyTUNtQ0ozWnAKWlhkbGNpNWhaR1J2Ymk1dmNHVnVMV05zZFhOMFpYSXRiV0Z1WVdkbGJXVnVkQzVwYnpBS0JnZ3Foa2pPUFFRRApBZ05JQURCRkFpRUF3Nm9PcnBlRmsxeDFFZ1QrWTJCQ29RYnFpZ0FTYjBEdC83TFM3YW5lYk84Q0lDNmtYQjhKCnR3SDJtYk1aN1I0QXd0amNIQk1sNUNFM2hBandpT012bitFbAotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
  signerName: kubernetes.io/kube-apiserver-client
  usages:
  - digital signature
  - key encipherment
  - client auth
  username: system:open-cluster-management:edge2:e0f43f51-f343-4cad-b909-f34690bb0d47
status:
  conditions:
  - lastTransitionTime: "2027-01-10T09:32:19Z"
    lastUpdateTime: "2027-01-10T09:32:19Z"
    reason: TestHub
    status: "True"
    type: Approved
