package names

// Users give the settings that the Klusterlet's schema has no field for as annotations on it, which
// the chart writes from its values. The operator hands them on as environment variables, because
// the reference agents would refuse an unknown flag.

// Prefix starts every annotation and label that is ours and not part of the OCM API.
const Prefix = "klusterlet.open-cluster-management.io/"

// Annotations on the Klusterlet.
const (
	// AgentReplicas overrides the replica count that the topology gives.
	AgentReplicas = Prefix + "agent-replicas"
	// LeaseDuration, RenewDeadline and RetryPeriod override the agents' election timings.
	LeaseDuration = Prefix + "leader-election-lease-duration"
	RenewDeadline = Prefix + "leader-election-renew-deadline"
	RetryPeriod   = Prefix + "leader-election-retry-period"
	// LogLevel is the agents' --v.
	LogLevel = Prefix + "log-level"
	// HTTPProxy, HTTPSProxy and NoProxy become the agents' proxy variables.
	HTTPProxy  = Prefix + "http-proxy"
	HTTPSProxy = Prefix + "https-proxy"
	NoProxy    = Prefix + "no-proxy"
	// DriftRepair is one of DriftRepairModes. A ManifestWork may carry it too.
	DriftRepair = Prefix + "drift-repair"
	// Recreate, when "true" on a ManifestWork, lets its objects be deleted and created again if an
	// immutable field changes.
	Recreate = Prefix + "recreate"
	// Profiling, when "true", serves pprof.
	Profiling = Prefix + "profiling"
	// BootstrapSecret names the one bootstrap secret, in place of bootstrap-hub-kubeconfig.
	BootstrapSecret = Prefix + "bootstrap-secret"
	// ReportToHub, when "false", leaves out VersionClaim and ConditionKlusterletDegraded.
	ReportToHub = Prefix + "report-to-hub"
	// ConfineHostedAddOns, when "true", leaves a hosted agent no right on the management cluster outside its own namespace.
	ConfineHostedAddOns = Prefix + "confine-hosted-addons"
	// Rollback, when "false", has the operator neither hold nor undo a change.
	Rollback = Prefix + "rollback"
	// RollbackTimeout is how long new pods have to reach the hub.
	RollbackTimeout = Prefix + "rollback-timeout"
	// ForceRollout lets one change through for each new value, and RetryRollout tries again one that was undone.
	ForceRollout = Prefix + "force-rollout"
	RetryRollout = Prefix + "retry-rollout"
)

// The values of DriftRepair.
const (
	DriftRepairDelayed   = "delayed"
	DriftRepairImmediate = "immediate"
	DriftRepairReport    = "report"
)

// DriftRepairModes lists them.
var DriftRepairModes = []string{DriftRepairDelayed, DriftRepairImmediate, DriftRepairReport}

// Environment variables of the operator.
const (
	// EnvImage is the operator's own image, used for a Klusterlet that names none.
	EnvImage = "KLUSTERLET_IMAGE"
	// EnvPullSecret names the pull secret that the operator copies from its own namespace, in place of
	// open-cluster-management-image-pull-credentials. The copies keep that name.
	EnvPullSecret = "KLUSTERLET_PULL_SECRET"
)

// Environment variables of the agents.
const (
	// EnvPodName is set for the operator too.
	EnvPodName     = "POD_NAME"
	EnvDriftRepair = "KLUSTERLET_DRIFT_REPAIR"
	// EnvManagedNamespace is a hosted agent's namespace on the managed cluster. A change of it thus rolls the pods.
	EnvManagedNamespace = "KLUSTERLET_MANAGED_NAMESPACE"
	// EnvProfiling is read by the operator too.
	EnvProfiling = "KLUSTERLET_PROFILING"
	// EnvClusterLabels is a JSON object: the labels that the ManagedCluster is created with.
	EnvClusterLabels = "KLUSTERLET_CLUSTER_LABELS"
	// EnvExternalServerURLs is spec.externalServerURLs as JSON, since the flag has no room for CA bundles.
	EnvExternalServerURLs = "KLUSTERLET_EXTERNAL_SERVER_URLS"
	// EnvReportToHub says whether those are to be reported. The reference's operator leaves it unset.
	EnvReportToHub = "KLUSTERLET_REPORT_TO_HUB"
	// EnvConfineHostedAddOns is "true" under ConfineHostedAddOns.
	EnvConfineHostedAddOns = "KLUSTERLET_CONFINE_HOSTED_ADDONS"
	// EnvHostingCluster is the value of the hosting-cluster claim, where that is to be reported.
	EnvHostingCluster = "KLUSTERLET_HOSTING_CLUSTER"
)

// Annotations that steer the work agent.
const (
	// PauseRepairUntil, on a delivered object, is an RFC 3339 time before which edits are left alone.
	PauseRepairUntil = Prefix + "pause-repair-until"
	// HoldEviction, when "true" on the hub's ManagedCluster, stops the eviction clock.
	HoldEviction = Prefix + "hold-eviction"
)
