# What the ClusterServiceVersion says beyond the chart. bundle.go adds the rest.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    capabilities: Seamless Upgrades
    categories: Integration & Delivery
    description: Joins this cluster to an Open Cluster Management hub.
spec:
  displayName: Klusterlet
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
  keywords: [open-cluster-management, klusterlet, multicluster]
  maturity: alpha
  minKubeVersion: 1.29.0
  provider:
    name: The klusterlet project
  icon:
    - mediatype: image/svg+xml
      base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHBhdGggZD0iTTIwIDQ0IDQ0IDIwIiBzdHJva2U9IiMzMjZjZTUiIHN0cm9rZS13aWR0aD0iNCIvPjxjaXJjbGUgY3g9IjQ0IiBjeT0iMjAiIHI9IjE0IiBmaWxsPSIjMzI2Y2U1Ii8+PGNpcmNsZSBjeD0iMTYiIGN5PSI0OCIgcj0iOCIgZmlsbD0ibm9uZSIgc3Ryb2tlPSIjMzI2Y2U1IiBzdHJva2Utd2lkdGg9IjQiLz48L3N2Zz4=
  # Klusterlets are cluster-scoped, so the operator acts alike in every mode.
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
    - {type: MultiNamespace, supported: false}
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
      - name: klusterlets.operator.open-cluster-management.io
        kind: Klusterlet
        version: v1
        displayName: Klusterlet
        description: The agents that connect one cluster to a hub.
        resources:
          - {kind: Deployment, version: v1, name: ""}
        specDescriptors:
          - path: clusterName
            displayName: Cluster name
            description: This cluster's name on the hub.
            x-descriptors: [urn:alm:descriptor:com.tectonic.ui:text]
          - path: deployOption.mode
            displayName: Mode
            description: Singleton runs one agent Deployment and Default two. The hosted modes serve another cluster.
            x-descriptors:
              - urn:alm:descriptor:com.tectonic.ui:select:Singleton
              - urn:alm:descriptor:com.tectonic.ui:select:Default
              - urn:alm:descriptor:com.tectonic.ui:select:SingletonHosted
              - urn:alm:descriptor:com.tectonic.ui:select:Hosted
          - path: namespace
            displayName: Agent namespace
            description: Where the agents and their secrets are. It must start with open-cluster-management-.
            x-descriptors: [urn:alm:descriptor:com.tectonic.ui:text]
          - path: hubApiServerHostAlias
            displayName: Hub host alias
            description: The hub's host name and IP address, where DNS does not know it.
          - path: externalServerURLs
            displayName: External server URLs
            description: Addresses of this cluster's API server to publish on the hub.
          - path: nodePlacement
            displayName: Node placement
            description: Node selector and tolerations of the agents.
            x-descriptors: [urn:alm:descriptor:com.tectonic.ui:advanced]
          - path: resourceRequirement
            displayName: Resources
            description: Requests and limits of the agents.
            x-descriptors: [urn:alm:descriptor:com.tectonic.ui:advanced]
          - path: registrationConfiguration
            displayName: Registration
            description: Feature gates, certificate lifetime, several hubs, and the cluster's labels and annotations.
            x-descriptors: [urn:alm:descriptor:com.tectonic.ui:advanced]
          - path: workConfiguration
            displayName: Work
            description: Feature gates, rate limits, status interval and eviction grace period.
            x-descriptors: [urn:alm:descriptor:com.tectonic.ui:advanced]
          - path: imagePullSpec
            displayName: Agent image
            description: Image of the single agent. Empty means the operator's own.
            x-descriptors: [urn:alm:descriptor:com.tectonic.ui:advanced]
        statusDescriptors:
          - path: conditions
            displayName: Conditions
            description: Whether the agents are applied, available and connected, and if not, why.
            x-descriptors: [urn:alm:descriptor:io.kubernetes.conditions]
          - path: relatedResources
            displayName: Related resources
            description: What the operator created for this Klusterlet.
