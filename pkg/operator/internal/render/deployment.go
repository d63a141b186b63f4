package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/topology"
)

const (
	bootstrapDir = "/spoke/bootstrap"
)

// Templates returns the agents' pod templates, by the name of their Deployment.
func Templates(c *Config, facts Facts) map[string]corev1.PodTemplateSpec {
	templates := map[string]corev1.PodTemplateSpec{}
	for _, agent := range c.Layout.Agents() {
		templates[agent.Deployment] = renderer{c, facts}.deployment(agent).Spec.Template
	}
	return templates
}

// SetTemplate replaces a rendered Deployment's template, and the strategy that follows from it.
func SetTemplate(deployment *unstructured.Unstructured, template corev1.PodTemplateSpec) {
	replicas, _, err := unstructured.NestedInt64(deployment.Object, "spec", "replicas")
	must("a template", err)
	spec := appsv1.DeploymentSpec{Template: template, Strategy: rolloutStrategy(template.Spec, int32(replicas))}
	converted := Convert(kube.Deployment, &appsv1.Deployment{Spec: spec})
	for _, name := range []string{"template", "strategy"} {
		fields, _, err := unstructured.NestedMap(converted.Object, "spec", name)
		must("a template", cmp.Or(err, unstructured.SetNestedMap(deployment.Object, fields, "spec", name)))
	}
}

func (r renderer) replicas() int32 {
	return cmp.Or(r.settings.replicas, r.facts.Replicas, topology.Decide(r.facts.Topology, r.Layout.Hosted).Replicas)
}

func (r renderer) deployment(agent names.Agent) *appsv1.Deployment {
	replicas := r.replicas()
	if !agent.Registers && r.facts.NoHubSecret {
		replicas = 0
	}
	app := map[string]string{"app": agent.App}

	deployment := template[appsv1.Deployment]("agent/deployment")
	deployment.ObjectMeta = r.meta(r.Layout.AgentNamespace(), agent.Deployment, app)
	deployment.Spec.Replicas = &replicas
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: app}
	deployment.Spec.Template.Labels = deployment.Labels

	pod := &deployment.Spec.Template.Spec
	pod.ServiceAccountName = agent.Account
	pod.NodeSelector, pod.Tolerations = r.spec.NodePlacement.NodeSelector, r.spec.NodePlacement.Tolerations
	pod.PriorityClassName = r.spec.PriorityClassName
	if alias := r.spec.HubApiServerHostAlias; alias != nil {
		// The Klusterlet's schema allows capitals, and a pod's does not.
		pod.HostAliases = []corev1.HostAlias{{IP: alias.IP, Hostnames: []string{strings.ToLower(alias.Hostname)}}}
	}
	spread := pod.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	for i := range spread {
		spread[i].PodAffinityTerm.LabelSelector = deployment.Spec.Selector
	}

	container := &pod.Containers[0]
	container.Name, container.Image = agent.Container, r.Image(agent)
	container.Args = r.args(agent, r.Timings(r.facts.Topology))
	container.Env = append(container.Env, r.env(agent)...)
	if requirement := r.spec.ResourceRequirement; requirement != nil {
		switch requirement.Type {
		case operatorv1.ResourceQosClassBestEffort:
			container.Resources = corev1.ResourceRequirements{}
		case operatorv1.ResourceQosClassResourceRequirement:
			container.Resources = *cmp.Or(requirement.ResourceRequirements, &corev1.ResourceRequirements{})
		case operatorv1.ResourceQosClassDefault:
		}
	}
	r.mountVolumes(agent, pod)
	r.setBindConfiguration(agent, pod)
	deployment.Spec.Strategy = rolloutStrategy(*pod, replicas)
	if r.aws != nil {
		deployment.Spec.Template.Annotations = labels.Merge(deployment.Spec.Template.Annotations, r.aws.podAnnotations())
	}
	if r.needsAWSCLI(agent) {
		loader := template[corev1.Container]("agent/aws-cli")
		loader.Resources = container.Resources
		pod.InitContainers = []corev1.Container{*loader}
	}
	return deployment
}

