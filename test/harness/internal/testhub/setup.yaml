# What a hub has before its controller starts.
apiVersion: v1
kind: Namespace
metadata: {name: open-cluster-management-hub}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "open-cluster-management:bootstrap"}
rules:
- {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [create, get, list, watch]}
- {apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters], verbs: [create, get, list, watch]}
- {apiGroups: [cluster.open-cluster-management.io], resources: [managedclustersets/join], verbs: [create]}
- {apiGroups: [""], resources: [configmaps], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "open-cluster-management:bootstrap"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "open-cluster-management:bootstrap"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts:open-cluster-management-hub"}
---
# The two policies stand in for the hub's admission webhooks.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: managedclusters}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [cluster.open-cluster-management.io], apiVersions: [v1], resources: [managedclusters], operations: [CREATE, UPDATE]}
  variables:
  - {name: accepted, expression: "object.spec.?hubAcceptsClient.orValue(false)"}
  - {name: wasAccepted, expression: "oldObject != null && oldObject.spec.?hubAcceptsClient.orValue(false)"}
  validations:
  - message: the name must be a valid namespace name
    expression: object.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')
  - message: client URLs must be https
    expression: object.spec.?managedClusterClientConfigs.orValue([]).all(c, c.url.startsWith('https://'))
  - message: changing hubAcceptsClient needs update on managedclusters/accept
    reason: Forbidden
    expression: >-
      variables.accepted == variables.wasAccepted ||
      authorizer.group('register.open-cluster-management.io').resource('managedclusters').subresource('accept')
      .name(object.metadata.name).check('update').allowed()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: managedclusters}
spec: {policyName: managedclusters, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: manifestworks}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [work.open-cluster-management.io], apiVersions: [v1], resources: [manifestworks], operations: [CREATE, UPDATE]}
  validations:
  - message: a work needs at least one manifest
    expression: size(object.spec.?workload.?manifests.orValue([])) > 0
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: manifestworks}
spec: {policyName: manifestworks, validationActions: [Deny]}
