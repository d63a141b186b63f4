apiVersion: v1
data:
  cluster-name: ZWRnZTE=
  kubeconfig: YXBpVmVyc2lvbjogdjEKY2x1c3RlcnM6Ci0gY2x1c3RlcjoKICAgIGNlcnRpZmljYXRlLWF1dGhvcml0eS1kYXRhOiBMUzB0TFMxQ1JVZEpUaUJEUlZKVVNVWkpRMEZVUlMwdExTMHRDazFKU1VKa2FrTkRRVko1WjBGM1NVSkJaMGxWVkdwSk1XeEZMM3BYV1VFcmRFMVRaM1JWWmxNM2EzaEtWRFJGZDBObldVbExiMXBKZW1vd1JVRjNTWGNLUjFSRldFMUNWVWRCTVZWRlFYaE5UMkZJVm1sTVdFNXNZMjVhY0dKdFkzUlpNa1YzU0doalRrMVVZM2ROVkVWNVRVUnJlazFVUVRKWGFHTk9UWHBqZHdwTlZFRXpUVVJyZWsxVVFUSlhha0ZhVFZKamQwWlJXVVJXVVZGRVJYYzFiMlJYU1hSak1sWjVaRzFzZFZwNU1XcFpWRUphVFVKTlIwSjVjVWRUVFRRNUNrRm5SVWREUTNGSFUwMDBPVUYzUlVoQk1FbEJRa2cwY1dWbVV6VlNjVlZ3VjJ4VmNEWkVlVWRFUkZSRE9EQTVXVGRIYzFwdVowUlJNRm95VTNaWlprNEtjV3BNTlRWdVZVVlRWM0JsUm10TlpIbG1aSGhLTW10eGIxbHVLMmwxYW1neVpIQTNLMWRVUkdGUVIycFJha0pCVFVFMFIwRXhWV1JFZDBWQ0wzZFJSUXBCZDBsRGFFUkJVRUpuVGxaSVVrMUNRV1k0UlVKVVFVUkJVVWd2VFVJd1IwRXhWV1JFWjFGWFFrSlVMM2dyV0VaaVZISlpiV2xqWVdnNFluSnBPVzQzQ2xCUmNpdEtla0ZMUW1kbmNXaHJhazlRVVZGRVFXZE9TVUZFUWtaQmFVVkJka1JKTjJsdGRYUnZlV0pvV2s5dllrUlJjbWR1Y1hRMEwzSkROV1ZRVWtvS1ZIWjFaVTlaZVVsVGRXZERTVUppYzNjMFowVndTbmxhWVZSeVNVMUtlak4yU2xkdWFrRXJZaXRwT1haRFpTOXRNR0V6U1ZsSlluY0tMUzB0TFMxRlRrUWdRMFZTVkVsR1NVTkJWRVV0TFMwdExRbz0KICAgIHNlcnZlcjogaHR0cHM6Ly8xMjcuMC4wLjE6MTY0MDUKICBuYW1lOiBodWIKY29udGV4dHM6Ci0gY29udGV4dDoKICAgIGNsdXN0ZXI6IGh1YgogICAgbmFtZXNwYWNlOiBjb25maWd1cmF0aW9uCiAgICB1c2VyOiBkZWZhdWx0LWF1dGgKICBuYW1lOiBkZWZhdWx0LWNvbnRleHQKY3VycmVudC1jb250ZXh0OiBkZWZhdWx0LWNvbnRleHQKa2luZDogQ29uZmlnCnVzZXJzOgotIG5hbWU6IGRlZmF1bHQtYXV0aAogIHVzZXI6CiAgICB0b2tlbkZpbGU6IHRva2VuCg==
  token: ZXlKaGJHY2lPaUpGVXpJMU5pSXNJbXRwWkNJNklsUnlVRmRmUlU4M1ZsSmFRVTV2UjBwelJrczRjWEp2WjBwTWVHVktOMnBLVTFkcVQzSkJlRmhOTVZFaWZRLmV5SmhkV1FpT2xzaWFIUjBjSE02THk5cmRXSmxjbTVsZEdWekxtUmxabUYxYkhRdWMzWmpJbDBzSW1WNGNDSTZNVGd6TVRFd09UVXpNQ3dpYVdGMElqb3hOems1TlRjek5UTXdMQ0pwYzNNaU9pSm9kSFJ3Y3pvdkwydDFZbVZ5Ym1WMFpYTXVaR1ZtWVhWc2RDNXpkbU1pTENKcWRHa2lPaUprTm1aaU16azNOeTAxTWpSakxUUTVZbU10T0dFM055MDVOemMzTjJNNVpXSXlZak1pTENKcmRXSmxjbTVsZEdWekxtbHZJanA3SW01aGJXVnpjR0ZqWlNJNkltVmtaMlV4SWl3aWMyVnlkbWxqWldGalkyOTFiblFpT25zaWJtRnRaU0k2SW5KbFlXUmxjaTFoWjJWdWRDSXNJblZwWkNJNklqY3dZMlE1TldGaUxUTXpNV0l0TkdVd1lpMDVNemN3TFRBMVl6Z3pOMlUwWkRWbU1TSjlmU3dpYm1KbUlqb3hOems1TlRjek5UTXdMQ0p6ZFdJaU9pSnplWE4wWlcwNmMyVnlkbWxqWldGalkyOTFiblE2WldSblpURTZjbVZoWkdWeUxXRm5aVzUwSW4wLmVvTWVVME0tcUZzTXVZeXBJTEZzelFGX2ZxQ2l5MzRxN3pMcUI0Vy1CazJNWnFicnQxUG5CQXIyWmx6bzNNeHhNN1k4OVNGREtaVEZNcXNnWjVtLVBn
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/addon: reader
    klusterlet.open-cluster-management.io/hub: https://127.0.0.1:16405
    klusterlet.open-cluster-management.io/hub-issuer: df6c52a31b8e2f60
    klusterlet.open-cluster-management.io/written-as: default/reader-hub-kubeconfig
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
        f:kubeconfig: {}
        f:token: {}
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
    time: "2027-01-10T09:32:11Z"
  name: reader-hub-kubeconfig
  namespace: default
  resourceVersion: "758"
  uid: 5b1245fd-39e4-4bdb-a89b-51bd3373ae2a
type: Opaque
