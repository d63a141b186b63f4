// Package operator turns Klusterlet resources into running agents.
package operator

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/internal/version"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/topology"
)

// Cluster is one of the two clusters of a hosted Klusterlet.
type Cluster string

// The clusters.
const (
	// ManagedCluster is the cluster that joins the hub.
	ManagedCluster Cluster = "managed"
	// ManagementCluster is the cluster that the operator and the agents run on.
	ManagementCluster Cluster = "management"
)

// RenderOptions stand in for what the operator reads from its cluster and its flags.
type RenderOptions struct {
	// Nodes and ControlPlaneNodes give the topology.
	Nodes, ControlPlaneNodes int
	// Image is the operator's image, used where the Klusterlet names none. The default is this build's.
	Image string
	// SyncLabels is --enable-sync-labels.
	SyncLabels bool
	// Replicas is --deployment-replicas.
	Replicas int32
	// NoAddonNamespace is --disable-default-addon-namespace.
	NoAddonNamespace bool
	// Cluster, if set, selects a hosted Klusterlet's objects for that cluster alone.
	Cluster Cluster
}

// Render returns the objects that the operator keeps for a Klusterlet that has joined its hub, in
// the order in which to apply them. Secrets are left out. The error names each invalid field.
func Render(k *operatorv1.Klusterlet, o RenderOptions) ([]*unstructured.Unstructured, error) {
	return renderKlusterlet(operatorapi.Klusterlet{Klusterlet: k}, o)
}

// RenderUnstructured is Render for a Klusterlet that may have fields which the API module's type
// lacks, such as spec.agentConfiguration.
func RenderUnstructured(obj *unstructured.Unstructured, o RenderOptions) ([]*unstructured.Unstructured, error) {
	k, err := operatorapi.Decode(obj)
	if err != nil {
		return nil, err
	}
	return renderKlusterlet(k, o)
}

func renderKlusterlet(k operatorapi.Klusterlet, o RenderOptions) ([]*unstructured.Unstructured, error) {
	nodes := topology.Facts{Nodes: o.Nodes, ControlPlaneNodes: o.ControlPlaneNodes}
	config, err := render.Validate(k, cmp.Or(o.Image, builtInImage()), nodes)
	facts := render.Facts{Topology: nodes, Replicas: max(o.Replicas, 0), SyncLabels: o.SyncLabels, NoAddonNamespace: o.NoAddonNamespace}
	if err := cmp.Or(err, config.CheckHostPorts(facts)); err != nil {
		return nil, err
	}
	plan := render.Render(config, facts)
	switch {
	case config.Layout.Hosted && o.Cluster == ManagedCluster:
		return plan.OnManaged(), nil
	case config.Layout.Hosted && o.Cluster == ManagementCluster:
		return plan.OnManagement(), nil
	}
	return append(plan.OnManaged(), plan.OnManagement()...), nil
}

// builtInImage is what `make image` builds.
func builtInImage() string {
	return "localhost/klusterlet:" + version.Version
}
