apiVersion: v1
data:
  addon.c293980cb39c5899.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUlqN0dLTnlUMTJuZm9zSWg4OFlOTDBHVWVETEdZYlczMXJVaDk2M2drOFNvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFSGFFVVMyTlI3QWVSVlgvQ3lzWkhKMmI1RjcwWCtpbnBjekthMkxIWkNGdXVoZStSQVFSTQphbVhmN1piaE05M1A5V1dNMVAxNExSYVY1N0RRRkpadEpnPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  addon.c293980cb39c5899.occasion: ""
  rotation.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUdHR3QwKzZMc3NraE1vc2lDMWNHRWIzRk9sYTlPR3RRUmg3SyttQ2VvQ1FvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFNnZLMm02ZTBzT2MzdEhEWHkvakowVFVlaDY2Z09IMEh2Q2d3OFd3SjIxbU1FclpaZE1teApVNkNaME1Da3liWWhjU2g2MitMKzRMNU0wYzBob21wRVJRPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
  rotation.occasion: ""
kind: Secret
metadata:
  creationTimestamp: "2027-01-10T09:32:19Z"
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
    time: "2027-01-10T09:32:39Z"
  name: klusterlet-pending-keys
  namespace: hosted
  resourceVersion: "847"
  uid: b58a49e8-f914-47c7-a58e-e1fa472009b1
type: Opaque
