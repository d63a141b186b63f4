apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    klusterlet.open-cluster-management.io/ledger: '{"cluster":"edge1","objects":{"/v1/configmaps/shop":{"create-only":"e5fc890471f027ee","ignoring":"ed100656b8cc6dea","orphaned":"3d15fde08d138941,orphaned","server-side":"7ad372e533629a2e"},"/v1/namespaces/":{"shop":"8f2a7754342e0046"},"/v1/secrets/shop":{"web":"1754d93dd1be3e51"},"/v1/serviceaccounts/shop":{"web":"d878f00194e2997"},"/v1/services/shop":{"web":"9df5caea42b5d244"},"apiextensions.k8s.io/v1/customresourcedefinitions/":{"widgets.shop.test":"35d58b7e9033e542"},"apps/v1/deployments/shop":{"web":"477a6a48a5cf7a11"},"rbac.authorization.k8s.io/v1/clusterroles/":{"shop":"fe2f069cce0b42d5"},"rbac.authorization.k8s.io/v1/rolebindings/shop":{"web":"fba694b69d3417a7"},"shop.test/v1/widgets/shop":{"first":"e128fdee488aa666"}}}'
  creationTimestamp: "2026-12-26T09:17:10Z"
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
    time: "2026-12-26T09:17:13Z"
  - apiVersion: work.open-cluster-management.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:appliedResources: {}
    manager: work-agent
    operation: Update
    subresource: status
    time: "2026-12-26T09:17:13Z"
  name: 219cb3d9aeadd1a6b8ca612786cbac48a6ee0fa063b98bb697bd5551f362e873-shop
  resourceVersion: "435"
  uid: 55ec28bb-0e0b-4cc9-bf82-6472ce9c82c3
spec:
  agentID: ed959006-7842-4ae7-9abd-673c8e4b52d9
  hubHash: 219cb3d9aeadd1a6b8ca612786cbac48a6ee0fa063b98bb697bd5551f362e873
  manifestWorkName: shop
status:
  appliedResources:
  - group: ""
    name: create-only
    namespace: shop
    resource: configmaps
    uid: 49a24c7c-138f-49c3-9663-375cef72e4de
    version: v1
  - group: ""
    name: ignoring
    namespace: shop
    resource: configmaps
    uid: b8529633-861f-465c-987d-502232275263
    version: v1
  - group: ""
    name: orphaned
    namespace: shop
    resource: configmaps
    uid: 3adc7fc8-7abb-49bf-ae52-f6a1e62aed01
    version: v1
  - group: ""
    name: server-side
    namespace: shop
    resource: configmaps
    uid: 8d83c4bf-efc9-4ceb-badd-3f4aca0be8a1
    version: v1
  - group: ""
    name: shop
    namespace: ""
    resource: namespaces
    uid: bf3af3ee-435e-4285-babf-4864e9086e53
    version: v1
  - group: ""
    name: web
    namespace: shop
    resource: secrets
    uid: 3c9811e3-e244-4dd7-9907-e38d07f129ea
    version: v1
  - group: ""
    name: web
    namespace: shop
    resource: serviceaccounts
    uid: 07a2e447-3aac-4ba7-9aba-1b699b7621f3
    version: v1
  - group: ""
    name: web
    namespace: shop
    resource: services
    uid: 9ebfba5d-782c-4f4c-a626-cfb3ba55508e
    version: v1
  - group: apiextensions.k8s.io
    name: widgets.shop.test
    namespace: ""
    resource: customresourcedefinitions
    uid: 3aa94620-5638-4726-bddf-bbb0e421cfcf
    version: v1
  - group: apps
    name: web
    namespace: shop
    resource: deployments
    uid: f8e72e07-f59a-4b42-8e83-fe8ddbcfc63f
    version: v1
  - group: rbac.authorization.k8s.io
    name: shop
    namespace: ""
    resource: clusterroles
    uid: 51cbe68e-284c-4e1f-8686-1d74b80b4fad
    version: v1
  - group: rbac.authorization.k8s.io
    name: web
    namespace: shop
    resource: rolebindings
    uid: 89bb47e5-e53b-41c3-99af-e94993002dac
    version: v1
  - group: shop.test
    name: first
    namespace: shop
    resource: widgets
    uid: 0a35e808-348a-4011-9fd9-15aced74c285
    version: v1
