// Package render turns a Klusterlet into objects. It is pure: equal input gives equal bytes.
// Templates are decoded and their fields then set, so a user's string is never parsed as YAML.
package render

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"open-cluster-management.io/api/feature"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/version"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/tlsprofile"
	"example.com/klusterlet/pkg/operator/internal/topology"
)

// Facts are what rendering needs beside the Klusterlet.
type Facts struct {
	Topology topology.Facts
	// Replicas, if above zero, overrides the topology's count.
	Replicas   int32
	SyncLabels bool
	// NoAddonNamespace leaves the default add-on namespace out.
	NoAddonNamespace bool
	TLS              tlsprofile.Profile
	// NoHubSecret holds the separate work agent at zero replicas: its pod mounts that secret.
	NoHubSecret bool
	// ClusterName is the name in the hub secret, for a Klusterlet that gives none.
	ClusterName string
	// EgressPorts are the TCP ports that the NetworkPolicies must open for hubs, proxies and API servers.
	EgressPorts []int32
}

// Plan is a Klusterlet's objects, by stage, each in the order in which to apply it.
type Plan struct {
	// CRDs, ForeignCRDs, Namespace, AddonNamespace (may be nil) and Managed go to the managed cluster.
	// ForeignCRDs belong to other projects, and are only created where they are missing.
	CRDs, ForeignCRDs         []*unstructured.Unstructured
	Namespace, AddonNamespace *unstructured.Unstructured
	Managed                   []*unstructured.Unstructured
	// AgentNamespace (nil unless hosted), Management and Deployments go where the agents run.
	AgentNamespace *unstructured.Unstructured
	Management     []*unstructured.Unstructured
	Deployments    []*unstructured.Unstructured
}

// OnManaged returns the objects for the managed cluster.
func (p *Plan) OnManaged() []*unstructured.Unstructured {
	return slices.Concat(p.CRDs, p.ForeignCRDs, present(p.Namespace, p.AddonNamespace), p.Managed)
}

// OnManagement returns the objects for the cluster that the agents run on.
func (p *Plan) OnManagement() []*unstructured.Unstructured {
	return slices.Concat(present(p.AgentNamespace), p.Management, p.Deployments)
}

func present(objects ...*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(objects, func(obj *unstructured.Unstructured) bool { return obj == nil })
}

// Render returns the objects of a Klusterlet that Validate has accepted.
func Render(c *Config, facts Facts) *Plan {
	r := renderer{Config: c, facts: facts}
	plan := &Plan{
		CRDs:       []*unstructured.Unstructured{agentCRD("appliedmanifestworks"), agentCRD("clusterclaims")},
		Namespace:  r.namespace(c.Layout.Namespace, map[string]string{names.NamespaceLabel: c.Layout.Name}),
		Managed:    append(r.accounts(c.Layout.Namespace), r.managedRBAC()...),
		Management: r.managementRBAC(),
	}
	if c.gates.Registration[feature.ClusterProperty] {
		plan.ForeignCRDs = append(plan.ForeignCRDs, agentCRD("clusterproperties"))
	}
	if !facts.NoAddonNamespace {
		plan.AddonNamespace = r.namespace(names.AddonNamespace, nil)
	}
	if c.Layout.Hosted {
		plan.AgentNamespace = r.namespace(c.Layout.AgentNamespace(), nil)
		plan.Management = append(r.accounts(c.Layout.AgentNamespace()), plan.Management...)
	}
	if c.NetworkPolicies() {
		plan.Management = append(plan.Management, r.networkPolicies()...)
	}
	for _, agent := range c.Layout.Agents() {
		plan.Deployments = append(plan.Deployments, Convert(kube.Deployment, r.deployment(agent)))
	}
	return plan
}

// Possible returns the accounts, RBAC, policies and Deployments that a Klusterlet has in any mode
// of its layout's kind, hosted or not. Nothing else is ever pruned, whatever its labels.
func Possible(l names.Layout) (managed, management []kube.Ref) {
	l.Singleton = false
	r := renderer{Config: &Config{Layout: l}}
	for _, obj := range append(r.accounts(l.Namespace), r.managedRBAC()...) {
		managed = append(managed, kube.RefOf(obj))
	}
	objects := append(r.managementRBAC(), r.networkPolicies()...)
	if l.Hosted {
		objects = append(r.accounts(l.AgentNamespace()), objects...)
	}
	for _, obj := range objects {
		management = append(management, kube.RefOf(obj))
	}
	for _, agent := range l.AllAgents() {
		management = append(management, kube.Ref{Kind: kube.Deployment, Namespace: l.AgentNamespace(), Name: agent.Deployment})
	}
	return managed, management
}

// AgentNamespace returns the namespace of a hosted Klusterlet's agents. It is needed before the
// rest can be rendered, as the user puts the managed cluster's kubeconfig in it.
func AgentNamespace(c *Config, syncLabels bool) *unstructured.Unstructured {
	return renderer{Config: c, facts: Facts{SyncLabels: syncLabels}}.namespace(c.Layout.AgentNamespace(), nil)
}

// KlusterletCRD returns the CRD that the operator serves.
func KlusterletCRD() *unstructured.Unstructured {
	return crd("klusterlets", version.KlusterletSchema)
}

// AgentCRDs names every CRD that a plan can hold.
func AgentCRDs() []string {
	return []string{agentCRD("appliedmanifestworks").GetName(), agentCRD("clusterclaims").GetName(), agentCRD("clusterproperties").GetName()}
}

func agentCRD(file string) *unstructured.Unstructured {
	obj := crd(file, version.API)
	obj.SetLabels(map[string]string{names.CRDLabel: "true"})
	return obj
}

func crd(file, schemaVersion string) *unstructured.Unstructured {
	obj := template[unstructured.Unstructured]("crds/" + file)
	annotations := map[string]string{names.VersionAnnotation: schemaVersion}
	maps.Copy(annotations, obj.GetAnnotations())
	obj.SetAnnotations(annotations)
	delete(obj.Object, "status")
	return obj
}
