apiVersion: v1
data:
  cluster-name: ZWRnZTE=
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUI2RENDQVkyZ0F3SUJBZ0lVZUcrVzJ3TklLYVRkNkdVbmVQaWpvUlZNMkI0d0NnWUlLb1pJemowRUF3SXcKR0RFV01CUUdBMVVFQXhNTmFIVmlMV05zYVdWdWRDMWpZVEFlRncweU56QXhNVEF3T1RNeU1EZGFGdzB5T0RBeApNVEF3T1RNeU1EaGFNRkV4VHpCTkJnTlZCQU1UUm5ONWMzUmxiVHB2Y0dWdUxXTnNkWE4wWlhJdGJXRnVZV2RsCmJXVnVkRHBqYkhWemRHVnlPbVZrWjJVeE9tRmtaRzl1T25KbFlXUmxjanBoWjJWdWREcHlaV0ZrWlhJd1dUQVQKQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUWZrRUszMkxXdHllZlQvRExKMU9haitCcnlKUW5DWDhVdApEZmJ3YnlOOE5PQWR3azVCWE9iNWU5OEdackx6NGZOMURRcVhtM0ZFdVl4N1FQRlVxUjlxbzN3d2VqQU9CZ05WCkhROEJBZjhFQkFNQ0I0QXdFd1lEVlIwbEJBd3dDZ1lJS3dZQkJRVUhBd0l3SHdZRFZSMGpCQmd3Rm9BVTdJcTEKaHdUWkxPbjBvbTNPRTRkV0lNU0JuMVF3TWdZRFZSMFJCQ3N3S1lJbmNtVmhaR1Z5TG1Ga1pHOXVMbTl3Wlc0dApZMngxYzNSbGNpMXRZVzVoWjJWdFpXNTBMbWx2TUFvR0NDcUdTTTQ5QkFNQ0Ewa0FNRVlDSVFDZXNHTUxhZk5ECmdWOFIwSytRbHR4bi9TMFdWMjBGV093a0FWaWY3ZDJ1MmdJaEFNNjVOaTBDaytBM3VsdzJCcXU4S1pPemgzbUkKYnpHYVB0WXJDR1hZcE84eQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUQzajlHdkZ4bjNQcFdIcjdFZkxWMHFZb2djRTJ0NnoraTZMRU41K2hwczlvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFSDVCQ3Q5aTFyY25uMC93eXlkVG1vL2dhOGlVSndsL0ZMUTMyOEc4amZEVGdIY0pPUVZ6bQorWHZmQm1heTgrSHpkUTBLbDV0eFJMbU1lMER4VktrZmFnPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/addon: reader
    klusterlet.open-cluster-management.io/hub: https://127.0.0.1:16405
    klusterlet.open-cluster-management.io/hub-issuer: df6c52a31b8e2f60
    klusterlet.open-cluster-management.io/written-as: default/reader-example.test-signer-client-cert
  creationTimestamp: "2027-01-10T09:32:09Z"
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
    time: "2027-01-10T09:32:09Z"
  name: reader-example.test-signer-client-cert
  namespace: default
  resourceVersion: "736"
  uid: c31e063e-c9c6-4a0f-bc3b-e0236cc779ae
type: Opaque
