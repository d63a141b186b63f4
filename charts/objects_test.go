package charts_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
)

const everything = `
priorityClassName: edge
enableSyncLabels: true
logLevel: 3
leaderElection: {leaseDuration: 30s}
multiHubBootstrapHubKubeConfigs: [{name: east, kubeConfig: "a: b"}, {name: west}]
images: {imageCredentials: {createImageCredentials: true, secretName: pull, userName: 'a"b', password: c}}
metrics: {serviceMonitor: {enabled: true, labels: {team: a}}, prometheusRule: {enabled: true}}
klusterlet:
  mode: Default
  hubApiServerHostAlias: {hostname: hub.test, ip: 192.0.2.1}
  registrationConfiguration:
    featureGates: [{feature: ClusterProperty, mode: Enable}]
    bootstrapKubeConfigs: {localSecretsConfig: {hubConnectionTimeoutSeconds: 1000000}}
agent:
  replicas: 2
  logLevel: 4
  leaderElection: {leaseDuration: 60s, renewDeadline: 40s, retryPeriod: 10s}
  proxy: {httpProxy: "http://a.test", httpsProxy: "http://b.test", noProxy: "c,d"}
  driftRepair: immediate
  profiling: true
  extraWorkRules: [{apiGroups: [example.com], resources: [widgets], verbs: ["*"]}]
`

func TestWhichObjects(t *testing.T) {
	operator := []string{"ClusterRole/klusterlet", "ClusterRoleBinding/klusterlet", "Deployment/klusterlet", "ServiceAccount/klusterlet"}
	for set, want := range map[string][]string{
		"":                        append([]string{"Klusterlet/klusterlet"}, operator...),
		"klusterlet.create=false": operator,
		"klusterlet.create=false,priorityClassName=system-cluster-critical": operator,
		"noOperator=true,bootstrapHubKubeConfig=a: b": {
			"Klusterlet/klusterlet", "Namespace/open-cluster-management-agent", "Secret/bootstrap-hub-kubeconfig",
		},
		"klusterlet.mode=Hosted,klusterlet.name=,externalManagedKubeConfig=a: b": {
			"Klusterlet/klusterlet-cluster1", "Namespace/klusterlet-cluster1", "Secret/external-managed-kubeconfig",
		},
	} {
		out := render(t, input{set: set, file: "uninstall: {enabled: false}"})
		out.g.Expect(out.names()).To(ConsistOf(want), set)
	}
}

// The server drops the field when it is false, which Argo CD takes for drift.
func TestCRDsHaveNoPreserveUnknownFields(t *testing.T) {
	g := NewWithT(t)
	crds := loadChart(g).CRDObjects()
	g.Expect(crds).NotTo(BeEmpty())
	for _, crd := range crds {
		g.Expect(string(crd.File.Data)).NotTo(ContainSubstring("preserveUnknownFields"), crd.Name)
	}
}

func TestRenderingIsStable(t *testing.T) {
	first := render(t, input{file: everything})
	for range 3 {
		first.g.Expect(render(t, input{file: everything}).documents).To(Equal(first.documents))
	}
	for _, template := range loadChart(first.g).Templates {
		if slices.Contains([]string{"templates/leftover.yaml", "templates/validate-crd.yaml", "templates/NOTES.txt"}, template.Name) {
			continue // The first makes only hooks, and only while a Klusterlet is being deleted. The others make no object.
		}
		first.g.Expect(string(template.Data)).NotTo(MatchRegexp(`\{\{[^}]*\b(lookup|now|rand\w+|Capabilities|Revision)\b`), template.Name)
	}
}

func TestSettings(t *testing.T) {
	const prefix = "klusterlet.open-cluster-management.io/"
	out := render(t, input{file: everything})
	out.g.Expect(out.klusterlet().Annotations).To(Equal(map[string]string{
		"argocd.argoproj.io/sync-wave":            "1",
		prefix + "agent-replicas":                 "2",
		prefix + "log-level":                      "4",
		prefix + "leader-election-lease-duration": "60s",
		prefix + "leader-election-renew-deadline": "40s",
		prefix + "leader-election-retry-period":   "10s",
		prefix + "http-proxy":                     "http://a.test",
		prefix + "https-proxy":                    "http://b.test",
		prefix + "no-proxy":                       "c,d",
		prefix + "drift-repair":                   "immediate",
		prefix + "profiling":                      "true",
	}))
	out.g.Expect(out.klusterlet().Spec.HubApiServerHostAlias).To(Equal(&operatorv1.HubApiServerHostAlias{Hostname: "hub.test", IP: "192.0.2.1"}))
	out.g.Expect(operatorContainer(out).Args).To(Equal([]string{
		"/registration-operator", "klusterlet", "--enable-sync-labels", "--leader-election-lease-duration=30s", "--v=3",
	}))
	out.g.Expect(render(t, input{}).klusterlet().Annotations).NotTo(HaveKey(HavePrefix(prefix)))
}

