# Generated from charts/klusterlet by "make generate". Do not edit.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "operator.open-cluster-management.io/v1",
          "kind": "Klusterlet",
          "metadata": {
            "name": "klusterlet"
          },
          "spec": {
            "clusterName": "cluster1",
            "deployOption": {
              "mode": "Singleton"
            },
            "namespace": "open-cluster-management-agent",
            "resourceRequirement": {
              "type": "Default"
            }
          }
        }
      ]
    capabilities: Seamless Upgrades
    categories: Integration & Delivery
    containerImage: localhost/klusterlet:0.2.0
    description: Joins this cluster to an Open Cluster Management hub.
    olm.skipRange: <0.2.0
    operatorframework.io/suggested-namespace: open-cluster-management
  name: klusterlet.v0.2.0
spec:
  apiservicedefinitions: {}
  cleanup:
    enabled: false
  customresourcedefinitions:
    owned:
    - description: The agents that connect one cluster to a hub.
      displayName: Klusterlet
      kind: Klusterlet
      name: klusterlets.operator.open-cluster-management.io
      resources:
      - kind: Deployment
        name: ""
        version: v1
      specDescriptors:
      - description: This cluster's name on the hub.
        displayName: Cluster name
        path: clusterName
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Singleton runs one agent Deployment and Default two. The hosted
          modes serve another cluster.
        displayName: Mode
        path: deployOption.mode
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:Singleton
        - urn:alm:descriptor:com.tectonic.ui:select:Default
        - urn:alm:descriptor:com.tectonic.ui:select:SingletonHosted
        - urn:alm:descriptor:com.tectonic.ui:select:Hosted
      - description: Where the agents and their secrets are. It must start with open-cluster-management-.
        displayName: Agent namespace
        path: namespace
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: The hub's host name and IP address, where DNS does not know it.
        displayName: Hub host alias
        path: hubApiServerHostAlias
      - description: Addresses of this cluster's API server to publish on the hub.
        displayName: External server URLs
        path: externalServerURLs
      - description: Node selector and tolerations of the agents.
        displayName: Node placement
        path: nodePlacement
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: Requests and limits of the agents.
        displayName: Resources
        path: resourceRequirement
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: Feature gates, certificate lifetime, several hubs, and the cluster's
          labels and annotations.
        displayName: Registration
        path: registrationConfiguration
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: Feature gates, rate limits, status interval and eviction grace
          period.
        displayName: Work
        path: workConfiguration
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: Image of the single agent. Empty means the operator's own.
        displayName: Agent image
        path: imagePullSpec
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      statusDescriptors:
      - description: Whether the agents are applied, available and connected, and
          if not, why.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: What the operator created for this Klusterlet.
        displayName: Related resources
        path: relatedResources
      version: v1
  description: |
    The klusterlet is the part of Open Cluster Management that runs on a managed cluster. This
    operator turns a Klusterlet resource into agents, which register the cluster with a hub, report
    its health, and apply the ManifestWorks that the hub sends.

    ### Join a hub

    1. Create the namespace `open-cluster-management-agent`.
    2. In it, create the secret `bootstrap-hub-kubeconfig`, with the hub's bootstrap kubeconfig under the key `kubeconfig`.
    3. Create a Klusterlet with this cluster's name. Without image fields, its agents run the operator's image.
    4. On the hub, approve the cluster's certificate signing request and accept the ManagedCluster.

    The Klusterlet's `HubConnectionDegraded` condition says which step a join is waiting on.

    ### Remove it

    Delete every Klusterlet and wait until it is gone, then uninstall the operator. Delivered workloads keep running.
  displayName: Klusterlet
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTIwIDQ0IDQ0IDIwIiBzdHJva2U9IiMzMjZjZTUiIHN0cm9rZS13aWR0aD0iNCIvPjxjaXJjbGUgY3g9IjQ0IiBjeT0iMjAiIHI9IjE0IiBmaWxsPSIjMzI2Y2U1Ii8+PGNpcmNsZSBjeD0iMTYiIGN5PSI0OCIgcj0iOCIgZmlsbD0ibm9uZSIgc3Ryb2tlPSIjMzI2Y2U1IiBzdHJva2Utd2lkdGg9IjQiLz48L3N2Zz4=
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - operator.open-cluster-management.io
          resources:
          - klusterlets
          verbs:
          - get
          - list
          - watch
          - patch
        - apiGroups:
          - operator.open-cluster-management.io
          resources:
          - klusterlets/status
          verbs:
          - patch
        - apiGroups:
          - ""
          resources:
          - namespaces
          - serviceaccounts
          verbs:
          - get
          - list
          - watch
          - create
          - update
          - delete
        - apiGroups:
          - apps
          resources:
          - deployments
          verbs:
          - get
          - list
          - watch
          - create
          - update
          - delete
        - apiGroups:
          - networking.k8s.io
          resources:
          - networkpolicies
          verbs:
          - get
          - list
          - watch
          - create
          - update
          - delete
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - clusterroles
          - roles
          verbs:
          - get
          - list
          - watch
          - create
          - update
          - delete
          - escalate
          - bind
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - clusterrolebindings
          - rolebindings
          verbs:
          - get
          - list
          - watch
          - create
          - update
          - delete
        - apiGroups:
          - apiextensions.k8s.io
          resources:
          - customresourcedefinitions
          verbs:
          - get
          - list
          - watch
          - create
          - update
        - apiGroups:
          - ""
          resources:
          - configmaps
          verbs:
          - get
          - list
          - watch
          - create
          - update
          - delete
        - apiGroups:
          - ""
          resourceNames:
          - bootstrap-hub-kubeconfig
          - hub-kubeconfig-secret
          - klusterlet-pending-keys
          - external-managed-kubeconfig
          - external-managed-kubeconfig-agent
          - external-managed-kubeconfig-registration
          - external-managed-kubeconfig-work
          - open-cluster-management-image-pull-credentials
          resources:
          - secrets
          verbs:
          - get
          - list
          - watch
          - update
          - delete
        - apiGroups:
          - ""
          resources:
          - secrets
          verbs:
          - create
        - apiGroups:
          - work.open-cluster-management.io
          resources:
          - appliedmanifestworks
          verbs:
          - list
          - update
          - patch
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - apps
          resources:
          - replicasets
          verbs:
          - get
          - list
        - apiGroups:
          - ""
          resources:
          - nodes
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - config.openshift.io
          resourceNames:
          - cluster
          resources:
          - infrastructures
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - coordination.k8s.io
          resources:
          - leases
          verbs:
          - get
          - list
          - watch
          - create
          - update
        - apiGroups:
          - ""
          resources:
          - events
          verbs:
          - create
          - patch
        serviceAccountName: klusterlet
      deployments:
      - label:
          app: klusterlet
          app.kubernetes.io/instance: klusterlet
          app.kubernetes.io/name: klusterlet
        name: klusterlet
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: klusterlet
          strategy: {}
          template:
            metadata:
              annotations:
                target.workload.openshift.io/management: '{"effect": "PreferredDuringScheduling"}'
              labels:
                app: klusterlet
            spec:
              affinity:
                podAntiAffinity:
                  preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          app: klusterlet
                      topologyKey: topology.kubernetes.io/zone
                    weight: 70
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          app: klusterlet
                      topologyKey: kubernetes.io/hostname
                    weight: 30
              containers:
              - args:
                - /registration-operator
                - klusterlet
                env:
                - name: POD_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
                - name: KLUSTERLET_IMAGE
                  value: localhost/klusterlet:0.2.0
                image: localhost/klusterlet:0.2.0
                imagePullPolicy: IfNotPresent
                livenessProbe:
                  httpGet:
                    path: /healthz
                    port: 8443
                    scheme: HTTPS
                  initialDelaySeconds: 2
                  periodSeconds: 10
                  timeoutSeconds: 5
                name: klusterlet
                readinessProbe:
                  httpGet:
                    path: /healthz
                    port: 8443
                    scheme: HTTPS
                  initialDelaySeconds: 2
                  timeoutSeconds: 5
                resources:
                  limits:
                    memory: 2Gi
                  requests:
                    cpu: 2m
                    memory: 32Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  privileged: false
                  readOnlyRootFilesystem: true
                  runAsNonRoot: true
                terminationMessagePolicy: FallbackToLogsOnError
                volumeMounts:
                - mountPath: /tmp
                  name: tmpdir
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              serviceAccountName: klusterlet
              volumes:
              - emptyDir: {}
                name: tmpdir
    strategy: deployment
  installModes:
  - supported: true
    type: OwnNamespace
  - supported: true
    type: SingleNamespace
  - supported: false
    type: MultiNamespace
  - supported: true
    type: AllNamespaces
  keywords:
  - open-cluster-management
  - klusterlet
  - multicluster
  maturity: alpha
  minKubeVersion: 1.29.0
  provider:
    name: The klusterlet project
  relatedImages:
  - image: localhost/klusterlet:0.2.0
    name: klusterlet
  version: 0.2.0
