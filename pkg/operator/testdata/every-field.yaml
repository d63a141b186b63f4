apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  name: klusterlet
  uid: 11111111-2222-3333-4444-555555555555
  labels:
    team: edge
    app: not-copied
    open-cluster-management.io/also: not-copied
  annotations:
    klusterlet.open-cluster-management.io/agent-replicas: "2"
    klusterlet.open-cluster-management.io/leader-election-lease-duration: 30s
    klusterlet.open-cluster-management.io/leader-election-renew-deadline: 20s
    klusterlet.open-cluster-management.io/leader-election-retry-period: 2500ms
    klusterlet.open-cluster-management.io/log-level: "4"
    klusterlet.open-cluster-management.io/https-proxy: http://proxy.example.test:3128
    klusterlet.open-cluster-management.io/no-proxy: .corp.test
    klusterlet.open-cluster-management.io/drift-repair: immediate
    klusterlet.open-cluster-management.io/profiling: "true"
spec:
  clusterName: edge1
  namespace: open-cluster-management-edge
  imagePullSpec: example.test/klusterlet:2
  deployOption: {mode: Singleton, reportHostingCluster: Enable}
  externalServerURLs:
    - {url: "https://a.example.test:6443", caBundle: Q0E=}
    - {url: ""}
    - {url: "https://b.example.test"}
  nodePlacement:
    nodeSelector: {kubernetes.io/os: linux}
    tolerations: [{key: dedicated, operator: Exists, effect: NoSchedule}]
  hubApiServerHostAlias: {ip: 192.0.2.10, hostname: Hub.Example.Test}
  priorityClassName: klusterlet-critical
  resourceRequirement:
    type: ResourceRequirement
    resourceRequirements:
      requests: {cpu: 10m, memory: 64Mi}
      limits: {memory: 1Gi}
  registrationConfiguration:
    clientCertExpirationSeconds: 7200
    kubeAPIQPS: 70
    kubeAPIBurst: 80
    featureGates:
      - {feature: MultipleHubs, mode: Enable}
      - {feature: NetworkPolicies, mode: Enable}
      - {feature: ClusterProperty, mode: Enable}
      - {feature: ClusterClaim, mode: Enable}
      - {feature: AddonManagement}
      - {feature: NoSuchGate, mode: Enable}
    clusterAnnotations:
      agent.open-cluster-management.io/site: Oslo, hall 2
      agent.open-cluster-management.io/owner: ops
      example.test/dropped: "yes"
    clusterLabels: {env: prod, region: north}
    bootstrapKubeConfigs:
      type: LocalSecrets
      localSecretsConfig:
        hubConnectionTimeoutSeconds: 180
        kubeConfigSecrets: [{name: primary}, {name: hub.backup}, {name: tmpdir}]
    addOnKubeClientRegistrationDriver:
      authType: token
      token: {expirationSeconds: 3600}
    clusterClaimConfiguration:
      maxCustomClusterClaims: 5
      reservedClusterClaimSuffixes: [a.example.test, b.example.test]
  workConfiguration:
    kubeAPIQPS: 60
    kubeAPIBurst: 90
    hubKubeAPIQPS: 10
    hubKubeAPIBurst: 20
    statusSyncInterval: 30s
    appliedManifestWorkEvictionGracePeriod: 2h
    featureGates: [{feature: RawFeedbackJsonString, mode: Enable}]
