apiVersion: v1
data:
  cipherSuites: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
  minTLSVersion: VersionTLS12
kind: ConfigMap
metadata:
  creationTimestamp: "2027-01-10T09:31:41Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:cipherSuites: {}
        f:minTLSVersion: {}
    manager: capture
    operation: Update
    time: "2027-01-10T09:31:41Z"
  name: ocm-tls-profile
  namespace: open-cluster-management
  resourceVersion: "449"
  uid: 5501e613-2795-4b65-9b50-ea5e01fa4ad6
