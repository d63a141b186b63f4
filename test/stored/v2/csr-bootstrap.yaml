apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  creationTimestamp: "2027-01-10T09:31:32Z"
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
    time: "2027-01-10T09:31:32Z"
  name: edge1-a6ad9d5e4b
  resourceVersion: "245"
  uid: ad101d3c-d90c-4322-8512-765cb7258349
spec:
  extra:
    authentication.kubernetes.io/credential-id:
    - JTI=7408b1f2-7edd-4ac1-a244-c48877615a69
  groups:
  - system:serviceaccounts
  - system:serviceaccounts:open-cluster-management-hub
  - system:authenticated
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQlZ6Q0Ivd0lCQURDQm5ERmxNQ3NHQTFVRUNoTWtjM2x6ZEdWdE9tOXdaVzR0WTJ4MWMzUmxjaTF0WVc1aApaMlZ0Wlc1ME9tVmtaMlV4TURZR0ExVUVDaE12YzNsemRHVnRPbTl3Wlc0dFkyeDFjM1JsY2kxdFlXNWhaMlZ0ClpXNTBPbTFoYm1GblpXUXRZMngxYzNSbGNuTXhNekF4QmdOVkJBTVRLbk41YzNSbGJUcHZjR1Z1TFdOc2RYTjAKWlhJdGJXRnVZV2RsYldWdWREcGxaR2RsTVRwM2NuQTNNakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSApBMElBQkErZy9PNGdqNm5KaUhPNDdlZlVsdmpWSnN6MEthZUYxbUFJVldlNnVWbXZNWVNTcFhXWDU3ZVNzTjliCktkZHBuZ1FIVko4M3YyT0RDaHhnQVB0R25yYWdBREFLQmdncWhrak9QUVFEQWdOSEFEQkVBaUJCdklXbkRTK3MKcUJxc2hRbEhrd2VFc1pTNkdmam9ibXJZTlpsM2pNdHIrQUlnTlBoY24xK2NnWWpwZWJLZDdQaGdSZHFRMVhMOAprVU1yMDYvcG5maW01SWM9Ci0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
  signerName: kubernetes.io/kube-apiserver-client
  uid: 81f3e52d-55c7-4bbb-b181-62104cb531e5
  usages:
  - digital signature
  - key encipherment
  - client auth
  username: system:serviceaccount:open-cluster-management-hub:manual-qtszs
status: {}
