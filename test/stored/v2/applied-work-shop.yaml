apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    klusterlet.open-cluster-management.io/ledger: '{"cluster":"edge1","spec":"b2b930f230c4cb0c","objects":{"/v1/configmaps/shop":{"create-only":"e5fc890471f027ee","ignoring":"ed100656b8cc6dea","orphaned":"3d15fde08d138941,orphaned","server-side":"7ad372e533629a2e"},"/v1/namespaces/":{"shop":"8f2a7754342e0046"},"/v1/secrets/shop":{"web":"b14894b3171503c1"},"/v1/serviceaccounts/shop":{"web":"d878f00194e2997"},"/v1/services/shop":{"web":"9df5caea42b5d244"},"apiextensions.k8s.io/v1/customresourcedefinitions/":{"widgets.shop.test":"35d58b7e9033e542"},"apps/v1/deployments/shop":{"web":"477a6a48a5cf7a11"},"rbac.authorization.k8s.io/v1/clusterroles/":{"shop":"fe2f069cce0b42d5"},"rbac.authorization.k8s.io/v1/rolebindings/shop":{"web":"fba694b69d3417a7"},"shop.test/v1/widgets/shop":{"first":"e128fdee488aa666"}},"residues":{"/v1/services/shop":{"web":"ecae4dc12c1b9d54"},"apiextensions.k8s.io/v1/customresourcedefinitions/":{"widgets.shop.test":"d7e93917d127a9ea"},"apps/v1/deployments/shop":{"web":"b77a980b0a153ec0"}}}'
  creationTimestamp: "2027-01-10T09:31:35Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  managedFields:
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:klusterlet.open-cluster-management.io/ledger: {}
        f:finalizers:
          .: {}
          v:"cluster.open-cluster-management.io/applied-manifest-work-cleanup": {}
      f:spec:
        .: {}
        f:agentID: {}
        f:hubHash: {}
        f:manifestWorkName: {}
    manager: work-agent
    operation: Update
    time: "2027-01-10T09:31:37Z"
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:appliedResources: {}
    manager: work-agent
    operation: Update
    subresource: status
    time: "2027-01-10T09:31:37Z"
  name: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c-shop
  resourceVersion: "427"
  uid: 61d1bc0a-043a-45be-b9a1-b2e887f43e1a
spec:
  agentID: c160db81-4bfa-47de-bd0e-07227c8430bf
  hubHash: 6fdc320a0908d04b7bdb8d74c464b5cb1a07ffe7cace510de234d3dabf83b94c
  manifestWorkName: shop
status:
  appliedResources:
  - group: ""
    name: create-only
    namespace: shop
    resource: configmaps
    uid: 4073d974-f3fd-40df-a471-853e20f3d023
    version: v1
  - group: ""
    name: ignoring
    namespace: shop
    resource: configmaps
    uid: 7e598e13-54dd-45bf-aa70-1f978bd23a32
    version: v1
  - group: ""
    name: orphaned
    namespace: shop
    resource: configmaps
    uid: 7e4fc300-4777-4535-b304-07e8a19d3734
    version: v1
  - group: ""
    name: server-side
    namespace: shop
    resource: configmaps
    uid: 839f52bd-19d6-491d-9a3e-aa39970e455b
    version: v1
  - group: ""
    name: shop
    namespace: ""
    resource: namespaces
    uid: d5bdeed4-04e7-467e-8324-75313c0dd3bb
    version: v1
  - group: ""
    name: web
    namespace: shop
    resource: secrets
    uid: 80a0292c-8c36-4dc4-94f0-cb92cd7f15bf
    version: v1
  - group: ""
    name: web
    namespace: shop
    resource: serviceaccounts
    uid: f39a31ab-b4e9-49a9-8743-874ded08602a
    version: v1
  - group: ""
    name: web
    namespace: shop
    resource: services
    uid: 5323b69f-3826-4de6-bead-e40e02bb0035
    version: v1
  - group: apiextensions.k8s.io
    name: widgets.shop.test
    namespace: ""
    resource: customresourcedefinitions
    uid: 612e2318-f3c5-41d9-930b-1e75f18aace9
    version: v1
  - group: apps
    name: web
    namespace: shop
    resource: deployments
    uid: 8967ee5c-8a25-41bd-91c0-8e4389c50c5f
    version: v1
  - group: rbac.authorization.k8s.io
    name: shop
    namespace: ""
    resource: clusterroles
    uid: 5e1effd9-b9f7-4e2d-b7cd-0b3810feb757
    version: v1
  - group: rbac.authorization.k8s.io
    name: web
    namespace: shop
    resource: rolebindings
    uid: 664c54bf-3944-47cd-b389-7ad6db4cd6f0
    version: v1
  - group: shop.test
    name: first
    namespace: shop
    resource: widgets
    uid: 957c3d76-6837-4f7c-a28d-93ac3d205fb6
    version: v1
