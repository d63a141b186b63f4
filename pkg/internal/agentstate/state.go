// Package agentstate is what the agents store about themselves. It survives their restarts,
// and the operator and the plugin read it to say why a cluster is not connected.
//
// The JSON is a stored format: add fields, never rename or reuse one.
package agentstate

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Phase is where the registration agent stands with its hub.
type Phase string

// The phases, in the order of a first join.
const (
	// PhaseBootstrapping means that no hub has taken the bootstrap credential yet.
	PhaseBootstrapping      Phase = "Bootstrapping"
	PhaseAwaitingApproval   Phase = "AwaitingApproval"
	PhaseAwaitingAcceptance Phase = "AwaitingAcceptance"
	PhaseJoined             Phase = "Joined"
	// PhaseUnreachable means that the agent has a certificate but cannot use it.
	PhaseUnreachable Phase = "Unreachable"
	// PhaseDenied means that the hub accepted the cluster once and no longer does.
	PhaseDenied Phase = "Denied"
	// PhaseDetached means that the agent saw its ManagedCluster deleted.
	PhaseDetached Phase = "Detached"
)

// Contact is how far the pod that wrote a state has come with the hub. Earlier releases store none.
type Contact string

// The values.
const (
	ContactNone Contact = "None"
	// ContactWaiting means that the hub answers, and someone there has to approve or accept.
	ContactWaiting Contact = "Waiting"
	ContactReached Contact = "Reached"
)

// Contact returns what a phase implies. Until the hub has answered a new leader, the phase is the last one's.
func (p Phase) Contact() Contact {
	switch p {
	case PhaseJoined:
		return ContactReached
	case PhaseAwaitingApproval, PhaseAwaitingAcceptance, PhaseDenied, PhaseDetached:
		return ContactWaiting
	}
	return ContactNone
}

// Registration is the registration agent's state.
type Registration struct {
	// Writer is the holderIdentity of the pod that saved the state. The first release saved none.
	Writer  string      `json:"writer,omitempty"`
	Phase   Phase       `json:"phase"`
	Since   metav1.Time `json:"since"`
	Contact Contact     `json:"contact,omitempty"`
	// Message says what the agent waits for, or a problem that it works around, and the fix.
	Message     string `json:"message,omitempty"`
	ClusterName string `json:"clusterName,omitempty"`
	// Server is the URL of the current hub.
	Server string `json:"server,omitempty"`
	// LastError is why the phase is Unreachable, also where no bootstrap secret names the hub any more.
	LastError *Failure `json:"lastError,omitempty"`
	// Hubs has one entry for each bootstrap kubeconfig, in order.
	Hubs              []Hub        `json:"hubs,omitempty"`
	PendingCSR        *CSR         `json:"pendingCSR,omitempty"`
	CertificateExpiry *metav1.Time `json:"certificateExpiry,omitempty"`
	// ClockOffset is this cluster's clock minus the hub's. It is set only while it matters.
	ClockOffset *metav1.Duration `json:"clockOffset,omitempty"`
	// FailingWatches names the watches that keep failing, and why.
	FailingWatches string `json:"failingWatches,omitempty"`
	// Problems has the parts of Message that the hub is told. It is not stored.
	Problems []Problem `json:"-"`
	// Memory is for the agent's next start, and of no use to other readers.
	Memory Memory `json:"memory,omitzero"`
}

// HasCredential reports whether the agent is known to hold a hub credential. An IAM role has no
// CertificateExpiry, so the phases that require a credential count too.
func (r Registration) HasCredential() bool {
	return r.CertificateExpiry != nil || r.Phase == PhaseJoined || r.Phase == PhaseUnreachable || r.Phase == PhaseDenied
}

// Memory is what the registration agent's decisions rest on, and no cluster could tell it again.
type Memory struct {
	// AgentName keeps a random name until there is a hub secret to hold it.
	AgentName string `json:"agentName,omitempty"`
	// Secret is the bootstrap secret that led to the hub of the stored certificate.
	Secret string `json:"secret,omitempty"`
	// AcceptedBy is the server that accepted the cluster last.
	AcceptedBy string `json:"acceptedBy,omitempty"`
	// PendingServer is the server that has taken a bootstrap credential and has not yet issued a certificate.
	PendingServer string `json:"chosen,omitempty"`
	// DeletedUID is the last ManagedCluster that was seen deleted.
	DeletedUID string  `json:"deletedUID,omitempty"`
	Detach     *Detach `json:"detach,omitempty"`
	// Failed holds the hubs that were given up, by the name of their bootstrap secret.
	Failed map[string]CoolDown `json:"failed,omitempty"`
}

