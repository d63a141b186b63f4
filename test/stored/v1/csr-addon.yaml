apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  creationTimestamp: "2026-12-26T09:17:25Z"
  generateName: addon-edge2-viewer-
  labels:
    open-cluster-management.io/addon-name: viewer
    open-cluster-management.io/cluster-name: edge2
  managedFields:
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
    time: "2026-12-26T09:17:25Z"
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
    manager: net-capture
    operation: Update
    subresource: approval
    time: "2026-12-26T09:17:26Z"
  name: addon-edge2-viewer-c5ff5662fc
  resourceVersion: "320"
  uid: 398814ea-3922-497a-8fbf-28a7d7fa9a75
spec:
  extra:
    authentication.kubernetes.io/credential-id:
    - X509SHA256=d40208dddbdb2b809ebf0a844a0c05b14f7b21be7f593c30918ce8b7a976af95
  groups:
  - system:open-cluster-management:edge2
  - system:open-cluster-management:managed-clusters
  - system:authenticated
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQmx6Q0NBVDBDQVFBd2daVXhRakJBQmdOVkJBb1RPWE41YzNSbGJUcHZjR1Z1TFdOc2RYTjBaWEl0YldGdQpZV2RsYldWdWREcGpiSFZ6ZEdWeU9tVmtaMlV5T21Ga1pHOXVPblpwWlhkbGNqRlBNRTBHQTFVRUF4TkdjM2x6CmRHVnRPbTl3Wlc0dFkyeDFjM1JsY2kxdFlXNWhaMlZ0Wlc1ME9tTnNkWE4wWlhJNlpXUm5aVEk2WVdSa2IyNDYKZG1sbGQyVnlPbUZuWlc1ME9uWnBaWGRsY2pCWk1CTUdCeXFHU000OUFnRUdDQ3FHU000OUF3RUhBMElBQkI1aQpvYXdsSGNoM0xBRnNxT25UQk5TZ1BraVZsY0VRRnZUZFNXSHZyM1RGeGY4UmxVb1lJL1BpeGJCZndNelUzVjloCjBSbGlrVXRIeU9ydmhuZStqOEtnUlRCREJna3Foa2lHOXcwQkNRNHhOakEwTURJR0ExVWRFUVFyTUNtQ0ozWnAKWlhkbGNpNWhaR1J2Ymk1dmNHVnVMV05zZFhOMFpYSXRiV0Z1WVdkbGJXVnVkQzVwYnpBS0JnZ3Foa2pPUFFRRApBZ05JQURCRkFpRUFyekFhLzFwQ3EyUjhTOHI5V21pRHNFT0E1b3hZTXN1ckxNd2JPcklEa3hBQ0lBLzRPSWxuCnp1ZkxmNjhiTEgwNi9sU2NjV0Vpa2FvUjErM0VaM2w0WWxFKwotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
  signerName: kubernetes.io/kube-apiserver-client
  usages:
  - digital signature
  - key encipherment
  - client auth
  username: system:open-cluster-management:edge2:77cd4bd7-5afc-4a8f-8eb8-a1378ad7bbc6
status:
  conditions:
  - lastTransitionTime: "2026-12-26T09:17:26Z"
    lastUpdateTime: "2026-12-26T09:17:26Z"
    reason: TestHub
    status: "True"
    type: Approved
