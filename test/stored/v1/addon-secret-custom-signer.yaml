apiVersion: v1
data:
  cluster-name: ZWRnZTE=
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUI1ekNDQVkyZ0F3SUJBZ0lVU3hwZkJkWFpMSmEyTWp2UVN6WWtMNWx1Tm00d0NnWUlLb1pJemowRUF3SXcKR0RFV01CUUdBMVVFQXhNTmFIVmlMV05zYVdWdWRDMWpZVEFlRncweU5qRXlNall4TWpNME1EWmFGdzB5TnpFeQpNall4TWpNME1EZGFNRkV4VHpCTkJnTlZCQU1UUm5ONWMzUmxiVHB2Y0dWdUxXTnNkWE4wWlhJdGJXRnVZV2RsCmJXVnVkRHBqYkhWemRHVnlPbVZrWjJVeE9tRmtaRzl1T25KbFlXUmxjanBoWjJWdWREcHlaV0ZrWlhJd1dUQVQKQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUWxXUm1GMUdROFBwa1htMi9xdmpSaC9NbXo5WUJ5aVZscwpVLy9EZlVRTk5ZbmpaUGJwR0tZRXM4bTFCVGNISzB3S3dEMFZrNEoyTExCditYdnFnYng4bzN3d2VqQU9CZ05WCkhROEJBZjhFQkFNQ0I0QXdFd1lEVlIwbEJBd3dDZ1lJS3dZQkJRVUhBd0l3SHdZRFZSMGpCQmd3Rm9BVXpLdzkKRkVOeDFFMmd1NFhtSEdFVGcvUVZYZ3d3TWdZRFZSMFJCQ3N3S1lJbmNtVmhaR1Z5TG1Ga1pHOXVMbTl3Wlc0dApZMngxYzNSbGNpMXRZVzVoWjJWdFpXNTBMbWx2TUFvR0NDcUdTTTQ5QkFNQ0EwZ0FNRVVDSUdpSCtQbjlHYzJlCmtkMFViN3BkaVd0L2hjcFF6aEtuTzBZbFEzaHBuS3I5QWlFQXFleEEyazRIUUtRcnFmTmR4a1JiNzU3NHd6b0cKT05lVnloaVRlWk56Q2dRPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUVudU51OEw1NEN4b3paYWNuMURBQTFIV0FlZkloc1AwR2xvQWNEZno5ZjZvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFSlZrWmhkUmtQRDZaRjV0djZyNDBZZnpKcy9XQWNvbFpiRlAvdzMxRURUV0o0MlQyNlJpbQpCTFBKdFFVM0J5dE1Dc0E5RlpPQ2RpeXdiL2w3Nm9HOGZBPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/addon: reader
    klusterlet.open-cluster-management.io/hub: https://127.0.0.1:12768
    klusterlet.open-cluster-management.io/hub-issuer: ede0678b3e3eb936
    klusterlet.open-cluster-management.io/written-as: default/reader-example.test-signer-client-cert
  creationTimestamp: "2026-12-26T12:34:07Z"
  labels:
    klusterlet.open-cluster-management.io/addon-secret-of: edge1
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:cluster-name: {}
        f:tls.crt: {}
        f:tls.key: {}
      f:metadata:
        f:annotations:
          .: {}
          f:klusterlet.open-cluster-management.io/addon: {}
          f:klusterlet.open-cluster-management.io/hub: {}
          f:klusterlet.open-cluster-management.io/hub-issuer: {}
          f:klusterlet.open-cluster-management.io/written-as: {}
        f:labels:
          .: {}
          f:klusterlet.open-cluster-management.io/addon-secret-of: {}
      f:type: {}
    manager: registration-agent
    operation: Update
    time: "2026-12-26T12:34:07Z"
  name: reader-example.test-signer-client-cert
  namespace: default
  resourceVersion: "452"
  uid: 2c52d8c2-8fbd-45af-9d7d-9d9c44069d86
type: Opaque
