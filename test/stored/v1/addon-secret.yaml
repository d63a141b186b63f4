apiVersion: v1
data:
  cluster-name: ZWRnZTE=
  kubeconfig: YXBpVmVyc2lvbjogdjEKY2x1c3RlcnM6Ci0gY2x1c3RlcjoKICAgIGNlcnRpZmljYXRlLWF1dGhvcml0eS1kYXRhOiBMUzB0TFMxQ1JVZEpUaUJEUlZKVVNVWkpRMEZVUlMwdExTMHRDazFKU1VKa2FrTkRRVko1WjBGM1NVSkJaMGxWWlZKcFZFMHZXRXBKS3pkVWVVNHhhRXBrZGpnd1dYTjVUbk52ZDBObldVbExiMXBKZW1vd1JVRjNTWGNLUjFSRldFMUNWVWRCTVZWRlFYaE5UMkZJVm1sTVdFNXNZMjVhY0dKdFkzUlpNa1YzU0doalRrMVVXWGhOYWtrMFRVUnJlRTVVVFRGWGFHTk9UWHBaZUFwTmFrbDZUVVJyZUU1VVRURlhha0ZhVFZKamQwWlJXVVJXVVZGRVJYYzFiMlJYU1hSak1sWjVaRzFzZFZwNU1XcFpWRUphVFVKTlIwSjVjVWRUVFRRNUNrRm5SVWREUTNGSFUwMDBPVUYzUlVoQk1FbEJRa0p3TnpKWU1YZHhlaXRTZDJZME1IcFdWRmx3Y0hoeVkxaHRiMnhLVlhwV0wxSXdhSGdyVFhsb04yd0tTVmhwU0RsSU0zQlRlamswTVZGRlJGbERSemxYUnpoeWFUaFpZMEpaY2pCR1dsaDBlbVZFTldSeFUycFJha0pCVFVFMFIwRXhWV1JFZDBWQ0wzZFJSUXBCZDBsRGFFUkJVRUpuVGxaSVVrMUNRV1k0UlVKVVFVUkJVVWd2VFVJd1IwRXhWV1JFWjFGWFFrSlJZWGRIT1Rnek1HbzNiV05pVGxrd1YxVk5aMjR5Q2xWV1FYQnBSRUZMUW1kbmNXaHJhazlRVVZGRVFXZE9TVUZFUWtaQmFVVkJOR2RJZFZSM2FHUkxSa3RDUjB0c05XcGthMkpTV1VSbFltRTFhWHBDU25vS1RuYzRNWGRqT1hvM2VXOURTVWN6TUVsQ2NFWnFTbEpCVnpONFkyUllTRGh4TTNaSVZEVjVjVTlJUzAxTFVTODBRa0phTlhKTk5YQUtMUzB0TFMxRlRrUWdRMFZTVkVsR1NVTkJWRVV0TFMwdExRbz0KICAgIHNlcnZlcjogaHR0cHM6Ly8xMjcuMC4wLjE6MTgyNzgKICBuYW1lOiBodWIKY29udGV4dHM6Ci0gY29udGV4dDoKICAgIGNsdXN0ZXI6IGh1YgogICAgbmFtZXNwYWNlOiBjb25maWd1cmF0aW9uCiAgICB1c2VyOiBkZWZhdWx0LWF1dGgKICBuYW1lOiBkZWZhdWx0LWNvbnRleHQKY3VycmVudC1jb250ZXh0OiBkZWZhdWx0LWNvbnRleHQKa2luZDogQ29uZmlnCnVzZXJzOgotIG5hbWU6IGRlZmF1bHQtYXV0aAogIHVzZXI6CiAgICBjbGllbnQtY2VydGlmaWNhdGU6IHRscy5jcnQKICAgIGNsaWVudC1rZXk6IHRscy5rZXkK
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNMRENDQWRLZ0F3SUJBZ0lVQnRuRGx2STArbWFFbkZFM1dCa3FmTWx2R3pNd0NnWUlLb1pJemowRUF3SXcKR0RFV01CUUdBMVVFQXhNTmFIVmlMV05zYVdWdWRDMWpZVEFlRncweU5qRXlNall3T1RFM01EZGFGdzB5TnpFeQpNall3T1RFM01EaGFNSUdWTVVJd1FBWURWUVFLRXpsemVYTjBaVzA2YjNCbGJpMWpiSFZ6ZEdWeUxXMWhibUZuClpXMWxiblE2WTJ4MWMzUmxjanBsWkdkbE1UcGhaR1J2YmpwMmFXVjNaWEl4VHpCTkJnTlZCQU1UUm5ONWMzUmwKYlRwdmNHVnVMV05zZFhOMFpYSXRiV0Z1WVdkbGJXVnVkRHBqYkhWemRHVnlPbVZrWjJVeE9tRmtaRzl1T25acApaWGRsY2pwaFoyVnVkRHAyYVdWM1pYSXdXVEFUQmdjcWhrak9QUUlCQmdncWhrak9QUU1CQndOQ0FBUWZFTi82CmNRaGZqTC91K2NCeFNObGZuMU1QZXhleHJNUWptRDkzQTIrbFpjZlo1eUFzK2cyK05NanRBR0VkYSt0WEN4UkgKMkZjQmhYTkxnV2lFZ0JKR28zd3dlakFPQmdOVkhROEJBZjhFQkFNQ0I0QXdFd1lEVlIwbEJBd3dDZ1lJS3dZQgpCUVVIQXdJd0h3WURWUjBqQkJnd0ZvQVVsZzNsKzhJWG9XVWY1QmxLa1JFUWY0ZlB6QWt3TWdZRFZSMFJCQ3N3CktZSW5kbWxsZDJWeUxtRmtaRzl1TG05d1pXNHRZMngxYzNSbGNpMXRZVzVoWjJWdFpXNTBMbWx2TUFvR0NDcUcKU000OUJBTUNBMGdBTUVVQ0lFdEloZEZBOUZJam4reDVRdHMybTdZVTIrcytOdmlSQmJ1eGF6cEZGSko1QWlFQQorSVhTOExpVVhLVWY1Mm1lYjIycVhnZFM2ZmoyNkVkYnpuWExFeUo5eUxZPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  tls.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUMxMGpka0NrZXZQYmJHSTR6djZmb2xsRnJiU2FDUEE4ZHBoK0pyb2NXQ1BvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFSHhEZituRUlYNHkvN3ZuQWNValpYNTlURDNzWHNhekVJNWcvZHdOdnBXWEgyZWNnTFBvTgp2alRJN1FCaEhXdnJWd3NVUjloWEFZVnpTNEZvaElBU1JnPT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/addon: viewer
    klusterlet.open-cluster-management.io/hub: https://127.0.0.1:18278
    klusterlet.open-cluster-management.io/hub-issuer: 368c246622ca164d
    klusterlet.open-cluster-management.io/written-as: default/viewer-hub-kubeconfig
  creationTimestamp: "2026-12-26T09:17:09Z"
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
    time: "2026-12-26T09:17:09Z"
  name: viewer-hub-kubeconfig
  namespace: default
  resourceVersion: "373"
  uid: 11e520df-c01a-4271-a360-0d9cad951e62
type: Opaque
