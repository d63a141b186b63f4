apiVersion: v1
data:
  kubeconfig: YXBpVmVyc2lvbjogdjEKY2x1c3RlcnM6Ci0gY2x1c3RlcjoKICAgIGNlcnRpZmljYXRlLWF1dGhvcml0eS1kYXRhOiBMUzB0TFMxQ1JVZEpUaUJEUlZKVVNVWkpRMEZVUlMwdExTMHRDazFKU1VKa2FrTkRRVko1WjBGM1NVSkJaMGxWVkdwSk1XeEZMM3BYV1VFcmRFMVRaM1JWWmxNM2EzaEtWRFJGZDBObldVbExiMXBKZW1vd1JVRjNTWGNLUjFSRldFMUNWVWRCTVZWRlFYaE5UMkZJVm1sTVdFNXNZMjVhY0dKdFkzUlpNa1YzU0doalRrMVVZM2ROVkVWNVRVUnJlazFVUVRKWGFHTk9UWHBqZHdwTlZFRXpUVVJyZWsxVVFUSlhha0ZhVFZKamQwWlJXVVJXVVZGRVJYYzFiMlJYU1hSak1sWjVaRzFzZFZwNU1XcFpWRUphVFVKTlIwSjVjVWRUVFRRNUNrRm5SVWREUTNGSFUwMDBPVUYzUlVoQk1FbEJRa2cwY1dWbVV6VlNjVlZ3VjJ4VmNEWkVlVWRFUkZSRE9EQTVXVGRIYzFwdVowUlJNRm95VTNaWlprNEtjV3BNTlRWdVZVVlRWM0JsUm10TlpIbG1aSGhLTW10eGIxbHVLMmwxYW1neVpIQTNLMWRVUkdGUVIycFJha0pCVFVFMFIwRXhWV1JFZDBWQ0wzZFJSUXBCZDBsRGFFUkJVRUpuVGxaSVVrMUNRV1k0UlVKVVFVUkJVVWd2VFVJd1IwRXhWV1JFWjFGWFFrSlVMM2dyV0VaaVZISlpiV2xqWVdnNFluSnBPVzQzQ2xCUmNpdEtla0ZMUW1kbmNXaHJhazlRVVZGRVFXZE9TVUZFUWtaQmFVVkJka1JKTjJsdGRYUnZlV0pvV2s5dllrUlJjbWR1Y1hRMEwzSkROV1ZRVWtvS1ZIWjFaVTlaZVVsVGRXZERTVUppYzNjMFowVndTbmxhWVZSeVNVMUtlak4yU2xkdWFrRXJZaXRwT1haRFpTOXRNR0V6U1ZsSlluY0tMUzB0TFMxRlRrUWdRMFZTVkVsR1NVTkJWRVV0TFMwdExRbz0KICAgIHNlcnZlcjogaHR0cHM6Ly8xMjcuMC4wLjE6MTY0MDUKICBuYW1lOiBodWIKY29udGV4dHM6Ci0gY29udGV4dDoKICAgIGNsdXN0ZXI6IGh1YgogICAgdXNlcjogdXNlcgogIG5hbWU6IGh1YgpjdXJyZW50LWNvbnRleHQ6IGh1YgpraW5kOiBDb25maWcKdXNlcnM6Ci0gbmFtZTogdXNlcgogIHVzZXI6CiAgICB0b2tlbjogZXlKaGJHY2lPaUpGVXpJMU5pSXNJbXRwWkNJNklsUnlVRmRmUlU4M1ZsSmFRVTV2UjBwelJrczRjWEp2WjBwTWVHVktOMnBLVTFkcVQzSkJlRmhOTVZFaWZRLmV5SmhkV1FpT2xzaWFIUjBjSE02THk5cmRXSmxjbTVsZEdWekxtUmxabUYxYkhRdWMzWmpJbDBzSW1WNGNDSTZNVGd6TVRFd09UUTROQ3dpYVdGMElqb3hOems1TlRjek5EZzBMQ0pwYzNNaU9pSm9kSFJ3Y3pvdkwydDFZbVZ5Ym1WMFpYTXVaR1ZtWVhWc2RDNXpkbU1pTENKcWRHa2lPaUkzTkRBNFlqRm1NaTAzWldSa0xUUmhZekV0WVRJME5DMWpORGc0TnpjMk1UVmhOamtpTENKcmRXSmxjbTVsZEdWekxtbHZJanA3SW01aGJXVnpjR0ZqWlNJNkltOXdaVzR0WTJ4MWMzUmxjaTF0WVc1aFoyVnRaVzUwTFdoMVlpSXNJbk5sY25acFkyVmhZMk52ZFc1MElqcDdJbTVoYldVaU9pSnRZVzUxWVd3dGNYUnplbk1pTENKMWFXUWlPaUk0TVdZelpUVXlaQzAxTldNM0xUUmlZbUl0WWpFNE1TMDJNakV3TkdOaU5UTXhaVFVpZlgwc0ltNWlaaUk2TVRjNU9UVTNNelE0TkN3aWMzVmlJam9pYzNsemRHVnRPbk5sY25acFkyVmhZMk52ZFc1ME9tOXdaVzR0WTJ4MWMzUmxjaTF0WVc1aFoyVnRaVzUwTFdoMVlqcHRZVzUxWVd3dGNYUnplbk1pZlEueHo0UEQ5SlBOTUpQQUVXV000eUhwUk40VTZ2U0NnRjhZWW1aaDE0eXhxZ05RMVB2UnM2OVplai1wRXlsUXhfbDA4NlFyaGtpdk1mRjJ6ajM3Vi01MncK
kind: Secret
metadata:
  annotations:
    meta.helm.sh/release-name: klusterlet
    meta.helm.sh/release-namespace: open-cluster-management
  creationTimestamp: "2027-01-10T09:31:28Z"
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
    time: "2027-01-10T09:31:28Z"
  name: first-hub
  namespace: open-cluster-management-agent
  resourceVersion: "229"
  uid: 719725fd-d584-40fb-8412-84d9975b6d44
type: Opaque
