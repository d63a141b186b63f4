apiVersion: v1
data:
  bootstrap.6fdc320a.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUVwclB1bkFZR0Z6RGhlZmc5YURnVWRyZENGWWZUSWcxSW85YVRJV0p4SXpvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFRDZEODdpQ1BxY21JYzdqdDU5U1crTlVtelBRcHA0WFdZQWhWWjdxNVdhOHhoSktsZFpmbgp0NUt3MzFzcDEybWVCQWRVbnplL1k0TUtIR0FBKzBhZXRnPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  bootstrap.6fdc320a.occasion: MDA4MmE5ZWY4YTdjZmQzOA==
kind: Secret
metadata:
  creationTimestamp: "2027-01-10T09:31:32Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:bootstrap.6fdc320a.key: {}
        f:bootstrap.6fdc320a.occasion: {}
      f:type: {}
    manager: registration-agent
    operation: Update
    time: "2027-01-10T09:31:32Z"
  name: klusterlet-pending-keys
  namespace: open-cluster-management-agent
  resourceVersion: "326"
  uid: 9ef97d18-9144-4a0f-9f48-77d38ee77141
type: Opaque
