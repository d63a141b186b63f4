apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  creationTimestamp: "2026-12-26T09:17:43Z"
  generateName: edge2-
  labels:
    open-cluster-management.io/cluster-name: edge2
  managedFields:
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
    time: "2026-12-26T09:17:43Z"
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
    time: "2026-12-26T09:17:43Z"
  name: edge2-0a67436b02
  resourceVersion: "324"
  uid: ad0cfc6d-7fad-4025-b466-e0b12eec8c8a
spec:
  extra:
    authentication.kubernetes.io/credential-id:
    - X509SHA256=d40208dddbdb2b809ebf0a844a0c05b14f7b21be7f593c30918ce8b7a976af95
  groups:
  - system:open-cluster-management:edge2
  - system:open-cluster-management:managed-clusters
  - system:authenticated
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQmVEQ0NBUjRDQVFBd2dic3haVEFyQmdOVkJBb1RKSE41YzNSbGJUcHZjR1Z1TFdOc2RYTjBaWEl0YldGdQpZV2RsYldWdWREcGxaR2RsTWpBMkJnTlZCQW9UTDNONWMzUmxiVHB2Y0dWdUxXTnNkWE4wWlhJdGJXRnVZV2RsCmJXVnVkRHB0WVc1aFoyVmtMV05zZFhOMFpYSnpNVkl3VUFZRFZRUURFMGx6ZVhOMFpXMDZiM0JsYmkxamJIVnoKZEdWeUxXMWhibUZuWlcxbGJuUTZaV1JuWlRJNk56ZGpaRFJpWkRjdE5XRm1ZeTAwWVRobUxUaGxZamd0WVRFegpOemhoWkRkaVltTTJNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBEQVFjRFFnQUVPUUtkNnBueWJnWklJOGNiCnVGbytpcXBFM0F0ZjgzYzA4OVQ1ZzRueDhHbWRoR2hweW9Ed0RieU93REs2MHVLSHZ4b290OTF5QTdJYWY4VnMKc1Y3SUFxQUFNQW9HQ0NxR1NNNDlCQU1DQTBnQU1FVUNJUUMxZTFXNlFEUlZsei95SFRLbUhHeHBxTkxDR2JYOApTL0h4bWMrM1BxMjNtd0lnUnA0cFJnamIwUHpic3hOemlJSU5XR2ErZGhDT2xmRU0zMGdzeDhpMWVKcz0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
  signerName: kubernetes.io/kube-apiserver-client
  usages:
  - digital signature
  - key encipherment
  - client auth
  username: system:open-cluster-management:edge2:77cd4bd7-5afc-4a8f-8eb8-a1378ad7bbc6
status:
  conditions:
  - lastTransitionTime: "2026-12-26T09:17:43Z"
    lastUpdateTime: "2026-12-26T09:17:43Z"
    reason: TestHub
    status: "True"
    type: Approved
