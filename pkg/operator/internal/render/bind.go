package render

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
)

const (
	// minHealthPort is the first port that a process may bind without root.
	minHealthPort, maxHealthPort = 1024, 65535
	// defaultMetricsPort is what the CRD fills in.
	defaultMetricsPort = 8080
	sharedHostPortFix  = "give spec.agentConfiguration.workAgentConfiguration.bindConfiguration another healthProbePort, and hostNetwork"
)

// bindConfiguration returns the block of spec.agentConfiguration that applies to an agent, with its default port, and its path.
func (c *Config) bindConfiguration(agent names.Agent) (operatorapi.BindConfiguration, *field.Path) {
	agents := c.extensions.AgentConfiguration
	given, path := agents.Bind, field.NewPath("spec", "agentConfiguration")
	switch {
	case !agent.Works && agents.Registration.Bind != nil:
		given, path = agents.Registration.Bind, path.Child("registrationAgentConfiguration")
	case !agent.Registers && agents.Work.Bind != nil:
		given, path = agents.Work.Bind, path.Child("workAgentConfiguration")
	}
	bind := *cmp.Or(given, &operatorapi.BindConfiguration{})
	bind.HealthProbePort = cmp.Or(bind.HealthProbePort, names.HealthPort)
	return bind, path.Child("bindConfiguration")
}

func (v *validator) checkBindConfiguration(c *Config) {
	for _, agent := range c.Layout.Agents() {
		bind, path := c.bindConfiguration(agent)
		if port := bind.HealthProbePort; port < minHealthPort || port > maxHealthPort {
			v.errs = append(v.errs, field.Invalid(path.Child("healthProbePort"), port, fmt.Sprintf("must be from %d to %d", minHealthPort, maxHealthPort)))
		}
		if bind.MetricsPort != 0 && bind.MetricsPort != defaultMetricsPort {
			c.addIgnored(path.Child("metricsPort").String() + " is ignored: /metrics is served on healthProbePort")
		}
	}
	if agents := c.extensions.AgentConfiguration; c.Layout.Singleton && (agents.Registration.Bind != nil || agents.Work.Bind != nil) {
		c.addIgnored("spec.agentConfiguration.registrationAgentConfiguration and workAgentConfiguration are ignored in the Singleton modes")
	}
	if port := c.sharedHostPort(); port != 0 {
		c.addIgnored(fmt.Sprintf("both agents bind host port %d, so they cannot share a node; to allow that, %s", port, sharedHostPortFix))
	}
}

// sharedHostPort returns the host port that both of two separate agents bind, or 0.
func (c *Config) sharedHostPort() int32 {
	registration, _ := c.bindConfiguration(c.Layout.Registration())
	work, _ := c.bindConfiguration(c.Layout.Work())
	if c.Layout.Singleton || !registration.HostNetwork || !work.HostNetwork || registration.HealthProbePort != work.HealthProbePort {
		return 0
	}
	return work.HealthProbePort
}

// CheckHostPorts refuses a host port that the registration agent's pods would bind on every node, so that the work agent
// could not run. It is separate from Validate, because a stored revision must stay valid when a node is removed.
func (c *Config) CheckHostPorts(facts Facts) error {
	port, nodes := c.sharedHostPort(), facts.Topology.Nodes
	if port == 0 || nodes == 0 || nodes > int(renderer{c, facts}.replicas()) {
		return nil
	}
	_, path := c.bindConfiguration(c.Layout.Work())
	return field.Invalid(path.Child("healthProbePort"), port, "the registration agent binds it on every node, so the work agent could not run; "+sharedHostPortFix)
}

// setBindConfiguration sets the pod's network and the port of its probes.
func (r renderer) setBindConfiguration(agent names.Agent, pod *corev1.PodSpec) {
	bind, _ := r.bindConfiguration(agent)
	container, port := &pod.Containers[0], bind.HealthProbePort
	container.LivenessProbe.HTTPGet.Port, container.ReadinessProbe.HTTPGet.Port = intstr.FromInt32(port), intstr.FromInt32(port)
	if bind.HostNetwork {
		pod.HostNetwork, pod.DNSPolicy = true, corev1.DNSClusterFirstWithHostNet
		// The scheduler keeps pods with the same hostPort on different nodes.
		container.Ports = []corev1.ContainerPort{{Name: "healthz", ContainerPort: port, HostPort: port, Protocol: corev1.ProtocolTCP}}
	}
}

// rolloutStrategy allows no surge for pods in the host's network: a new pod cannot be scheduled until the old one has freed the port.
func rolloutStrategy(pod corev1.PodSpec, replicas int32) appsv1.DeploymentStrategy {
	if !pod.HostNetwork {
		return appsv1.DeploymentStrategy{}
	}
	maxUnavailable := intstr.FromString("25%")
	if replicas < 4 {
		maxUnavailable = intstr.FromInt32(1) // 25% rounds down to 0.
	}
	return appsv1.DeploymentStrategy{
		Type:          appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(0)), MaxUnavailable: &maxUnavailable},
	}
}