// Detach is the deletion of the ManagedCluster on one hub.
type Detach struct {
	Server string `json:"server"`
	// Digests are those of the bootstrap secrets at the time. A change of any ends the detach.
	Digests map[string]string `json:"digests,omitempty"`
	// Leaving means that a move to another hub had begun, and goes on.
	Leaving bool `json:"leaving,omitempty"`
}

// CoolDown is the last failure of one of several hubs.
type CoolDown struct {
	// Digest is that of the bootstrap secret at the time. A change ends the cool-down.
	Digest string      `json:"digest"`
	At     metav1.Time `json:"at"`
	// Count is how often the hub has failed in a row.
	Count  int    `json:"count"`
	Reason string `json:"reason"`
}

// Hub is what the agent knows of one bootstrap kubeconfig.
type Hub struct {
	Secret    string   `json:"secret"`
	Server    string   `json:"server,omitempty"`
	LastError *Failure `json:"lastError,omitempty"`
	// SkipUntil ends the cool-down of a failed hub.
	SkipUntil *metav1.Time `json:"skipUntil,omitempty"`
}

// Failure is a classified connection error.
type Failure struct {
	// Step is a remote.Step, or StepAcceptance.
	Step    string      `json:"step"`
	Message string      `json:"message"`
	Fix     string      `json:"fix,omitempty"`
	Since   metav1.Time `json:"since"`
}

// StepAcceptance is the Step of a hub that was reached, and turned the cluster or its request down.
const StepAcceptance = "Acceptance"

// CSR is the certificate signing request that the agent waits for.
type CSR struct {
	Name    string      `json:"name"`
	Created metav1.Time `json:"created"`
	// Status is Pending, Approved (but not issued), Denied or Failed.
	Status string `json:"status"`
}

// The values of CSR.Status.
const (
	CSRPending  = "Pending"
	CSRApproved = "Approved"
	CSRDenied   = "Denied"
	CSRFailed   = "Failed"
)

// Work is the work agent's state.
type Work struct {
	// Writer is as in Registration.
	Writer  string  `json:"writer,omitempty"`
	Contact Contact `json:"contact,omitempty"`
	// PendingEvictions counts the AppliedManifestWorks that no hub asks for any more.
	PendingEvictions int `json:"pendingEvictions,omitempty"`
	// Evictions lists the soonest few of them.
	Evictions []Eviction `json:"evictions,omitempty"`
	// EvictionHeld is true while an annotation on the ManagedCluster stops all evictions.
	EvictionHeld bool `json:"evictionHeld,omitempty"`
	// Offline is set while the works are kept in repair without the hub.
	Offline *Offline `json:"offline,omitempty"`
	// FailingWatches is as in Registration.
	FailingWatches string `json:"failingWatches,omitempty"`
	// UnsupportedFlags names the flags and feature gates that the separate work agent ignores.
	UnsupportedFlags string `json:"unsupportedFlags,omitempty"`

	// The rest is for the agent's next start.

	// Served is the last hub's, and says whose copies to run from.
	Served *Served `json:"served,omitempty"`
	// CopyNamespace is where the copies are, on the managed cluster.
	CopyNamespace string `json:"copyNamespace,omitempty"`
	// Rollout is the last leader's. Epoch changes when another agent may have led in between, which outdates all copies.
	Rollout *Rollout `json:"rollout,omitempty"`
	Epoch   string   `json:"epoch,omitempty"`
}

// Offline is a time in which the hub's works are not known.
type Offline struct {
	Since metav1.Time `json:"since"`
	// Works counts those that are kept in repair, and Unusable those that are not, for want of a copy.
	Works    int `json:"works"`
	Unusable int `json:"unusable,omitempty"`
	// Causes names the first few of the latter, and why.
	Causes []string `json:"causes,omitempty"`
}

// Served is who an agent was to a hub.
type Served struct {
	ID          string `json:"agentID"`
	HubHash     string `json:"hubHash"`
	ClusterName string `json:"clusterName"`
}

// Rollout is a revision of an agent's Deployment, and when a pod of it began to lead.
type Rollout struct {
	Deployment types.UID   `json:"deployment"`
	Revision   int         `json:"revision"`
	Seen       metav1.Time `json:"seen"`
}

// Eviction is a work whose objects will be deleted unless a hub delivers it again.
type Eviction struct {
	Work     string      `json:"work"`
	Deadline metav1.Time `json:"deadline"`
}
