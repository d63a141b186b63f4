# pkg/internal/operatorapi has the Go types of these fields.
- op: add
  path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/agentConfiguration
  value:
    description: Where the agents listen.
    type: object
    properties:
      bindConfiguration: &bind
        description: The agent's port and network.
        type: object
        properties:
          healthProbePort:
            description: The HTTPS port of /healthz and /metrics.
            type: integer
            format: int32
            default: 8443
            minimum: 1024
            maximum: 65535
          hostNetwork:
            description: Runs the pods in their node's network. An old pod then stops before its replacement starts.
            type: boolean
          metricsPort:
            description: Has no effect. Metrics are served on healthProbePort.
            type: integer
            format: int32
            default: 8080
            maximum: 65535
      registrationAgentConfiguration:
        description: Replaces the shared bindConfiguration for the separate registration agent. The Singleton modes ignore it.
        type: object
        properties:
          bindConfiguration: *bind
      workAgentConfiguration:
        description: Replaces the shared bindConfiguration for the separate work agent. The Singleton modes ignore it.
        type: object
        properties:
          bindConfiguration: *bind
- op: add
  path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/registrationConfiguration/properties/registrationDriver/properties/awsIrsa/properties/credentialSource
  value:
    description: How the pods get their IAM role. IRSA annotates their ServiceAccounts with it, and PodIdentity relies on an EKS Pod Identity association.
    type: string
    default: IRSA
    enum: [IRSA, PodIdentity]
