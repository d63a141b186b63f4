# `make generate` makes values.schema.json and README.md from this file. A "--" comment describes
# a value, and a "@schema" comment narrows it; hack/values explains the hints.

# -- Kubeconfig that the agent joins the hub with. Pass it with `--set-file`.
bootstrapHubKubeConfig: ""
# -- Name of the bootstrap secret in the agent namespace; empty means `bootstrap-hub-kubeconfig`.
# Without `bootstrapHubKubeConfig` the secret is yours to create, with the key `kubeconfig`.
# @schema text
bootstrapSecretName: ""
# -- Several hubs in order of preference, each `{name, kubeConfig}`, in place of the two values
# above. An entry without `kubeConfig` names a secret that already exists.
# @schema {items: {type: object, additionalProperties: false, required: [name], properties: {name: {type: [string, number, boolean]}, kubeConfig: {type: [string, "null"]}}}}
multiHubBootstrapHubKubeConfigs: []
# -- Stored as `config.yaml` in the bootstrap secret, for the `grpc` registration driver.
grpcConfig: ""
# -- In the hosted modes, an administrator's kubeconfig for the managed cluster.
externalManagedKubeConfig: ""

klusterlet:
  # -- Create the Klusterlet. Setting this to false on an existing release deletes it.
  create: true
  # -- Singleton runs one agent Deployment and Default two. The hosted modes run the agents for
  # another cluster, and install no operator.
  # @schema {enum: [Singleton, Default, Hosted, SingletonHosted, "", null]}
  mode: Singleton
  # -- Name of the Klusterlet, and of the agent namespace when hosted. Empty means `klusterlet`, or
  # `klusterlet-<clusterName>` when hosted.
  # @schema text
  name: klusterlet
  # -- The cluster's name on the hub: a lowercase DNS label. Empty lets the agent make one up.
  # @schema text
  clusterName: cluster1
  # -- Namespace on the managed cluster, which must start with `open-cluster-management-`. Empty
  # means `open-cluster-management-agent`, or `open-cluster-management-<clusterName>` when hosted.
  namespace: ""
  # -- Labels of the Klusterlet; see `enableSyncLabels`.
  # @schema strings
  labels: {}
  # -- `{hostname, ip}`: where the hub's name leads, when DNS does not know it.
  # @schema spec.hubApiServerHostAlias
  hubApiServerHostAlias: {}
  # -- Addresses of this cluster's API server to publish on the hub, each `{url, caBundle}`.
  # @schema spec.externalServerURLs
  externalServerURLs: []
  # -- Requests and limits of the agent pods.
  # @schema spec.resourceRequirement
  resourceRequirement:
    type: Default
  # -- `nodeSelector` and `tolerations` of the agent pods.
  # @schema spec.nodePlacement
  nodePlacement: {}
  # -- Copied to the Klusterlet's `spec.registrationConfiguration`.
  # @schema spec.registrationConfiguration
  registrationConfiguration: {}
  # -- Copied to the Klusterlet's `spec.workConfiguration`.
  # @schema spec.workConfiguration
  workConfiguration: {}
  # -- Copied to the Klusterlet's `spec.agentConfiguration`: the agents' port, and `hostNetwork`.
  # @schema spec.agentConfiguration
  agentConfiguration: {}
  # -- Publish the claim that says which cluster runs the agents.
  reportHostingCluster: false
  # -- In the hosted modes, the hub's name for the cluster that runs the agents.
  # @schema text
  managementClusterName: ""

agent:
  # -- Pods for each agent Deployment. 0 lets the cluster's topology decide.
  # @schema {minimum: 0}
  replicas: 0
  # -- Log verbosity of the agents.
  # @schema {minimum: 0}
  logLevel: 0
  leaderElection:
    # -- How long a silent leader keeps the agents' lease. Empty lets the topology decide.
    # @schema duration
    leaseDuration: ""
    # -- How long a leader tries to renew before it stops working.
    # @schema duration
    renewDeadline: ""
    # -- Time between renewals. `renewDeadline` must be over 1.2 times this, and under `leaseDuration`.
    # @schema duration
    retryPeriod: ""
  proxy:
    # -- The agents' `HTTP_PROXY`.
    httpProxy: ""
    # -- The agents' `HTTPS_PROXY`. Whoever can read the Klusterlet can read it, so give a proxy
    # with a password as `proxy-url` in the bootstrap kubeconfig.
    httpsProxy: ""
    # -- The agents' `NO_PROXY`.
    noProxy: ""
  # -- When a delivered object that someone changed is put back: `delayed`, `immediate`, or never with
  # `report`. Empty means the agent's default.
  # @schema {enum: [delayed, immediate, report, "", null]}
  driftRepair: ""
  # -- Tell the hub the agent's version, in a cluster claim, and the site's problems, in a condition.
  reportToHub: true
  # -- In the hosted modes, give the agents no access to secrets outside their own namespace on this
  # cluster. Hosted add-ons must then be installed in that namespace.
  confineHostedAddOns: false
  rollback:
    # -- Hold a change with which the hub cannot be reached, and undo one whose pods fail.
    enabled: true
    # -- How long new pods have to reach the hub. Empty means 3m.
    # @schema duration
    timeout: ""
    # -- Each new value lets one change through, neither held nor undone.
    # @schema text
    force: ""
    # -- Each new value tries again a change that was undone.
    # @schema text
    retry: ""
  # -- Serve pprof on the agents' health port.
  profiling: false
  # -- RBAC rules for the work agent, for kinds that the built-in `admin` role does not cover.
  # @schema {items: {type: object, additionalProperties: false, required: [verbs], properties: {apiGroups: {type: array}, resources: {type: array}, resourceNames: {type: array}, nonResourceURLs: {type: array}, verbs: {type: array}}}}
  extraWorkRules: []

