package names

// What our agents tell a hub beyond what the reference implementation's do.
const (
	// VersionClaim is the cluster claim whose value is the registration agent's version.
	VersionClaim = "version.klusterlet.open-cluster-management.io"
	// ConditionKlusterletDegraded, on the ManagedCluster, has a line for each problem, and the first as its reason.
	ConditionKlusterletDegraded = "KlusterletDegraded"
	// ConditionDrifted is on a ManifestWork and a manifest while an object differs from that.
	ConditionDrifted = "Drifted"
)

// OperatorState is the ConfigMap, beside the agents' own, in which the operator leaves what they are to pass on.
const OperatorState = "klusterlet-operator-state"

// ConditionBootstrapDegraded is on the Klusterlet while the hub works, and a bootstrap secret does not.
const ConditionBootstrapDegraded = "BootstrapDegraded"
