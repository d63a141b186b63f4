apiVersion: v1
data:
  cluster-name: ZWRnZTE=
  kubeconfig: YXBpVmVyc2lvbjogdjEKY2x1c3RlcnM6Ci0gY2x1c3RlcjoKICAgIGNlcnRpZmljYXRlLWF1dGhvcml0eS1kYXRhOiBMUzB0TFMxQ1JVZEpUaUJEUlZKVVNVWkpRMEZVUlMwdExTMHRDazFKU1VKa2FrTkRRVko1WjBGM1NVSkJaMGxWVkdwSk1XeEZMM3BYV1VFcmRFMVRaM1JWWmxNM2EzaEtWRFJGZDBObldVbExiMXBKZW1vd1JVRjNTWGNLUjFSRldFMUNWVWRCTVZWRlFYaE5UMkZJVm1sTVdFNXNZMjVhY0dKdFkzUlpNa1YzU0doalRrMVVZM2ROVkVWNVRVUnJlazFVUVRKWGFHTk9UWHBqZHdwTlZFRXpUVVJyZWsxVVFUSlhha0ZhVFZKamQwWlJXVVJXVVZGRVJYYzFiMlJYU1hSak1sWjVaRzFzZFZwNU1XcFpWRUphVFVKTlIwSjVjVWRUVFRRNUNrRm5SVWREUTNGSFUwMDBPVUYzUlVoQk1FbEJRa2cwY1dWbVV6VlNjVlZ3VjJ4VmNEWkVlVWRFUkZSRE9EQTVXVGRIYzFwdVowUlJNRm95VTNaWlprNEtjV3BNTlRWdVZVVlRWM0JsUm10TlpIbG1aSGhLTW10eGIxbHVLMmwxYW1neVpIQTNLMWRVUkdGUVIycFJha0pCVFVFMFIwRXhWV1JFZDBWQ0wzZFJSUXBCZDBsRGFFUkJVRUpuVGxaSVVrMUNRV1k0UlVKVVFVUkJVVWd2VFVJd1IwRXhWV1JFWjFGWFFrSlVMM2dyV0VaaVZISlpiV2xqWVdnNFluSnBPVzQzQ2xCUmNpdEtla0ZMUW1kbmNXaHJhazlRVVZGRVFXZE9TVUZFUWtaQmFVVkJka1JKTjJsdGRYUnZlV0pvV2s5dllrUlJjbWR1Y1hRMEwzSkROV1ZRVWtvS1ZIWjFaVTlaZVVsVGRXZERTVUppYzNjMFowVndTbmxhWVZSeVNVMUtlak4yU2xkdWFrRXJZaXRwT1haRFpTOXRNR0V6U1ZsSlluY0tMUzB0TFMxRlRrUWdRMFZTVkVsR1NVTkJWRVV0TFMwdExRbz0KICAgIHNlcnZlcjogaHR0cHM6Ly8xMjcuMC4wLjE6MTY0MDUKICBuYW1lOiBodWIKY29udGV4dHM6Ci0gY29udGV4dDoKICAgIGNsdXN0ZXI6IGh1YgogICAgbmFtZXNwYWNlOiBjb25maWd1cmF0aW9uCiAgICB1c2VyOiBkZWZhdWx0LWF1dGgKICBuYW1lOiBkZWZhdWx0LWNvbnRleHQKY3VycmVudC1jb250ZXh0OiBkZWZhdWx0LWNvbnRleHQKa2luZDogQ29uZmlnCnVzZXJzOgotIG5hbWU6IGRlZmF1bHQtYXV0aAogIHVzZXI6CiAgICBjbGllbnQtY2VydGlmaWNhdGU6IHRscy5jcnQKICAgIGNsaWVudC1rZXk6IHRscy5rZXkK
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNLekNDQWRLZ0F3SUJBZ0lVYVdpd1dJQnQ4Qm1UWVUySzRHdmJNVG1JRytZd0NnWUlLb1pJemowRUF3SXcKR0RFV01CUUdBMVVFQXhNTmFIVmlMV05zYVdWdWRDMWpZVEFlRncweU56QXhNVEF3T1RNeE16UmFGdzB5T0RBeApNVEF3T1RNeE16VmFNSUdWTVVJd1FBWURWUVFLRXpsemVYTjBaVzA2YjNCbGJpMWpiSFZ6ZEdWeUxXMWhibUZuClpXMWxiblE2WTJ4MWMzUmxjanBsWkdkbE1UcGhaR1J2YmpwMmFXVjNaWEl4VHpCTkJnTlZCQU1UUm5ONWMzUmwKYlRwdmNHVnVMV05zZFhOMFpYSXRiV0Z1WVdkbGJXVnVkRHBqYkhWemRHVnlPbVZrWjJVeE9tRmtaRzl1T25acApaWGRsY2pwaFoyVnVkRHAyYVdWM1pYSXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUklnTDU0CmhtTVhOMnorZlVHZ2xPSjF1ZXZIRUE5UVo0d3pSTUZsaTZQdDN4emhnSFlKSmwwYWxhT0xXOWJtZHcyMDk1cWoKeS9INFJhVW1xUDNCM0tQem8zd3dlakFPQmdOVkhROEJBZjhFQkFNQ0I0QXdFd1lEVlIwbEJBd3dDZ1lJS3dZQgpCUVVIQXdJd0h3WURWUjBqQkJnd0ZvQVU3SXExaHdUWkxPbjBvbTNPRTRkV0lNU0JuMVF3TWdZRFZSMFJCQ3N3CktZSW5kbWxsZDJWeUxtRmtaRzl1TG05d1pXNHRZMngxYzNSbGNpMXRZVzVoWjJWdFpXNTBMbWx2TUFvR0NDcUcKU000OUJBTUNBMGNBTUVRQ0lGa0MvZUs5YXZVVC9BU1B5bVl4bFRjUkxySVhtM0U2dWFlVmU4bGpHcmN6QWlCdQoveU1yR2VOcDdhV3FaVlZOU0VMT3cxVVNFRXp0ck9EMlVvOW5kL0dwc2c9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUhhYXpwc1ArVDhNVHRFaTdRMkljVVNVVmZ3Z3ZreVlheVBZcnVsMDRIUzhvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFU0lDK2VJWmpGemRzL24xQm9KVGlkYm5yeHhBUFVHZU1NMFRCWll1ajdkOGM0WUIyQ1NaZApHcFdqaTF2VzVuY050UGVhbzh2eCtFV2xKcWo5d2R5ajh3PT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/addon: viewer
    klusterlet.open-cluster-management.io/hub: https://127.0.0.1:16405
    klusterlet.open-cluster-management.io/hub-issuer: df6c52a31b8e2f60
    klusterlet.open-cluster-management.io/written-as: default/viewer-hub-kubeconfig
  creationTimestamp: "2027-01-10T09:31:35Z"
  labels:
    klusterlet.open-cluster-management.io/addon-secret-of: edge1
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
          f:klusterlet.open-cluster-management.io/addon-secret-of: {}
      f:type: {}
    manager: registration-agent
    operation: Update
    time: "2027-01-10T09:31:35Z"
  name: viewer-hub-kubeconfig
  namespace: default
  resourceVersion: "380"
  uid: 64499a0d-c9dc-4e86-9467-fdc9a325cfce
type: Opaque
