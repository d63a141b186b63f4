package topology

import (
	"testing"
	"time"

	"example.com/klusterlet/pkg/internal/leader"
)

func TestDecide(t *testing.T) {
	long := leader.Timings{Lease: 200 * time.Second, RenewDeadline: 135 * time.Second, Retry: 60 * time.Second}
	usual := leader.Timings{Lease: 137 * time.Second, RenewDeadline: 107 * time.Second, Retry: 26 * time.Second}
	for name, tc := range map[string]struct {
		facts  Facts
		hosted bool
		want   Shape
	}{
		"one node":                         {Facts{Nodes: 1, ControlPlaneNodes: 1}, false, Shape{1, long}},
		"one node without a role":          {Facts{Nodes: 1}, false, Shape{1, long}},
		"no nodes":                         {Facts{}, false, Shape{1, usual}},
		"one control plane with workers":   {Facts{Nodes: 3, ControlPlaneNodes: 1}, false, Shape{1, usual}},
		"two control planes":               {Facts{Nodes: 2, ControlPlaneNodes: 2}, false, Shape{3, usual}},
		"a managed control plane":          {Facts{Nodes: 9}, false, Shape{1, usual}},
		"hosted on one node":               {Facts{Nodes: 1, ControlPlaneNodes: 1}, true, Shape{1, usual}},
		"hosted on three control planes":   {Facts{Nodes: 3, ControlPlaneNodes: 3}, true, Shape{1, usual}},
		"single-node OpenShift":            {Facts{OpenShift: OpenShift{"SingleReplica", "SingleReplica"}}, false, Shape{1, long}},
		"OpenShift with one and workers":   {Facts{Nodes: 3, OpenShift: OpenShift{"SingleReplica", "HighlyAvailable"}}, false, Shape{1, usual}},
		"OpenShift while it is installed":  {Facts{Nodes: 1, ControlPlaneNodes: 1, OpenShift: OpenShift{ControlPlane: "HighlyAvailable"}}, false, Shape{3, usual}},
		"two-node OpenShift":               {Facts{OpenShift: OpenShift{ControlPlane: "DualReplica"}}, false, Shape{3, usual}},
		"a hosted OpenShift control plane": {Facts{Nodes: 1, OpenShift: OpenShift{"External", "SingleReplica"}}, false, Shape{1, usual}},
		"an OpenShift topology to come":    {Facts{Nodes: 1, OpenShift: OpenShift{ControlPlane: "Other"}}, false, Shape{1, long}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Decide(tc.facts, tc.hosted); got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}
