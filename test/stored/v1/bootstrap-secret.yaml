apiVersion: v1
data:
  kubeconfig: YXBpVmVyc2lvbjogdjEKY2x1c3RlcnM6Ci0gY2x1c3RlcjoKICAgIGNlcnRpZmljYXRlLWF1dGhvcml0eS1kYXRhOiBMUzB0TFMxQ1JVZEpUaUJEUlZKVVNVWkpRMEZVUlMwdExTMHRDazFKU1VKa2FrTkRRVko1WjBGM1NVSkJaMGxWWlZKcFZFMHZXRXBKS3pkVWVVNHhhRXBrZGpnd1dYTjVUbk52ZDBObldVbExiMXBKZW1vd1JVRjNTWGNLUjFSRldFMUNWVWRCTVZWRlFYaE5UMkZJVm1sTVdFNXNZMjVhY0dKdFkzUlpNa1YzU0doalRrMVVXWGhOYWtrMFRVUnJlRTVVVFRGWGFHTk9UWHBaZUFwTmFrbDZUVVJyZUU1VVRURlhha0ZhVFZKamQwWlJXVVJXVVZGRVJYYzFiMlJYU1hSak1sWjVaRzFzZFZwNU1XcFpWRUphVFVKTlIwSjVjVWRUVFRRNUNrRm5SVWREUTNGSFUwMDBPVUYzUlVoQk1FbEJRa0p3TnpKWU1YZHhlaXRTZDJZME1IcFdWRmx3Y0hoeVkxaHRiMnhLVlhwV0wxSXdhSGdyVFhsb04yd0tTVmhwU0RsSU0zQlRlamswTVZGRlJGbERSemxYUnpoeWFUaFpZMEpaY2pCR1dsaDBlbVZFTldSeFUycFJha0pCVFVFMFIwRXhWV1JFZDBWQ0wzZFJSUXBCZDBsRGFFUkJVRUpuVGxaSVVrMUNRV1k0UlVKVVFVUkJVVWd2VFVJd1IwRXhWV1JFWjFGWFFrSlJZWGRIT1Rnek1HbzNiV05pVGxrd1YxVk5aMjR5Q2xWV1FYQnBSRUZMUW1kbmNXaHJhazlRVVZGRVFXZE9TVUZFUWtaQmFVVkJOR2RJZFZSM2FHUkxSa3RDUjB0c05XcGthMkpTV1VSbFltRTFhWHBDU25vS1RuYzRNWGRqT1hvM2VXOURTVWN6TUVsQ2NFWnFTbEpCVnpONFkyUllTRGh4TTNaSVZEVjVjVTlJUzAxTFVTODBRa0phTlhKTk5YQUtMUzB0TFMxRlRrUWdRMFZTVkVsR1NVTkJWRVV0TFMwdExRbz0KICAgIHNlcnZlcjogaHR0cHM6Ly8xMjcuMC4wLjE6MTgyNzgKICBuYW1lOiBodWIKY29udGV4dHM6Ci0gY29udGV4dDoKICAgIGNsdXN0ZXI6IGh1YgogICAgdXNlcjogdXNlcgogIG5hbWU6IGh1YgpjdXJyZW50LWNvbnRleHQ6IGh1YgpraW5kOiBDb25maWcKdXNlcnM6Ci0gbmFtZTogdXNlcgogIHVzZXI6CiAgICB0b2tlbjogZXlKaGJHY2lPaUpGVXpJMU5pSXNJbXRwWkNJNklrZGFNRU5pTVY5b1RrdFpiMFl4UlVoTGREZFNVVm94UTJaaFIwVldjV1UyY2xSWUxXazRZVkowU0RBaWZRLmV5SmhkV1FpT2xzaWFIUjBjSE02THk5cmRXSmxjbTVsZEdWekxtUmxabUYxYkhRdWMzWmpJbDBzSW1WNGNDSTZNVGd5T1RneE1qWXdOU3dpYVdGMElqb3hOems0TWpjMk5qQTFMQ0pwYzNNaU9pSm9kSFJ3Y3pvdkwydDFZbVZ5Ym1WMFpYTXVaR1ZtWVhWc2RDNXpkbU1pTENKcWRHa2lPaUkxTURabVkySTFZUzA1WkdFMkxUUm1abVV0T1dFMU9DMHhObVE1WkRjM01qbGhaRFVpTENKcmRXSmxjbTVsZEdWekxtbHZJanA3SW01aGJXVnpjR0ZqWlNJNkltOXdaVzR0WTJ4MWMzUmxjaTF0WVc1aFoyVnRaVzUwTFdoMVlpSXNJbk5sY25acFkyVmhZMk52ZFc1MElqcDdJbTVoYldVaU9pSnRZVzUxWVd3dE1tUnROM0lpTENKMWFXUWlPaUkwWXpSaFlqUmtOaTFqT0dGa0xUUmhOVGt0WVdVd09TMHpZMlZoWmpaaE0yTTJZVElpZlgwc0ltNWlaaUk2TVRjNU9ESTNOall3TlN3aWMzVmlJam9pYzNsemRHVnRPbk5sY25acFkyVmhZMk52ZFc1ME9tOXdaVzR0WTJ4MWMzUmxjaTF0WVc1aFoyVnRaVzUwTFdoMVlqcHRZVzUxWVd3dE1tUnROM0lpZlEucUpwNW14bmpVMGF0Sk1HQ2JuY2dFUmJaUmpNZVQzVFQtTGlyTXpMOVRsaGxyLUdYSl9jQ21fa3dnRFNMUk1GVW5wV2JRRHNQbHJjODhPZUQ4R2ZjNHcK
kind: Secret
metadata:
  annotations:
    meta.helm.sh/release-name: klusterlet
    meta.helm.sh/release-namespace: open-cluster-management
  creationTimestamp: "2026-12-26T09:16:52Z"
  labels:
    app.kubernetes.io/instance: klusterlet
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: klusterlet
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:kubeconfig: {}
      f:metadata:
        f:annotations:
          .: {}
          f:meta.helm.sh/release-name: {}
          f:meta.helm.sh/release-namespace: {}
        f:labels:
          .: {}
          f:app.kubernetes.io/instance: {}
          f:app.kubernetes.io/managed-by: {}
          f:app.kubernetes.io/name: {}
      f:type: {}
    manager: helm
    operation: Update
    time: "2026-12-26T09:16:52Z"
  name: first-hub
  namespace: open-cluster-management-agent
  resourceVersion: "233"
  uid: e3e6a63c-f858-40b3-81a4-efdd9de031b5
type: Opaque
