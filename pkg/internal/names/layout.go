package names

import (
	"cmp"

	operatorv1 "open-cluster-management.io/api/operator/v1"
)

// Layout is the part of a Klusterlet that decides names and namespaces. Its JSON is hashed into revision IDs.
type Layout struct {
	// Name is the Klusterlet's.
	Name string `json:"Name"`
	// Namespace is spec.namespace, on the managed cluster.
	Namespace string `json:"Namespace"`
	Hosted    bool   `json:"Hosted"`
	Singleton bool   `json:"Singleton"`
}

// LayoutOf returns the layout that a Klusterlet's spec asks for. An unknown mode counts as Default.
func LayoutOf(k *operatorv1.Klusterlet) Layout {
	mode := k.Spec.DeployOption.Mode
	return Layout{
		Name:      k.Name,
		Namespace: cmp.Or(k.Spec.Namespace, AgentNamespace),
		Hosted:    mode == operatorv1.InstallModeHosted || mode == operatorv1.InstallModeSingletonHosted,
		Singleton: mode == operatorv1.InstallModeSingleton || mode == operatorv1.InstallModeSingletonHosted,
	}
}

// RunningLayout returns the layout of the Deployments that were last applied, given the one that is asked for.
func RunningLayout(k *operatorv1.Klusterlet, asked Layout) Layout {
	for _, last := range k.Status.Generations {
		asked.Singleton = last.Name == Layout{Name: k.Name, Singleton: true}.Work().Deployment
		if !asked.Hosted {
			asked.Namespace = last.Namespace
		}
	}
	return asked
}

// AgentNamespace is where the agents' pods run.
func (l Layout) AgentNamespace() string {
	if l.Hosted {
		return l.Name
	}
	return l.Namespace
}

// Agent is one Deployment.
type Agent struct {
	Deployment string
	// App is the value of the selector, which cannot change.
	App       string
	Container string
	Account   string
	Lease     string
	// ManagedSecret holds a hosted agent's kubeconfig for the managed cluster.
	ManagedSecret string
	// Registers and Works say which of the two jobs it does.
	Registers, Works bool
}

// Agents returns the layout's Deployments.
func (l Layout) Agents() []Agent {
	if l.Singleton {
		return []Agent{l.Work()}
	}
	return []Agent{l.Registration(), l.Work()}
}

// AllAgents returns the Deployments of both the split and the single layout.
func (l Layout) AllAgents() []Agent {
	split, single := l, l
	split.Singleton, single.Singleton = false, true
	return append(split.Agents(), single.Agents()...)
}

// Registration returns the Deployment that joins the hub.
func (l Layout) Registration() Agent {
	if l.Singleton {
		return l.Work()
	}
	return Agent{
		Deployment: l.Name + "-registration-agent", App: "klusterlet-registration-agent", Container: "registration-controller",
		Account: l.Name + "-registration-sa", Lease: RegistrationLease, ManagedSecret: ExternalSecret + "-registration", Registers: true,
	}
}

// Work returns the Deployment that applies ManifestWorks.
func (l Layout) Work() Agent {
	if l.Singleton {
		return Agent{
			Deployment: l.Name + "-agent", App: "klusterlet-agent", Container: "klusterlet-agent",
			Account: l.Name + "-work-sa", Lease: SingletonLease, ManagedSecret: ExternalSecret + "-agent", Registers: true, Works: true,
		}
	}
	return Agent{
		Deployment: l.Name + "-work-agent", App: "klusterlet-manifestwork-agent", Container: "klusterlet-manifestwork-agent",
		Account: l.Name + "-work-sa", Lease: WorkLease, ManagedSecret: ExternalSecret + "-work", Works: true,
	}
}

// Owner returns the Klusterlet that an object's labels name, or "".
func Owner(labels map[string]string) string {
	return cmp.Or(labels[OwnerLabel], labels[LegacyOwnerLabel], labels[NamespaceLabel])
}

// AggregateRole names the ClusterRole that gathers the work agent's rules.
func (l Layout) AggregateRole() string {
	return "open-cluster-management:" + l.Name + "-work:aggregate"
}
