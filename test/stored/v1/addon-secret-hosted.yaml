apiVersion: v1
data:
  cluster-name: ZWRnZTI=
  kubeconfig: YXBpVmVyc2lvbjogdjEKY2x1c3RlcnM6Ci0gY2x1c3RlcjoKICAgIGNlcnRpZmljYXRlLWF1dGhvcml0eS1kYXRhOiBMUzB0TFMxQ1JVZEpUaUJEUlZKVVNVWkpRMEZVUlMwdExTMHRDazFKU1VKa2FrTkRRVko1WjBGM1NVSkJaMGxWWlZKcFZFMHZXRXBKS3pkVWVVNHhhRXBrZGpnd1dYTjVUbk52ZDBObldVbExiMXBKZW1vd1JVRjNTWGNLUjFSRldFMUNWVWRCTVZWRlFYaE5UMkZJVm1sTVdFNXNZMjVhY0dKdFkzUlpNa1YzU0doalRrMVVXWGhOYWtrMFRVUnJlRTVVVFRGWGFHTk9UWHBaZUFwTmFrbDZUVVJyZUU1VVRURlhha0ZhVFZKamQwWlJXVVJXVVZGRVJYYzFiMlJYU1hSak1sWjVaRzFzZFZwNU1XcFpWRUphVFVKTlIwSjVjVWRUVFRRNUNrRm5SVWREUTNGSFUwMDBPVUYzUlVoQk1FbEJRa0p3TnpKWU1YZHhlaXRTZDJZME1IcFdWRmx3Y0hoeVkxaHRiMnhLVlhwV0wxSXdhSGdyVFhsb04yd0tTVmhwU0RsSU0zQlRlamswTVZGRlJGbERSemxYUnpoeWFUaFpZMEpaY2pCR1dsaDBlbVZFTldSeFUycFJha0pCVFVFMFIwRXhWV1JFZDBWQ0wzZFJSUXBCZDBsRGFFUkJVRUpuVGxaSVVrMUNRV1k0UlVKVVFVUkJVVWd2VFVJd1IwRXhWV1JFWjFGWFFrSlJZWGRIT1Rnek1HbzNiV05pVGxrd1YxVk5aMjR5Q2xWV1FYQnBSRUZMUW1kbmNXaHJhazlRVVZGRVFXZE9TVUZFUWtaQmFVVkJOR2RJZFZSM2FHUkxSa3RDUjB0c05XcGthMkpTV1VSbFltRTFhWHBDU25vS1RuYzRNWGRqT1hvM2VXOURTVWN6TUVsQ2NFWnFTbEpCVnpONFkyUllTRGh4TTNaSVZEVjVjVTlJUzAxTFVTODBRa0phTlhKTk5YQUtMUzB0TFMxRlRrUWdRMFZTVkVsR1NVTkJWRVV0TFMwdExRbz0KICAgIHNlcnZlcjogaHR0cHM6Ly8xMjcuMC4wLjE6MTgyNzgKICBuYW1lOiBodWIKY29udGV4dHM6Ci0gY29udGV4dDoKICAgIGNsdXN0ZXI6IGh1YgogICAgbmFtZXNwYWNlOiBjb25maWd1cmF0aW9uCiAgICB1c2VyOiBkZWZhdWx0LWF1dGgKICBuYW1lOiBkZWZhdWx0LWNvbnRleHQKY3VycmVudC1jb250ZXh0OiBkZWZhdWx0LWNvbnRleHQKa2luZDogQ29uZmlnCnVzZXJzOgotIG5hbWU6IGRlZmF1bHQtYXV0aAogIHVzZXI6CiAgICBjbGllbnQtY2VydGlmaWNhdGU6IHRscy5jcnQKICAgIGNsaWVudC1rZXk6IHRscy5rZXkK
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNMRENDQWRLZ0F3SUJBZ0lVWHVYL0hUQmlHbFlSekFwaUJrZE1MNDdTbGtRd0NnWUlLb1pJemowRUF3SXcKR0RFV01CUUdBMVVFQXhNTmFIVmlMV05zYVdWdWRDMWpZVEFlRncweU5qRXlNall3T1RFM01qUmFGdzB5TmpFeQpNall3T1RFM05UVmFNSUdWTVVJd1FBWURWUVFLRXpsemVYTjBaVzA2YjNCbGJpMWpiSFZ6ZEdWeUxXMWhibUZuClpXMWxiblE2WTJ4MWMzUmxjanBsWkdkbE1qcGhaR1J2YmpwMmFXVjNaWEl4VHpCTkJnTlZCQU1UUm5ONWMzUmwKYlRwdmNHVnVMV05zZFhOMFpYSXRiV0Z1WVdkbGJXVnVkRHBqYkhWemRHVnlPbVZrWjJVeU9tRmtaRzl1T25acApaWGRsY2pwaFoyVnVkRHAyYVdWM1pYSXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUW5jZlJjCnRVa1ZDdm9RU1hoUEVrS1JsREkveVM2eEhqWDNiZXVMWDEwUmJ3N0lSTkRDc3lBbmVlRDdjYUxydUZTY3dzRUQKZ2t2a1RuYTI0TDROR1FRQW8zd3dlakFPQmdOVkhROEJBZjhFQkFNQ0I0QXdFd1lEVlIwbEJBd3dDZ1lJS3dZQgpCUVVIQXdJd0h3WURWUjBqQkJnd0ZvQVVsZzNsKzhJWG9XVWY1QmxLa1JFUWY0ZlB6QWt3TWdZRFZSMFJCQ3N3CktZSW5kbWxsZDJWeUxtRmtaRzl1TG05d1pXNHRZMngxYzNSbGNpMXRZVzVoWjJWdFpXNTBMbWx2TUFvR0NDcUcKU000OUJBTUNBMGdBTUVVQ0lHZkZBQWo4b3l3SjZQNFRjY0cyenY5ekg5ZzAxZWFrWlFzdFNIbHFNUlZYQWlFQQo5NCtaYlNVajN3c0V3aGhpMCtEY0VSY1ZSRk5OY041YlF0YllTU2VYZDFnPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUxzSzJWR3kreEFwc2dZRzhyN2JnZjdGSSt4UHJ1WGw5VzRId1pnRWQycU5vQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFSjNIMFhMVkpGUXI2RUVsNFR4SkNrWlF5UDhrdXNSNDE5MjNyaTE5ZEVXOE95RVRRd3JNZwpKM25nKzNHaTY3aFVuTUxCQTRKTDVFNTJ0dUMrRFJrRUFBPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/addon: viewer
    klusterlet.open-cluster-management.io/hub: https://127.0.0.1:18278
    klusterlet.open-cluster-management.io/hub-issuer: 368c246622ca164d
    klusterlet.open-cluster-management.io/written-as: hosted/viewer-hub-kubeconfig
  creationTimestamp: "2026-12-26T09:17:25Z"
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
    time: "2026-12-26T09:17:25Z"
  name: viewer-hub-kubeconfig
  namespace: hosted
  resourceVersion: "508"
  uid: ab84ee66-ae52-4c06-8d40-da9f488c425d
type: Opaque
