apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  creationTimestamp: "2027-01-10T09:32:39Z"
  generateName: edge2-
  labels:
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
    time: "2027-01-10T09:32:39Z"
  - apiVersion: certificates.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:generateName: {}
        f:labels:
          .: {}
          f:open-cluster-management.io/cluster-name: {}
    manager: klusterlet-agent
    operation: Update
    time: "2027-01-10T09:32:39Z"
  name: edge2-bf2809ec6e
  resourceVersion: "349"
  uid: 4dc70721-7f49-4fa8-bfc7-44ab9c03069d
spec:
  extra:
    authentication.kubernetes.io/credential-id:
    - X509SHA256=5bc043aed0078cde0703b2cb9f3c4e2d3531601630320d4b34824e7861aac48f
  groups:
  - system:open-cluster-management:edge2
  - system:open-cluster-management:managed-clusters
  - system:authenticated
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQmVEQ0NBUjRDQVFBd2dic3haVEFyQmdOVkJBb1RKSE41YzNSbGJUcHZjR1Z1TFdOc2RYTjBaWEl0YldGdQpZV2RsYldWdWREcGxaR2RsTWpBMkJnTlZCQW9UTDNONWMzUmxiVHB2Y0dWdUxXTnNkWE4wWlhJdGJXRnVZV2RsCmJXVnVkRHB0WVc1aFoyVmtMV05zZFhOMFpYSnpNVkl3VUFZRFZRUURFMGx6ZVhOMFpXMDZiM0JsYmkxamJIVnoKZEdWeUxXMWhibUZuWlcxbGJuUTZaV1JuWlRJNlpUQm1ORE5tTlRFdFpqTTBNeTAwWTJGa0xXSTVNRGt0WmpNMApOamt3WW1Jd1pEUTNNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBEQVFjRFFnQUU2dksybTZlMHNPYzN0SERYCnkvakowVFVlaDY2Z09IMEh2Q2d3OFd3SjIxbU1FclpaZE1teFU2Q1owTUNreWJZaGNTaDYyK0wrNEw1TTBjMGgKb21wRVJhQUFNQW9HQ0NxR1NNNDlCQU1DQTBnQU1FVUNJUURGa1g4bVdMZ3ZGcmN0NGw3QSthVU5rNmZoUDZMYgp0azVZZmhpNTd2dHJPd0lnRmtEY2tkRTRIaTloZTFqcUtqTE5DWm1vb1ZId29BbEdaVlY2cjRwV3RvUT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
  signerName: kubernetes.io/kube-apiserver-client
  usages:
  - digital signature
  - key encipherment
  - client auth
  username: system:open-cluster-management:edge2:e0f43f51-f343-4cad-b909-f34690bb0d47
status:
  conditions:
  - lastTransitionTime: "2027-01-10T09:32:39Z"
    lastUpdateTime: "2027-01-10T09:32:39Z"
    reason: TestHub
    status: "True"
    type: Approved
