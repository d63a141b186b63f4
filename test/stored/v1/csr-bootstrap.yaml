apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  creationTimestamp: "2026-12-26T09:17:00Z"
  generateName: edge1-
  labels:
    open-cluster-management.io/cluster-name: edge1
  managedFields:
  - apiVersion: certificates.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:generateName: {}
        f:labels:
          .: {}
          f:open-cluster-management.io/cluster-name: {}
    manager: registration-agent
    operation: Update
    time: "2026-12-26T09:17:00Z"
  name: edge1-2b712fe202
  resourceVersion: "250"
  uid: 118e99fa-48ef-4e2c-8371-8786043434d6
spec:
  extra:
    authentication.kubernetes.io/credential-id:
    - JTI=506fcb5a-9da6-4ffe-9a58-16d9d7729ad5
  groups:
  - system:serviceaccounts
  - system:serviceaccounts:open-cluster-management-hub
  - system:authenticated
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQldEQ0Ivd0lCQURDQm5ERmxNQ3NHQTFVRUNoTWtjM2x6ZEdWdE9tOXdaVzR0WTJ4MWMzUmxjaTF0WVc1aApaMlZ0Wlc1ME9tVmtaMlV4TURZR0ExVUVDaE12YzNsemRHVnRPbTl3Wlc0dFkyeDFjM1JsY2kxdFlXNWhaMlZ0ClpXNTBPbTFoYm1GblpXUXRZMngxYzNSbGNuTXhNekF4QmdOVkJBTVRLbk41YzNSbGJUcHZjR1Z1TFdOc2RYTjAKWlhJdGJXRnVZV2RsYldWdWREcGxaR2RsTVRvMGVtczNhakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSApBMElBQlBzNHVRM2lXOUdwWEVLUVNYUWNoVUIwK3dKTmZIQWo2b0hydFlHRERHdFd2cXB6ZUVDcDJackVQRmQ3CnhoL01BRy8yMWUxaUNxSXlLYzhCOWUyWXRBeWdBREFLQmdncWhrak9QUVFEQWdOSUFEQkZBaUVBOXRPWE95TVcKcWJ3ZkJ5Wkx4VC9sVHcxd3lBTDlCRXY5Q2h4TkNlUmR4SThDSUZ4Q0ZyTU4veit6WjlReHBpb3MzVWlMaFFnZQpmQVJ1RlhReWs3MnZDYmxsCi0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
  signerName: kubernetes.io/kube-apiserver-client
  uid: 4c4ab4d6-c8ad-4a59-ae09-3ceaf6a3c6a2
  usages:
  - digital signature
  - key encipherment
  - client auth
  username: system:serviceaccount:open-cluster-management-hub:manual-2dm7r
status: {}
