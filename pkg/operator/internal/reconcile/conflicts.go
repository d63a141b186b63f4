package reconcile

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

// wasHosted tells how the Klusterlet was applied, or if it never was, how its spec asks to be.
// The hosted finalizer is set before a hosted Klusterlet lists any object.
func (p *pass) wasHosted() bool {
	return p.has(hostedFinalizer) || p.config.Layout.Hosted && len(p.k.Status.RelatedResources) == 0
}

// checkHosting refuses an edit that would move the agents to or from another cluster's care.
func (p *pass) checkHosting() error {
	if p.wasHosted() == p.config.Layout.Hosted {
		return nil
	}
	return field.Invalid(field.NewPath("spec", "deployOption", "mode"), string(p.k.Spec.DeployOption.Mode),
		"cannot change between a hosted mode and one that is not; change it back, or make a new Klusterlet")
}

// runningLayout returns the layout of the Deployments that were last applied.
func (p *pass) runningLayout() names.Layout {
	l := p.config.Layout
	l.Hosted = p.wasHosted()
	return names.RunningLayout(p.k.Klusterlet, l)
}

// checkNamespace refuses a namespace that belongs to another Klusterlet: their agents would share
// one hub secret and one lease. The first to label it keeps it, or before that the older.
func (p *pass) checkNamespace() error {
	namespace, path := p.layout.AgentNamespace(), field.NewPath("spec", "namespace")
	if p.layout.Hosted {
		path = field.NewPath("metadata", "name")
		if reserved(namespace) {
			return field.Invalid(path, namespace, "names the agents' namespace, so it cannot be one of Kubernetes' own")
		}
	}
	seen, _ := p.local.Cached(kube.Ref{Kind: kube.Namespace, Name: namespace})
	if seen.Owner == p.k.Name {
		return nil
	}
	for key, other := range p.watches.klusterlets.All {
		older := other.created.Before(p.k.CreationTimestamp.Time) || other.created.Equal(p.k.CreationTimestamp.Time) && key.Name < p.k.Name
		if key.Name == seen.Owner || older && other.layout.AgentNamespace() == namespace {
			return field.Invalid(path, namespace, fmt.Sprintf("is the namespace of Klusterlet %s; give each Klusterlet its own", key.Name))
		}
	}
	return nil
}

func reserved(namespace string) bool {
	return namespace == metav1.NamespaceDefault || strings.HasPrefix(namespace, "kube-")
}
