apiVersion: v1
data:
  cluster-name: ZWRnZTI=
  kubeconfig: YXBpVmVyc2lvbjogdjEKY2x1c3RlcnM6Ci0gY2x1c3RlcjoKICAgIGNlcnRpZmljYXRlLWF1dGhvcml0eS1kYXRhOiBMUzB0TFMxQ1JVZEpUaUJEUlZKVVNVWkpRMEZVUlMwdExTMHRDazFKU1VKa2FrTkRRVko1WjBGM1NVSkJaMGxWVkdwSk1XeEZMM3BYV1VFcmRFMVRaM1JWWmxNM2EzaEtWRFJGZDBObldVbExiMXBKZW1vd1JVRjNTWGNLUjFSRldFMUNWVWRCTVZWRlFYaE5UMkZJVm1sTVdFNXNZMjVhY0dKdFkzUlpNa1YzU0doalRrMVVZM2ROVkVWNVRVUnJlazFVUVRKWGFHTk9UWHBqZHdwTlZFRXpUVVJyZWsxVVFUSlhha0ZhVFZKamQwWlJXVVJXVVZGRVJYYzFiMlJYU1hSak1sWjVaRzFzZFZwNU1XcFpWRUphVFVKTlIwSjVjVWRUVFRRNUNrRm5SVWREUTNGSFUwMDBPVUYzUlVoQk1FbEJRa2cwY1dWbVV6VlNjVlZ3VjJ4VmNEWkVlVWRFUkZSRE9EQTVXVGRIYzFwdVowUlJNRm95VTNaWlprNEtjV3BNTlRWdVZVVlRWM0JsUm10TlpIbG1aSGhLTW10eGIxbHVLMmwxYW1neVpIQTNLMWRVUkdGUVIycFJha0pCVFVFMFIwRXhWV1JFZDBWQ0wzZFJSUXBCZDBsRGFFUkJVRUpuVGxaSVVrMUNRV1k0UlVKVVFVUkJVVWd2VFVJd1IwRXhWV1JFWjFGWFFrSlVMM2dyV0VaaVZISlpiV2xqWVdnNFluSnBPVzQzQ2xCUmNpdEtla0ZMUW1kbmNXaHJhazlRVVZGRVFXZE9TVUZFUWtaQmFVVkJka1JKTjJsdGRYUnZlV0pvV2s5dllrUlJjbWR1Y1hRMEwzSkROV1ZRVWtvS1ZIWjFaVTlaZVVsVGRXZERTVUppYzNjMFowVndTbmxhWVZSeVNVMUtlak4yU2xkdWFrRXJZaXRwT1haRFpTOXRNR0V6U1ZsSlluY0tMUzB0TFMxRlRrUWdRMFZTVkVsR1NVTkJWRVV0TFMwdExRbz0KICAgIHNlcnZlcjogaHR0cHM6Ly8xMjcuMC4wLjE6MTY0MDUKICBuYW1lOiBodWIKY29udGV4dHM6Ci0gY29udGV4dDoKICAgIGNsdXN0ZXI6IGh1YgogICAgbmFtZXNwYWNlOiBjb25maWd1cmF0aW9uCiAgICB1c2VyOiBkZWZhdWx0LWF1dGgKICBuYW1lOiBkZWZhdWx0LWNvbnRleHQKY3VycmVudC1jb250ZXh0OiBkZWZhdWx0LWNvbnRleHQKa2luZDogQ29uZmlnCnVzZXJzOgotIG5hbWU6IGRlZmF1bHQtYXV0aAogIHVzZXI6CiAgICBjbGllbnQtY2VydGlmaWNhdGU6IHRscy5jcnQKICAgIGNsaWVudC1rZXk6IHRscy5rZXkK
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNLekNDQWRLZ0F3SUJBZ0lVZklZY2FWVGQwSUxDREhwWlhXWXFCWTNvSTBZd0NnWUlLb1pJemowRUF3SXcKR0RFV01CUUdBMVVFQXhNTmFIVmlMV05zYVdWdWRDMWpZVEFlRncweU56QXhNVEF3T1RNeU1UZGFGdzB5TnpBeApNVEF3T1RNeU5EaGFNSUdWTVVJd1FBWURWUVFLRXpsemVYTjBaVzA2YjNCbGJpMWpiSFZ6ZEdWeUxXMWhibUZuClpXMWxiblE2WTJ4MWMzUmxjanBsWkdkbE1qcGhaR1J2YmpwMmFXVjNaWEl4VHpCTkJnTlZCQU1UUm5ONWMzUmwKYlRwdmNHVnVMV05zZFhOMFpYSXRiV0Z1WVdkbGJXVnVkRHBqYkhWemRHVnlPbVZrWjJVeU9tRmtaRzl1T25acApaWGRsY2pwaFoyVnVkRHAyYVdWM1pYSXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUm9OZEVhCnhwWlJwUVN4cUl2ZktWQUhZakRBKzUxMy9TNzBVOWlLWVZxVldMT3VIZDdNSHpKTDFLUFJWbHVJY0x1NEZ6NWsKK1R0d2RLYzM1WWFxd0VDam8zd3dlakFPQmdOVkhROEJBZjhFQkFNQ0I0QXdFd1lEVlIwbEJBd3dDZ1lJS3dZQgpCUVVIQXdJd0h3WURWUjBqQkJnd0ZvQVU3SXExaHdUWkxPbjBvbTNPRTRkV0lNU0JuMVF3TWdZRFZSMFJCQ3N3CktZSW5kbWxsZDJWeUxtRmtaRzl1TG05d1pXNHRZMngxYzNSbGNpMXRZVzVoWjJWdFpXNTBMbWx2TUFvR0NDcUcKU000OUJBTUNBMGNBTUVRQ0lHMWdUUU1SaGZsaDhXWHJENE9oalg2QXUzbHBzdjBmdkg0M3NXeWdDaEQ3QWlBTgp5SDk5bFBRbXNvZmpSY0RwVXNhV3lKem9sK25TSTVmL1M0K3FoZnFPaXc9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUR2Y0ZuaHF3bVBWWWI0SkFzVmdRd3pXZk5wR0xrLzMxWGhocUl0dk1CemRvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFYURYUkdzYVdVYVVFc2FpTDN5bFFCMkl3d1B1ZGQvMHU5RlBZaW1GYWxWaXpyaDNlekI4eQpTOVNqMFZaYmlIQzd1QmMrWlBrN2NIU25OK1dHcXNCQW93PT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/addon: viewer
    klusterlet.open-cluster-management.io/hub: https://127.0.0.1:16405
    klusterlet.open-cluster-management.io/hub-issuer: df6c52a31b8e2f60
    klusterlet.open-cluster-management.io/written-as: hosted/viewer-hub-kubeconfig
  creationTimestamp: "2027-01-10T09:32:19Z"
  labels:
    klusterlet.open-cluster-management.io/hosted-addon-secret-of: edge2
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:cluster-name: {}
        f:kubeconfig: {}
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
          f:klusterlet.open-cluster-management.io/hosted-addon-secret-of: {}
      f:type: {}
    manager: klusterlet-agent
    operation: Update
    time: "2027-01-10T09:32:19Z"
  name: viewer-hub-kubeconfig
  namespace: hosted
  resourceVersion: "840"
  uid: b0cdb0b3-4363-497a-835d-42eb491db1e2
type: Opaque
