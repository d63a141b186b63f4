apiVersion: v1
data:
  bootstrap.219cb3d9.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUk4alQ5cE1xbGlMdWw2c1BsTDIydi9DdU1MYmtwWlI1OUdLL3pNN0MrNCtvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFK3ppNURlSmIwYWxjUXBCSmRCeUZRSFQ3QWsxOGNDUHFnZXUxZ1lNTWExYStxbk40UUtuWgptc1E4VjN2R0g4d0FiL2JWN1dJS29qSXB6d0gxN1ppMERBPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  bootstrap.219cb3d9.occasion: Y2VkMGIyNjdjMWQwMzQ2ZQ==
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T09:17:00Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:bootstrap.219cb3d9.key: {}
        f:bootstrap.219cb3d9.occasion: {}
      f:type: {}
    manager: registration-agent
    operation: Update
    time: "2026-12-26T09:17:00Z"
  name: klusterlet-pending-keys
  namespace: open-cluster-management-agent
  resourceVersion: "330"
  uid: ba4410bf-18ce-4c64-9e4b-f1fa2773e43c
type: Opaque
