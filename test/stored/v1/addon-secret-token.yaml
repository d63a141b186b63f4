apiVersion: v1
data:
  cluster-name: ZWRnZTE=
  kubeconfig: YXBpVmVyc2lvbjogdjEKY2x1c3RlcnM6Ci0gY2x1c3RlcjoKICAgIGNlcnRpZmljYXRlLWF1dGhvcml0eS1kYXRhOiBMUzB0TFMxQ1JVZEpUaUJEUlZKVVNVWkpRMEZVUlMwdExTMHRDazFKU1VKa1ZFTkRRVko1WjBGM1NVSkJaMGxWVjAwMFJuWmpOVEl6U0UxNGJWWmhRVWQwZFROWE5FVlhSekJqZDBObldVbExiMXBKZW1vd1JVRjNTWGNLUjFSRldFMUNWVWRCTVZWRlFYaE5UMkZJVm1sTVdFNXNZMjVhY0dKdFkzUlpNa1YzU0doalRrMVVXWGhOYWtrMFRWUkplazE2VVRWWGFHTk9UWHBaZUFwTmFrbDZUVlJKZWsxNlVUVlhha0ZhVFZKamQwWlJXVVJXVVZGRVJYYzFiMlJYU1hSak1sWjVaRzFzZFZwNU1XcFpWRUphVFVKTlIwSjVjVWRUVFRRNUNrRm5SVWREUTNGSFUwMDBPVUYzUlVoQk1FbEJRbEJ2ZWpGV1ZYcEhRa3M0VDBOalNWRk9jRk5EYWpsUlZ6ZHVUbkowTWs1bVZEZFFXbTV0VUZwWUszWUtTaTg1Y21wRVMyWXliazByZUd4cldXbzVTVTF1UzJ0MVJXMDRSM2Q2ZEZNeldFNTBiM1p4YldGemRXcFJha0pCVFVFMFIwRXhWV1JFZDBWQ0wzZFJSUXBCZDBsRGFFUkJVRUpuVGxaSVVrMUNRV1k0UlVKVVFVUkJVVWd2VFVJd1IwRXhWV1JFWjFGWFFrSlNhMWRpYW1kdFNuY3Zhak5YU1V0elIweEJNRnBuQ2xacFIwbHhha0ZMUW1kbmNXaHJhazlRVVZGRVFXZE9TRUZFUWtWQmFVSnFkMmQ0Tm5CS1FrMVVVRU5rYjNGVlNWSkpSRkpPTjJGMGJHMXBkSEZ5ZFcwS1Z6SnVVV1ZvUkhWSVowbG5RMk5SVmpsalNVUmFRbUp5UjB0TlpIUjRVRE5UUTNoc2FpOVNjbEZHVTFWR2FuRjROa1puYURKV05EMEtMUzB0TFMxRlRrUWdRMFZTVkVsR1NVTkJWRVV0TFMwdExRbz0KICAgIHNlcnZlcjogaHR0cHM6Ly8xMjcuMC4wLjE6MTI3NjgKICBuYW1lOiBodWIKY29udGV4dHM6Ci0gY29udGV4dDoKICAgIGNsdXN0ZXI6IGh1YgogICAgbmFtZXNwYWNlOiBjb25maWd1cmF0aW9uCiAgICB1c2VyOiBkZWZhdWx0LWF1dGgKICBuYW1lOiBkZWZhdWx0LWNvbnRleHQKY3VycmVudC1jb250ZXh0OiBkZWZhdWx0LWNvbnRleHQKa2luZDogQ29uZmlnCnVzZXJzOgotIG5hbWU6IGRlZmF1bHQtYXV0aAogIHVzZXI6CiAgICB0b2tlbkZpbGU6IHRva2VuCg==
  token: ZXlKaGJHY2lPaUpGVXpJMU5pSXNJbXRwWkNJNklqQjVka041T0UxdVlXaDBaRWhTVlVWUmNYb3daV1JMTFRCTVowTjVTMFpQV0RkSlNETkJXWGxOU0ZFaWZRLmV5SmhkV1FpT2xzaWFIUjBjSE02THk5cmRXSmxjbTVsZEdWekxtUmxabUYxYkhRdWMzWmpJbDBzSW1WNGNDSTZNVGd5T1RneU5EUTBOeXdpYVdGMElqb3hOems0TWpnNE5EUTNMQ0pwYzNNaU9pSm9kSFJ3Y3pvdkwydDFZbVZ5Ym1WMFpYTXVaR1ZtWVhWc2RDNXpkbU1pTENKcWRHa2lPaUkyTjJJMU9HUTJNQzAzTm1FNUxUUmxOV0V0T0RsaVlTMDFZekppWkdFelpUUTRabVVpTENKcmRXSmxjbTVsZEdWekxtbHZJanA3SW01aGJXVnpjR0ZqWlNJNkltVmtaMlV4SWl3aWMyVnlkbWxqWldGalkyOTFiblFpT25zaWJtRnRaU0k2SW5KbFlXUmxjaTFoWjJWdWRDSXNJblZwWkNJNkltRmtOMlZsTW1GbUxUUTJPR0l0TkRjd1l5MDVZV1ExTFRBeE9XSmlOakUzWVRNek5pSjlmU3dpYm1KbUlqb3hOems0TWpnNE5EUTNMQ0p6ZFdJaU9pSnplWE4wWlcwNmMyVnlkbWxqWldGalkyOTFiblE2WldSblpURTZjbVZoWkdWeUxXRm5aVzUwSW4wLkxDWDcxTzJrMk1Oa0ZQa3hZajNJanEyUkx4dmkyRmFOdmFSOVpZczVlUXZtaU15VXBuRUNZV0FoNUFRdHBoM3Zta1g3clJVUnc5M0V6b1BtMUhSeF9n
kind: Secret
metadata:
  annotations:
    klusterlet.open-cluster-management.io/addon: reader
    klusterlet.open-cluster-management.io/hub: https://127.0.0.1:12768
    klusterlet.open-cluster-management.io/hub-issuer: ede0678b3e3eb936
    klusterlet.open-cluster-management.io/written-as: default/reader-hub-kubeconfig
  creationTimestamp: "2026-12-26T12:34:07Z"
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
    time: "2026-12-26T12:34:07Z"
  name: reader-hub-kubeconfig
  namespace: default
  resourceVersion: "471"
  uid: e949e6b4-977a-455a-9b93-6b80332d03e7
type: Opaque
