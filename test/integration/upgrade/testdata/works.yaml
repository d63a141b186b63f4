# What each version delivers, with a name of its own in place of "shop". test/stored/capture delivers it too.
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata: {name: shop}
spec:
  deleteOption:
    propagationPolicy: SelectivelyOrphan
    selectivelyOrphans:
      orphaningRules:
        - {resource: configmaps, namespace: shop, name: orphaned}
  manifestConfigs:
    - resourceIdentifier: {resource: configmaps, namespace: shop, name: server-side}
      updateStrategy: {type: ServerSideApply}
    - resourceIdentifier: {resource: configmaps, namespace: shop, name: ignoring}
      updateStrategy:
        type: ServerSideApply
        serverSideApply:
          ignoreFields:
            - {condition: OnSpokeChange, jsonPaths: [.data.theirs]}
    - resourceIdentifier: {resource: configmaps, namespace: shop, name: create-only}
      updateStrategy: {type: CreateOnly}
    - resourceIdentifier: {group: apps, resource: deployments, namespace: shop, name: web}
      feedbackRules: [{type: WellKnownStatus}]
  workload:
    manifests:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop}
        spec:
          replicas: 0
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              serviceAccountName: web
              containers:
                - {name: web, image: "localhost/web:1", ports: [{containerPort: 8080}], resources: {requests: {cpu: "0.5"}}}
      - apiVersion: v1
        kind: Service
        metadata: {name: web, namespace: shop}
        spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
      - {apiVersion: v1, kind: Secret, metadata: {name: web, namespace: shop}, stringData: {greeting: hello}}
      - {apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: shop}}
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: shop}
        rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: web, namespace: shop}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shop}
        subjects: [{kind: ServiceAccount, name: web, namespace: shop}]
      - apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.shop.test}
        spec:
          group: shop.test
          scope: Namespaced
          names: {kind: Widget, plural: widgets}
          versions:
            - name: v1
              served: true
              storage: true
              schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      - {apiVersion: shop.test/v1, kind: Widget, metadata: {name: first, namespace: shop}, spec: {size: 3, text: "<a & b>"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: server-side, namespace: shop}, data: {value: one}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: ignoring, namespace: shop}, data: {value: one, theirs: one}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: create-only, namespace: shop}, data: {value: one}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: orphaned, namespace: shop}, data: {value: one}}
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata: {name: shop-jobs}
spec:
  manifestConfigs:
    - resourceIdentifier: {group: batch, resource: jobs, namespace: default, name: "*"}
      conditionRules: [{type: WellKnownConditions, condition: Complete}]
  workload:
    manifests:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: shop-kept, namespace: default}
        spec: &job
          template:
            spec:
              restartPolicy: Never
              # The local node runs no other image.
              containers: [{name: job, image: "localhost/klusterlet:job", args: [/klusterlet, --help]}]
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: shop-cleaned-up, namespace: default}
        spec: *job
