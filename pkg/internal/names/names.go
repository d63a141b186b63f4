// Package names has every name and limit that the operator, the agents and the plugin share. Hubs,
// add-ons, clusteradm and users rely on them too.
package names

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// The default namespaces.
const (
	OperatorNamespace = "open-cluster-management"
	AgentNamespace    = "open-cluster-management-agent"
	AddonNamespace    = "open-cluster-management-agent-addon"
)

// OperatorDeployment also names the operator's container.
const OperatorDeployment = "klusterlet"

// The leases of the elections, each beside its pods, and the heartbeat's on the hub.
const (
	OperatorLease     = "klusterlet-lock"
	SingletonLease    = "klusterlet-agent-lock"
	RegistrationLease = "registration-agent-lock"
	WorkLease         = "work-agent-lock"
	HeartbeatLease    = "managed-cluster-lease"
)

// Secrets and ConfigMaps in the agents' namespace.
const (
	BootstrapHubSecret = "bootstrap-hub-kubeconfig"
	HubSecret          = "hub-kubeconfig-secret"
	ExternalSecret     = "external-managed-kubeconfig"
	PullSecret         = "open-cluster-management-image-pull-credentials"
	// PendingKeysSecret holds the private keys of the pending CSRs.
	PendingKeysSecret = "klusterlet-pending-keys"
	RegistrationState = "klusterlet-registration-state"
	WorkState         = "klusterlet-work-state"
)

// The keys of the secrets that hold a kubeconfig.
const (
	KeyKubeconfig  = "kubeconfig"
	KeyGRPCConfig  = "config.yaml"
	KeyToken       = "token"
	KeyClusterName = "cluster-name"
	KeyAgentName   = "agent-name"
	// KeyAccountNamespace has the namespace of a hosted agent's ServiceAccount on the managed cluster.
	KeyAccountNamespace = "serviceaccount_namespace"
)

// Labels and annotations.
const (
	// OwnerLabel names the Klusterlet that an object was made for.
	OwnerLabel = "open-cluster-management.io/created-by-klusterlet"
	// LegacyOwnerLabel is OwnerLabel in version 1.0 of the reference implementation.
	LegacyOwnerLabel = "createdByKlusterlet"
	// NamespaceLabel names the Klusterlet whose spec.namespace a namespace is, or was.
	NamespaceLabel = "operator.open-cluster-management.io/klusterlet"
	// CRDLabel and StateLabel let the operator watch the agents' CRDs and state, and no others.
	CRDLabel   = Prefix + "agent-crd"
	StateLabel = Prefix + "agent-state"
	// WorkCopyLabel marks the Secrets that hold the works' stored copies. Its value is WorkCopyOf their agent.
	WorkCopyLabel = Prefix + "work-copy"
	// AddonLabel on a CSR tells an add-on's from the cluster's own.
	AddonLabel = "open-cluster-management.io/addon-name"
	// SpecHashAnnotation is the reference implementation's, on agent Deployments and some delivered objects.
	SpecHashAnnotation = "operator.openshift.io/spec-hash"
	// RevisionAnnotation on an agent's Deployment is the ID of the revision that it was given.
	RevisionAnnotation = Prefix + "revision"
	// DeploymentRevision is Kubernetes' own count of a Deployment's templates, on it and its ReplicaSets.
	DeploymentRevision = "deployment.kubernetes.io/revision"
	// VersionAnnotation on a CRD keeps an older operator from downgrading it.
	VersionAnnotation = "operator.open-cluster-management.io/version"
)

// WorkCopyOf makes a label value of an agent's ID.
func WorkCopyOf(agentID string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(agentID))) }

// WorkCopySelector selects an agent's copies.
func WorkCopySelector(agentID string) string { return WorkCopyLabel + "=" + WorkCopyOf(agentID) }

// Where an agent mounts the hub secret and, if hosted, its kubeconfig for the managed cluster.
const (
	HubConfigDir     = "/spoke/hub-kubeconfig"
	ManagedConfigDir = "/spoke/config"
)

// SubjectPrefix starts each user and group that a hub gives rights to.
const SubjectPrefix = "system:open-cluster-management:"

// ParseAgentUser splits the user name that a hub knows an agent by.
func ParseAgentUser(user string) (cluster, agent string, ok bool) {
	subject, prefixed := strings.CutPrefix(user, SubjectPrefix)
	cluster, agent, both := strings.Cut(subject, ":")
	return cluster, agent, prefixed && both
}

// The shortest lifetimes that the agents and a hub's API server accept.
const (
	MinCertificateSeconds = 3600
	MinTokenSeconds       = 600
)

// The Klusterlet's condition types and reasons that the API module has no constant for.
const (
	ConditionHubRegistered       = "HubRegistered"
	ConditionWorkEvictionPending = "WorkEvictionPending"
	ConditionRunningFromCopies   = "RunningFromCopies"
	ConditionWatchDegraded       = "WatchDegraded"
	ConditionRevisionConfirmed   = "RevisionConfirmed"
	ConditionValidFeatureGates   = "ValidFeatureGates"
	ConditionValidFields         = "ValidFields"
	// These two are there while the operator's check of that secret fails, and no agent's state tells
	// why. The reason is the step that fails.
	ConditionHubSecretDegraded       = "HubSecretDegraded"
	ConditionBootstrapSecretDegraded = "BootstrapSecretDegraded"

	ReasonAgentsMoving  = "AgentsMoving"
	ReasonChecking      = "CheckingChange"
	ReasonHeld          = "ChangeHeld"
	ReasonRolledBack    = "RolledBack"
	ReasonOnTrial       = "OnTrial"
	ReasonDeleting      = "KlusterletDeleting"
	ReasonInternalError = "InternalError"
	ReasonNoLeader      = "NoLeader"

	ReasonBootstrapFunctional   = "BootstrapSecretFunctional"
	ReasonBootstrapMissing      = "BootstrapSecretMissing"
	ReasonBootstrapError        = "BootstrapSecretError"
	ReasonBootstrapUnauthorized = "BootstrapSecretUnauthorized"
	ReasonBootstrapNotChecked   = "BootstrapSecretNotChecked"
	ReasonHubNotChecked         = "HubConnectionNotChecked"
)

// HealthPort is the default port of /healthz and /metrics.
const HealthPort = 8443
