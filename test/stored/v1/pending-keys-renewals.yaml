apiVersion: v1
data:
  addon.c293980cb39c5899.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUFGNnhhbDlDSVhNSlhFSHlqSFVBd1hpdDJtMkpFZTNUVmZvazJPM3JBb2hvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFSG1LaHJDVWR5SGNzQVd5bzZkTUUxS0ErU0pXVndSQVc5TjFKWWUrdmRNWEYveEdWU2hnago4K0xGc0YvQXpOVGRYMkhSR1dLUlMwZkk2dStHZDc2UHdnPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  addon.c293980cb39c5899.occasion: ""
  rotation.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSVBLdjNQVlNaUHNDbkk5d2RFeUk0WVRBTjRLY0p0eUxVV1JyNCt0SXlsRnhvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFT1FLZDZwbnliZ1pJSThjYnVGbytpcXBFM0F0ZjgzYzA4OVQ1ZzRueDhHbWRoR2hweW9EdwpEYnlPd0RLNjB1S0h2eG9vdDkxeUE3SWFmOFZzc1Y3SUFnPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  rotation.occasion: ""
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T09:17:25Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:addon.c293980cb39c5899.key: {}
        f:addon.c293980cb39c5899.occasion: {}
        f:rotation.key: {}
        f:rotation.occasion: {}
      f:type: {}
    manager: klusterlet-agent
    operation: Update
    time: "2026-12-26T09:17:43Z"
  name: klusterlet-pending-keys
  namespace: hosted
  resourceVersion: "514"
  uid: 66d82321-c1c2-406b-8b6d-f75afbe2811a
type: Opaque
