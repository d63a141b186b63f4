# Generated from charts/klusterlet by "make generate". Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: klusterlet
  namespace: "open-cluster-management"
  labels:
    app.kubernetes.io/name: klusterlet
    app.kubernetes.io/instance: "klusterlet"
imagePullSecrets:
  - name: "open-cluster-management-image-pull-credentials"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: klusterlet
  labels:
    app.kubernetes.io/name: klusterlet
    app.kubernetes.io/instance: "klusterlet"
rules:
  # Follow Klusterlets, hold them with finalizers until they are cleaned up, and report on them.
  - apiGroups: [operator.open-cluster-management.io]
    resources: [klusterlets]
    verbs: [get, list, watch, patch]
  - apiGroups: [operator.open-cluster-management.io]
    resources: [klusterlets/status]
    verbs: [patch]
  # Keep the agents' namespaces, accounts, Deployments and network policies as rendered.
  - apiGroups: [""]
    resources: [namespaces, serviceaccounts]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, update, delete]
  # Give the agents their rights, which escalate and bind allow without the operator holding them.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, roles]
    verbs: [get, list, watch, create, update, delete, escalate, bind]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, rolebindings]
    verbs: [get, list, watch, create, update, delete]
  # Install and update the agents' CRDs and its own. It never deletes one.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch, create, update]
  # Read the agents' state and the TLS profile, mirror the profile to add-on namespaces, and store the agents' revisions.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update, delete]
  # Check the hub kubeconfigs, carry them and the agent's pending keys to a new namespace, copy the
  # pull secret, and write the hosted agents' kubeconfigs.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames:
      - bootstrap-hub-kubeconfig
      - hub-kubeconfig-secret
      - klusterlet-pending-keys
      - external-managed-kubeconfig
      - external-managed-kubeconfig-agent
      - external-managed-kubeconfig-registration
      - external-managed-kubeconfig-work
      - open-cluster-management-image-pull-credentials
    verbs: [get, list, watch, update, delete]
  # RBAC cannot limit create to names.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  # When a Klusterlet is deleted, release its AppliedManifestWorks so that their workloads stay.
  # Patch is for the reference implementation's operator, which the image values can select.
  - apiGroups: [work.open-cluster-management.io]
    resources: [appliedmanifestworks]
    verbs: [list, update, patch]
  # See whether a new revision's pods run, and whether the pod that holds the lease is gone.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [get, list]
  # Choose replicas and election timings from the cluster's topology.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  - apiGroups: [config.openshift.io]
    resources: [infrastructures]
    resourceNames: [cluster]
    verbs: [get, list, watch]
  # Elect a leader.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update]
  # Record what changed.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: klusterlet
  labels:
    app.kubernetes.io/name: klusterlet
    app.kubernetes.io/instance: "klusterlet"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: klusterlet
subjects:
  - kind: ServiceAccount
    name: klusterlet
    namespace: "open-cluster-management"