func TestSeveralHubs(t *testing.T) {
	out := render(t, input{file: everything})
	config := out.klusterlet().Spec.RegistrationConfiguration
	out.g.Expect(config.FeatureGates).To(Equal([]operatorv1.FeatureGate{{Feature: "ClusterProperty", Mode: "Enable"}, {Feature: "MultipleHubs", Mode: "Enable"}}))
	out.g.Expect(config.BootstrapKubeConfigs).To(Equal(operatorv1.BootstrapKubeConfigs{
		Type: operatorv1.LocalSecrets,
		LocalSecrets: &operatorv1.LocalSecretsConfig{
			KubeConfigSecrets: []operatorv1.KubeConfigSecret{{Name: "east"}, {Name: "west"}}, HubConnectionTimeoutSeconds: 1000000,
		},
	}))
	out.g.Expect(object[corev1.Secret](out, "Secret/east").Data).To(Equal(map[string][]byte{"kubeconfig": []byte("a: b")}))
	out.g.Expect(out.names()).NotTo(ContainElement("Secret/west"))
	out.g.Expect(object[rbacv1.ClusterRole](out, "ClusterRole/klusterlet:klusterlet:bootstrap-secrets").Rules).
		To(ConsistOf(HaveField("ResourceNames", []string{"east", "west"})))

	copied := render(t, input{file: `{multiHubBootstrapHubKubeConfigs: [{name: east}, {name: west}],
  klusterlet: {registrationConfiguration: {bootstrapKubeConfigs: {type: None}}}}`}).klusterlet()
	out.g.Expect(copied.Spec.RegistrationConfiguration.BootstrapKubeConfigs.Type).To(Equal(operatorv1.LocalSecrets))

	one := render(t, input{file: "multiHubBootstrapHubKubeConfigs: [{name: east}]"}).klusterlet()
	out.g.Expect(one.Spec.RegistrationConfiguration).To(BeNil())
	out.g.Expect(one.Annotations).To(HaveKeyWithValue("klusterlet.open-cluster-management.io/bootstrap-secret", "east"))
}

func TestPullSecret(t *testing.T) {
	out := render(t, input{file: everything, set: "images.repository=r.test/team/k"})
	out.g.Expect(object[corev1.Secret](out, "Secret/pull").Data[corev1.DockerConfigJsonKey]).
		To(MatchJSON(`{"auths": {"r.test/team": {"auth": "YSJiOmM="}}}`))
	for _, account := range []string{"klusterlet", "release-uninstall"} {
		out.g.Expect(object[corev1.ServiceAccount](out, "ServiceAccount/"+account).ImagePullSecrets).To(ConsistOf(HaveField("Name", "pull")))
	}
}

func TestAgentNamespaceIsKept(t *testing.T) {
	out := render(t, input{file: everything})
	out.g.Expect(object[corev1.Namespace](out, "Namespace/open-cluster-management-agent").Annotations).To(And(
		HaveKeyWithValue("helm.sh/resource-policy", "keep"),
		HaveKeyWithValue("argocd.argoproj.io/sync-options", "Prune=false,Delete=false"),
		HaveKeyWithValue("kustomize.toolkit.fluxcd.io/prune", "disabled")))
}

func TestUninstallJob(t *testing.T) {
	const job = "Job/release-uninstall"
	for set, want := range map[string][]string{
		"":                        {"--klusterlet=klusterlet", "--removes-operator=true"},
		"klusterlet.create=false": {"--klusterlet=", "--removes-operator=true"},
		"klusterlet.mode=Hosted,klusterlet.name=edge":           {"--klusterlet=edge", "--removes-operator=false"},
		"images.registry=r.test,uninstall.image=r.test/ours:v1": {"--klusterlet=klusterlet"},
	} {
		out := render(t, input{set: set})
		out.g.Expect(object[batchv1.Job](out, job).Spec.Template.Spec.Containers[0].Args).To(ContainElements(want), set)
	}
	// The reference implementation's image has no such command.
	out := render(t, input{set: "images.registry=r.test"})
	out.g.Expect(out.names()).NotTo(ContainElement(job))
	out.g.Expect(out.notes).To(ContainSubstring("kubectl delete klusterlet klusterlet"))
}

func TestRolesGiveReasonsAndHaveNoWildcard(t *testing.T) {
	out := render(t, input{file: everything})
	for key, document := range out.documents {
		_, rules, isRole := strings.Cut(document, "\nrules:\n")
		if isRole && !strings.HasSuffix(key, "extra-work-rules") {
			out.g.Expect(rules).To(HavePrefix("  # "), key)
			out.g.Expect(rules).NotTo(ContainSubstring("*"), key)
		}
	}
}

func TestAgentConfigurationReachesTheKlusterletAndTheMetricsServices(t *testing.T) {
	out := render(t, input{file: `{metrics: {service: {enabled: true}}, klusterlet: {mode: Default, agentConfiguration: {
  bindConfiguration: {hostNetwork: true, healthProbePort: 9001}, workAgentConfiguration: {bindConfiguration: {}}}}}`})
	out.g.Expect(out.documents["Klusterlet/klusterlet"]).To(ContainSubstring("\n  agentConfiguration:\n    bindConfiguration:\n      healthProbePort: 9001\n      hostNetwork: true\n"))
	for service, port := range map[string]int32{"operator": 8443, "registration-agent": 9001, "work-agent": 8443} {
		out.g.Expect(object[corev1.Service](out, "Service/klusterlet-"+service+"-metrics").Spec.Ports).To(ConsistOf(HaveField("Port", port)), service)
	}
}