images:
  # -- The one image that holds the operator and both agents, without a tag.
  repository: localhost/klusterlet
  # -- Empty means the chart's appVersion.
  # @schema text
  tag: ""
  # -- Selects the reference implementation's image names, `<registry>/registration-operator` and,
  # with `tag`, `<registry>/registration` and `<registry>/work`, in place of `repository`.
  registry: ""
  overrides:
    # -- Whole reference of the operator's image, which the agents use too.
    operatorImage: ""
    # -- Whole reference of the separate registration agent's image.
    registrationImage: ""
    # -- Whole reference of the separate work agent's image.
    workImage: ""
  # -- Pull policy of the operator and the uninstall Job.
  # @schema {enum: [Always, IfNotPresent, Never, "", null]}
  imagePullPolicy: IfNotPresent
  imageCredentials:
    # -- Name of the pull secret in the release namespace, which the operator copies for the agents.
    # Empty means `open-cluster-management-image-pull-credentials`. It may already exist.
    # @schema text
    secretName: ""
    # -- Create the pull secret from `userName` and `password`, or else from `dockerConfigJson`.
    createImageCredentials: false
    # -- User at the images' registry.
    # @schema text
    userName: ""
    # -- That user's password.
    # @schema text
    password: ""
    # -- Content of a Docker `config.json`.
    dockerConfigJson: ""

# -- Leave out the operator, because another release runs it.
noOperator: false
# -- Where that other operator runs, for granting it this release's bootstrap secrets.
# @schema text
operatorNamespace: open-cluster-management
# -- Operator pods. One leads at a time.
# @schema {minimum: 0}
replicaCount: 1
# -- Log verbosity of the operator.
# @schema {minimum: 0}
logLevel: 0
leaderElection:
  # -- As `agent.leaderElection.leaseDuration`, for the operator.
  # @schema duration
  leaseDuration: ""
  # -- As `agent.leaderElection.renewDeadline`, for the operator.
  # @schema duration
  renewDeadline: ""
  # -- As `agent.leaderElection.retryPeriod`, for the operator.
  # @schema duration
  retryPeriod: ""
# -- Serve pprof on the operator's port 8443.
profiling: false
# -- Copy the Klusterlet's labels to everything that the operator creates for it.
enableSyncLabels: false
# -- Label selector for control-plane nodes, where they lack the usual role labels.
controlPlaneNodeLabelSelector: ""
# -- Do not create the namespace `open-cluster-management-agent-addon`.
disableDefaultAddonNamespace: false
# -- Priority class of operator and agents. The chart creates it with the value 1000000, unless it
# is one of Kubernetes' own `system-` classes.
# @schema text
priorityClassName: ""
# -- Requests and limits of the operator.
# @schema {additionalProperties: false, properties: {requests: {type: [object, "null"]}, limits: {type: [object, "null"]}, claims: {type: [array, "null"]}}}
resources:
  requests:
    cpu: 2m
    memory: 32Mi
  limits:
    memory: 2Gi
# -- Security context of the operator's pod. It fixes no UID, so that OpenShift can assign one.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
# -- Security context of the operator's container.
securityContext:
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]
  privileged: false
  readOnlyRootFilesystem: true
  runAsNonRoot: true
# -- Node selector of the operator and the uninstall Job.
# @schema strings
nodeSelector: {}
# -- Tolerations of the operator and the uninstall Job.
tolerations: []
# -- Affinity of the operator. The default spreads its replicas over zones and nodes.
affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 70
        podAffinityTerm:
          topologyKey: topology.kubernetes.io/zone
          labelSelector:
            matchLabels:
              app: klusterlet
      - weight: 30
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels:
              app: klusterlet
# -- More volumes for the operator's pod.
extraVolumes: []
# -- More mounts for the operator's container.
extraVolumeMounts: []

metrics:
  service:
    # -- Create a headless Service for the metrics of the operator and of each agent. The agent
    # namespace must exist, or be created by the chart for a kubeconfig value.
    enabled: false
  serviceMonitor:
    # -- Create a ServiceMonitor, and the Services. Needs the Prometheus operator's CRDs.
    enabled: false
    # -- Scrape interval. Empty means Prometheus' own.
    # @schema duration
    interval: ""
    # -- Labels by which your Prometheus selects ServiceMonitors.
    # @schema strings
    labels: {}
  prometheusRule:
    # -- Create alert rules. Needs the Prometheus operator's CRDs.
    enabled: false
    # -- Labels by which your Prometheus selects rules.
    # @schema strings
    labels: {}

uninstall:
  # -- On `helm uninstall`, first run a Job that deletes the Klusterlet and waits for its cleanup.
  enabled: true
  # -- Image of that Job. Empty means the operator's; if that is named `registration-operator`, as
  # the reference implementation's is, there is no Job.
  image: ""
  # -- How long the Job waits. Keep it under Helm's `--timeout`, which is five minutes unless set.
  # @schema {minimum: 1}
  timeoutSeconds: 240

# -- Ignored. clusteradm's values files have it; Helm has `--create-namespace`.
createNamespace: false
# -- Ignored. A parent chart passes it down.
global: {}
# -- Ignored. A parent chart may use it as this dependency's condition.
enabled: true