// needsAWSCLI is true of the reference implementation's agents, which run it for each token.
func (r renderer) needsAWSCLI(agent names.Agent) bool { return r.aws != nil && !r.RunsOurs(agent) }

func (r renderer) mountVolumes(agent names.Agent, pod *corev1.PodSpec) {
	mount := func(name, path string, source corev1.VolumeSource) {
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
		pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts,
			corev1.VolumeMount{Name: name, MountPath: path, ReadOnly: source.Secret != nil})
	}
	secret := func(name string, optional *bool) corev1.VolumeSource {
		return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name, Optional: optional}}
	}
	scratch := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}

	mount("tmpdir", "/tmp", scratch)
	if agent.Registers {
		mount("hub-kubeconfig", names.HubConfigDir, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}})
	} else {
		mount(names.HubSecret, names.HubConfigDir, secret(names.HubSecret, nil))
	}
	if r.Layout.Hosted {
		mount("spoke-kubeconfig-secret", names.ManagedConfigDir, secret(agent.ManagedSecret, nil))
	}
	if r.needsAWSCLI(agent) {
		mount("dot-aws", "/.aws", scratch)
		mount("awscli", "/awscli", scratch)
	}
	if !agent.Registers {
		return
	}
	// Optional, so that a pod starts after the user has deleted a bootstrap secret that served its purpose.
	for i, name := range r.BootstrapSecrets {
		volume := name
		taken := slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == name })
		switch {
		case !r.multipleHubs():
			volume = "bootstrap-secret"
		case taken || len(validation.IsDNS1123Label(name)) > 0 || strings.HasPrefix(name, "bootstrap-secret-"):
			// Not every secret's name is a valid and free volume name.
			volume = fmt.Sprintf("bootstrap-secret-%d", i)
		}
		mount(volume, r.bootstrapDir(name), secret(name, new(true)))
	}
}

// env carries the proxy and our own settings, which the reference implementation's agents ignore.
func (r renderer) env(agent names.Agent) []corev1.EnvVar {
	var env []corev1.EnvVar
	set := func(name, value string) {
		if value != "" {
			env = append(env, corev1.EnvVar{Name: name, Value: literal(value)})
		}
	}
	if proxy := r.Proxy; proxy.HTTPProxy != "" || proxy.HTTPSProxy != "" {
		set("HTTP_PROXY", proxy.HTTPProxy)
		set("HTTPS_PROXY", proxy.HTTPSProxy)
		// The kubelet fills in the address of the pod's own API server, which no outside proxy can reach.
		exempt := []string{literal(proxy.NoProxy), "$(KUBERNETES_SERVICE_HOST)"}
		if r.aws != nil {
			exempt = append(exempt, awsCredentialAddresses...)
		}
		env = append(env, corev1.EnvVar{Name: "NO_PROXY", Value: strings.TrimPrefix(strings.Join(exempt, ","), ",")})
	}
	if r.settings.profiling {
		set(names.EnvProfiling, "true")
	}
	if agent.Works {
		set(names.EnvDriftRepair, r.settings.driftRepair)
		if r.Layout.Hosted {
			set(names.EnvManagedNamespace, r.Layout.Namespace)
		}
	}
	if !agent.Registers {
		return env
	}
	set(names.EnvReportToHub, strconv.FormatBool(r.settings.reportToHub))
	if r.confinesAddOns() {
		set(names.EnvConfineHostedAddOns, "true")
	}
	if given := r.registration.ClusterLabels; len(given) > 0 {
		set(names.EnvClusterLabels, asJSON(given))
	}
	if slices.ContainsFunc(r.externalURLs, func(u operatorv1.ServerURL) bool { return len(u.CABundle) > 0 }) {
		set(names.EnvExternalServerURLs, asJSON(r.externalURLs))
	}
	set(names.EnvHostingCluster, r.hostingCluster(r.facts.ClusterName))
	return env
}

func asJSON[T map[string]string | []operatorv1.ServerURL](value T) string {
	data, err := json.Marshal(value)
	must("a setting", err)
	return string(data)
}
