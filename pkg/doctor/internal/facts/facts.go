// Package facts gathers what the checks judge. It only reads, and every request is bounded.
package facts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/remote"
)

// Read is a value, or the error that kept it from being read. What does not exist has neither.
type Read[T any] struct {
	Value T
	Err   error
}

// Facts is what was found at one moment.
type Facts struct {
	// Now is the time on the cluster's clock, which stamped most of what is compared with it.
	Now time.Time
	// Server is the URL of the cluster, and Name the Klusterlet that was asked for.
	Server, Name string
	// Klusterlets names all that there are. Its error is NotFound without the CRD.
	Klusterlets Read[[]string]
	Klusterlet  *operatorv1.Klusterlet
	// UnsupportedFields are the paths in its spec that this version does not implement.
	UnsupportedFields []string
	// InvalidSpec is why this version's operator would refuse its spec, or nil.
	InvalidSpec error
	// Namespace is where the agents run, and ClusterName what the hub knows them as.
	Namespace, ClusterName string

	Operator Workload
	// Agents has the registration agent first.
	Agents []Workload
	// Registration and Work are nil unless the pod that wrote them leads.
	Registration *agentstate.Registration
	Work         *agentstate.Work

	// Bootstraps is in the Klusterlet's order. Bootstrap is the one for the current hub.
	Bootstraps []*Credential
	Bootstrap  *Credential
	// HubSecret is the credential that the hub issued.
	HubSecret *Credential
	Dial      remote.DialOptions
	// Hub is nil unless the hub answered the workstation.
	Hub *Hub
}

// Workload is a Deployment with its pods and the lease that they compete for.
type Workload struct {
	Namespace, Name string
	Deployment      Read[*appsv1.Deployment]
	Pods            Read[[]corev1.Pod]
	Lease           Read[*coordinationv1.Lease]
	// LastLog is the last line of a crashed container that left no termination message, by pod.
	LastLog map[string]string
}

func (w *Workload) holderIdentity() string {
	if w.Lease.Value == nil {
		return ""
	}
	return ptr.Deref(w.Lease.Value.Spec.HolderIdentity, "")
}

// Holder returns the host of the process that holds the lease, and whether that process is the
// reference implementation.
func (w *Workload) Holder() (host string, reference bool) {
	host, _, _ = strings.Cut(w.holderIdentity(), "_")
	return host, agentstate.IsReference(w.holderIdentity())
}

// Expiry is when the lease runs out, or zero if it was never renewed.
func (w *Workload) Expiry() time.Time {
	lease := w.Lease.Value
	if lease == nil || lease.Spec.RenewTime == nil {
		return time.Time{}
	}
	return lease.Spec.RenewTime.Add(time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second)
}

// Unelected reports whether the pods work without an election.
func (w *Workload) Unelected() bool {
	d := w.Deployment.Value
	return d != nil && slices.ContainsFunc(d.Spec.Template.Spec.Containers[0].Args, func(arg string) bool {
		return arg == "--disable-leader-election" || arg == "--disable-leader-election=true" || arg == "--leader-elect=false"
	})
}

// Credential is a hub kubeconfig in a secret or a file.
type Credential struct {
	// Name is the secret's name or the file's path.
	Name string
	// Unreadable is the error of reading the secret, and Invalid that of loading what it holds.
	Missing             bool
	Unreadable, Invalid error
	Kubeconfig          *remote.Kubeconfig
	// NeedsFiles is set for a file that refers to others, which a secret made from it would lack.
	NeedsFiles bool
	// Probed is set if the workstation tried the credential. Failure is then nil if it worked.
	Probed  bool
	Failure *remote.Failure
}

// current reports whether the credential is a role, or has a client certificate that has not expired.
func (c *Credential) current(now time.Time) bool {
	if c.Kubeconfig == nil {
		return false
	}
	cert := c.Kubeconfig.Certificate()
	return c.isRole() || cert != nil && now.Before(cert.NotAfter)
}

// isRole is true of a credential that only the agents' pods can use.
func (c *Credential) isRole() bool { return c.Kubeconfig != nil && !c.Kubeconfig.EKS.IsZero() }

// Hub is what the hub showed the workstation.
type Hub struct {
	// NotOCM is set for a Kubernetes cluster that serves no ManagedClusters.
	NotOCM bool
	// ClockOffset is the cluster's clock minus the hub's. It is nil if the hub sent no date.
	ClockOffset    *time.Duration
	ManagedCluster Read[*clusterv1.ManagedCluster]
	// CSR is the cluster's newest request.
	CSR    Read[*certificatesv1.CertificateSigningRequest]
	Lease  Read[*coordinationv1.Lease]
	Addons Read[[]Conditioned]
	Works  Read[[]Conditioned]
}

// Conditioned is the part of an add-on or a ManifestWork that says how it is doing.
type Conditioned struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Conditions     []metav1.Condition `json:"conditions"`
		ResourceStatus struct {
			Manifests []Manifest `json:"manifests"`
		} `json:"resourceStatus"`
	} `json:"status"`
}

// Manifest is the status of one object of a ManifestWork.
type Manifest struct {
	ResourceMeta struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
	} `json:"resourceMeta"`
	Conditions []metav1.Condition `json:"conditions"`
}

// Driver returns the Klusterlet's registration driver.
func (f *Facts) Driver() string {
	if f.Klusterlet == nil || f.Klusterlet.Spec.RegistrationConfiguration == nil {
		return operatorv1.CSRAuthType
	}
	return cmp.Or(f.Klusterlet.Spec.RegistrationConfiguration.RegistrationDriver.AuthType, operatorv1.CSRAuthType)
}

// HubServer is the URL of the current hub, or "".
func (f *Facts) HubServer() string {
	if f.Registration != nil && f.Registration.Server != "" {
		return f.Registration.Server
	}
	if f.Certified() && f.HubSecret.Kubeconfig != nil {
		return f.HubSecret.Kubeconfig.Server
	}
	if i := slices.IndexFunc(f.Bootstraps, loaded); i >= 0 {
		return f.Bootstraps[i].Kubeconfig.Server
	}
	return ""
}

func loaded(c *Credential) bool { return c.Kubeconfig != nil }

func (f *Facts) bootstrapFor(server string) int {
	return slices.IndexFunc(f.Bootstraps, func(c *Credential) bool { return loaded(c) && c.Kubeconfig.Server == server })
}

func (f *Facts) currentBootstrap() *Credential {
	if i := f.bootstrapFor(f.HubServer()); i >= 0 {
		return f.Bootstraps[i]
	}
	return f.Bootstraps[max(0, slices.IndexFunc(f.Bootstraps, loaded))]
}

// Certified reports whether the agent has got its certificate, and is not bootstrapping again.
func (f *Facts) Certified() bool {
	switch {
	case f.HubSecret == nil:
		return false
	case f.Registration != nil:
		return f.Registration.Phase != agentstate.PhaseBootstrapping && f.Registration.Phase != agentstate.PhaseAwaitingApproval
	case f.HubSecret.Unreadable != nil:
		return meta.IsStatusConditionFalse(f.Klusterlet.Status.Conditions, operatorv1.ConditionHubConnectionDegraded)
	}
	// The reference implementation drops a certificate as soon as no bootstrap secret names its hub.
	return f.HubSecret.current(f.Now) && (f.bootstrapFor(f.HubSecret.Kubeconfig.Server) >= 0 || !slices.ContainsFunc(f.Bootstraps, loaded))
}
