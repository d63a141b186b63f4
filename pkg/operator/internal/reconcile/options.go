package reconcile

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/tlsprofile"
)

// Options are the operator's settings.
type Options struct {
	// Namespace, Account and Pod are the operator's own.
	Namespace, Account, Pod string
	// Image is the operator's own, used where a Klusterlet names none.
	Image string
	// PullSecret names the secret in Namespace that is copied to the agents and add-ons.
	PullSecret string
	// ControlPlane selects the control-plane nodes. Nil means the usual labels.
	ControlPlane     labels.Selector
	Replicas         int32
	SyncLabels       bool
	NoAddonNamespace bool
	// UnderOLM leaves the Klusterlet CRD to OLM.
	UnderOLM bool
	// Only, if set, names a Klusterlet that is being deleted. Nothing else is done but to clean up after that.
	Only string
	// Resync is how often each watch is checked against a list, and the longest time between two passes.
	Resync time.Duration
}

func (o Options) pullSecret() kube.Ref {
	return kube.Ref{Kind: kube.Secret, Namespace: o.Namespace, Name: o.PullSecret}
}

func (o Options) tlsProfile() kube.Ref {
	return kube.Ref{Kind: kube.ConfigMap, Namespace: o.Namespace, Name: tlsprofile.ConfigMap}
}
