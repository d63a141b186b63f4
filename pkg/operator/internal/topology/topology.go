// Package topology decides how many agents a cluster runs, and how patient their election is.
package topology

import "example.com/klusterlet/pkg/internal/leader"

// The values of OpenShift's TopologyMode.
const (
	singleReplica          = "SingleReplica"
	dualReplica            = "DualReplica"
	highlyAvailable        = "HighlyAvailable"
	highlyAvailableArbiter = "HighlyAvailableArbiter"
	external               = "External"
)

const spreadReplicas = 3

// Facts describe the cluster that the agents run on. Readiness is no part of them,
// so a node that is NotReady for a while changes nothing.
type Facts struct {
	Nodes, ControlPlaneNodes int
	OpenShift                OpenShift
}

// OpenShift is the topology in OpenShift's Infrastructure. It is empty where that cannot be read.
type OpenShift struct {
	ControlPlane, Infrastructure string
}

// Shape is the decision.
type Shape struct {
	Replicas int32
	Timings  leader.Timings
}

// Decide returns the shape of the agents.
func Decide(f Facts, hosted bool) Shape {
	oneNode, severalControlPlanes := f.Nodes == 1, f.ControlPlaneNodes > 1
	switch f.OpenShift.ControlPlane {
	case singleReplica:
		oneNode, severalControlPlanes = f.OpenShift.Infrastructure != highlyAvailable, false
	case dualReplica, highlyAvailable, highlyAvailableArbiter:
		oneNode, severalControlPlanes = false, true
	case external:
		oneNode, severalControlPlanes = false, false
	}

	switch {
	case !hosted && oneNode:
		return Shape{Replicas: 1, Timings: leader.SingleNodeTimings()}
	case !hosted && severalControlPlanes:
		return Shape{Replicas: spreadReplicas, Timings: leader.DefaultTimings()}
	}
	return Shape{Replicas: 1, Timings: leader.DefaultTimings()}
}
