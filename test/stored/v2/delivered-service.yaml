apiVersion: v1
kind: Service
metadata:
  annotations:
    operator.openshift.io/spec-hash: f987a145eb8446c33f3d7e16a7c7ad44b381ddcf7cafda80185a06dc30cbf0f9
  creationTimestamp: "2027-01-10T09:31:37Z"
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
          k:{"uid":"61d1bc0a-043a-45be-b9a1-b2e887f43e1a"}: {}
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
    time: "2027-01-10T09:31:37Z"
  name: web
  namespace: shop
  ownerReferences:
  - apiVersion: work.open-cluster-management.io/v1
    kind: AppliedManifestWork
    name: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c-shop
    uid: 61d1bc0a-043a-45be-b9a1-b2e887f43e1a
  resourceVersion: "417"
  uid: 5323b69f-3826-4de6-bead-e40e02bb0035
spec:
  clusterIP: 10.96.204.50
  clusterIPs:
  - 10.96.204.50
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
