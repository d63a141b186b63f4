package auth

import (
	"context"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

// Driver is one way to authenticate to a hub.
type Driver interface {
	// Decode reads the hub secret. It returns nil if that holds no credential of this kind.
	Decode(data map[string][]byte) (*Credential, error)
	// Obtain gets a credential and saves it, however long that takes, unless ctx ends first. It
	// retries what may pass, and returns what will not.
	Obtain(ctx context.Context, bootstrap Bootstrap) error
	// KeepFresh replaces each credential before it expires, until ctx is done.
	KeepFresh(ctx context.Context, renewal Renewal)
}

// Bootstrap is a request for a first credential. The ManagedCluster exists.
type Bootstrap struct {
	// Hub was dialled with Kubeconfig, whose connection settings the credential takes.
	Hub        hub.Cluster
	Kubeconfig *remote.Kubeconfig
	Identity   Identity
	// RetryKey, when it differs from that of a request that was refused, ends the wait for the next.
	RetryKey string
	Observe  func(Progress)
	// Save reports whether the credential is stored. It fails only once ctx is done.
	Save func(*Credential) bool
}

// Renewal is what keeping a credential fresh needs.
type Renewal struct {
	Hub        hub.Cluster
	Credential *InUse
	Store      Store
	// Pending is told of the request that is being waited for, and then of nil.
	Pending func(*Request)
	// Report sets a condition of the ManagedCluster.
	Report func(metav1.Condition)
}

// Request is a request for a credential that the hub has taken, and not granted.
type Request struct {
	Name string
	// Message says what it waits for, and the fix.
	Message string
	Refused bool
	// CSR is for the agent's state. It is nil if the Driver makes none.
	CSR *agentstate.CSR
}

// Progress is the request that is being waited for, or else why there is no news of it.
type Progress struct {
	Request *Request
	Err     error
}

// Problem describes a Progress that waiting will not mend, or is "".
func (p Progress) Problem() string {
	switch {
	case p.Err != nil:
		return p.Err.Error()
	case p.Request.Refused:
		return p.Request.Message
	}
	return ""
}

// InUse is the credential of a session, which a renewal or new connection settings replace.
type InUse struct {
	Changed    task.Signal
	credential atomic.Pointer[Credential]
	// renewedAs holds, for an Issuer, the one that renewed a credential of it.
	renewedAs sync.Map
}

// Renewed notes that the hub took one credential as proof for another. So it is the same hub, whatever it now signs with.
func (u *InUse) Renewed(old, renewed *Credential) {
	if old.Issuer != renewed.Issuer {
		u.renewedAs.Store(old.Issuer, renewed.Issuer)
	}
}

// SameHub reports whether an issuer is known to be that of c's hub, now or before its signer was rotated.
func (u *InUse) SameHub(issuer string, c *Credential) bool {
	next, _ := u.renewedAs.Load(issuer)
	return issuer == c.Issuer || next == c.Issuer
}

// Get returns the credential.
func (u *InUse) Get() *Credential { return u.credential.Load() }

// Set replaces the credential, and fires Changed.
func (u *InUse) Set(c *Credential) {
	u.credential.Store(c)
	u.Changed.Fire()
}
