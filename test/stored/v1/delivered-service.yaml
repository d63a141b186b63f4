apiVersion: v1
kind: Service
metadata:
  annotations:
    operator.openshift.io/spec-hash: f987a145eb8446c33f3d7e16a7c7ad44b381ddcf7cafda80185a06dc30cbf0f9
  creationTimestamp: "2026-12-26T09:17:12Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:operator.openshift.io/spec-hash: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"55ec28bb-0e0b-4cc9-bf82-6472ce9c82c3"}: {}
      f:spec:
        f:internalTrafficPolicy: {}
        f:ports:
          .: {}
          k:{"port":80,"protocol":"TCP"}:
            .: {}
            f:port: {}
            f:protocol: {}
            f:targetPort: {}
        f:selector: {}
        f:sessionAffinity: {}
        f:type: {}
    manager: work-agent
    operation: Update
    time: "2026-12-26T09:17:12Z"
  name: web
  namespace: shop
  ownerReferences:
  - apiVersion: work.open-cluster-management.io/v1
    kind: AppliedManifestWork
    name: 219cb3d9aeadd1a6b8ca612786cbac48a6ee0fa063b98bb697bd5551f362e873-shop
    uid: 55ec28bb-0e0b-4cc9-bf82-6472ce9c82c3
  resourceVersion: "417"
  uid: 9ebfba5d-782c-4f4c-a626-cfb3ba55508e
spec:
  clusterIP: 10.96.35.219
  clusterIPs:
  - 10.96.35.219
  internalTrafficPolicy: Cluster
  ipFamilies:
  - IPv4
  ipFamilyPolicy: SingleStack
  ports:
  - port: 80
    protocol: TCP
    targetPort: 8080
  selector:
    app: web
  sessionAffinity: None
  type: ClusterIP
status:
  loadBalancer: {}
