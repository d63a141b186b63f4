package ssar

import (
	"cmp"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/route"
)

// Target is all that a check depends on.
type Target struct {
	// Reserve is nil unless a single bootstrap secret is to be checked while the hub works.
	Reserve   *Reserve
	Namespace string
	// ClusterName is empty if the Klusterlet gives none.
	ClusterName string
	// Driver is the Klusterlet's registration driver.
	Driver    string
	Route     route.Route
	Hub       Secret
	Bootstrap []Secret
	// Agent is nil for agents that keep no state.
	Agent *agentstate.Registration
}

// Secret is a kubeconfig secret, as far as it could be read.
type Secret struct {
	Name   string
	Exists bool
	Data   map[string][]byte
	// Unreadable says why it is not known whether the secret exists.
	Unreadable string
}

func (t Target) clusterName() string {
	name := cmp.Or(t.ClusterName, string(t.Hub.Data[names.KeyClusterName]))
	if name == "" && t.Agent != nil {
		return t.Agent.ClusterName
	}
	return name
}
