package policy

import (
	"time"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/task"
)

// Plan is what should be running.
type Plan struct {
	// State is for the next decision, which is due at Deadline unless the facts change first.
	// A zero Deadline is never.
	State    State
	Deadline time.Time

	// Serve keeps a session with State.Credential. Within it, Register runs heartbeat, status, renewal
	// and add-ons, Work serves the hub's works, and Release lets go of the namespaces that the hub managed.
	Serve, Register, Work, Release bool
	// Overlap keeps the session while Target is joined. The new credential is stored once that hub has accepted the cluster.
	Overlap bool
	// NewSession and NewBootstrap mean that the one that runs is of no use, whatever is to follow.
	NewSession, NewBootstrap bool

	// Current is the bootstrap kubeconfig of the stored credential's hub, if there is one.
	Current *source.Snapshot
	// SettingsCheck is set while the credential has other connection settings than Current, or another role than is wanted.
	SettingsCheck *SettingsCheck
	// Target is the bootstrap kubeconfig in use, if there is one. A Reason means to bootstrap with it.
	Target *source.Snapshot
	Reason Reason
	// PreferredHubs are failed hubs that would be preferred to Target. The fault may have been the
	// cluster's own uplink, so they get another look.
	PreferredHubs []Probe
}

// SettingsCheck says how to try a credential with new connection settings, which are saved once they
// work. Any change of it starts the check again: settings that were published ahead of a change on
// the hub begin to work at the moment when the old ones stop.
type SettingsCheck struct {
	Credential *auth.Credential
	// Digest is that of Plan.Current. Login, unless it is zero, replaces the credential's proof.
	Digest  string
	Login   eks.Login
	Backoff task.Backoff
	// AllowForbidden lets a hub pass that knows the credential, and gives it no rights.
	AllowForbidden bool
}

// Probe says how to find out whether a failed hub works again.
type Probe struct {
	Source source.Snapshot
	// Credentials are tried in turn. The Probe passes if one gets a heartbeat through.
	Credentials []*auth.Credential
	// Bootstrap lets it pass if the bootstrap credential works, and the hub refused the last of
	// Credentials or there are none.
	Bootstrap bool
	// First means to probe once Target answers, before anything is created there. Repeat means to go
	// on for as long as the bootstrap lasts.
	First, Repeat bool
}

// Reason is why the agent bootstraps or fails over. It is a metric's label.
type Reason string

// The reasons to bootstrap.
const (
	NoCredential   Reason = "no_certificate"
	ServerChanged  Reason = "server_changed"
	Failover       Reason = "failover"
	SecretLost     Reason = "secret_deleted"
	EntryRenamed   Reason = "entry_renamed"
	AgentRenamed   Reason = "agent_renamed"
	Expired        Reason = "certificate_expired"
	Rejected       Reason = "certificate_rejected"
	ClusterMissing Reason = "cluster_missing"
)

// The reasons to fail over.
const (
	HubDenied      Reason = "denied"
	HubUnreachable Reason = "unreachable"
	HubUnlisted    Reason = "unlisted"
)
