package registration_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/pkg/operator"
	"example.com/klusterlet/test/harness"
)

// installHosted runs the agent on the usual cluster, to manage another through a proxy.
func (s *site) installHosted(managed *harness.Hub, mode operatorv1.InstallMode) *harness.Proxy {
	s.klusterlet.Spec.DeployOption.Mode = mode
	s.apply(managed.Cluster, operator.ManagedCluster)
	proxy := s.setManagedKubeconfig(managed)
	s.apply(env.Managed, operator.ManagementCluster)
	return proxy
}

// setManagedKubeconfig leads the agent to the managed cluster through a new proxy.
func (s *site) setManagedKubeconfig(managed *harness.Hub) *harness.Proxy {
	proxy, err := managed.StartAPIServerProxy()
	s.must(err)
	s.t.Cleanup(proxy.Stop)
	accounts := map[string]string{"agent": "work"}
	if s.klusterlet.Spec.DeployOption.Mode == operatorv1.InstallModeHosted {
		accounts = map[string]string{"registration": "registration", "work": "work"}
	}
	for agent, account := range accounts {
		kubeconfig, err := managed.ServiceAccountKubeconfig(s.ctx, s.klusterlet.Spec.Namespace, s.name+"-"+account+"-sa")
		s.must(err)
		s.setSecret("external-managed-kubeconfig-"+agent, map[string][]byte{"kubeconfig": []byte(strings.Replace(string(kubeconfig), managed.Server, proxy.URL(), 1))})
	}
	return proxy
}

func TestClusterStatus(t *testing.T) {
	t.Parallel()
	// The hosted specs use a hub's API server as their managed cluster, which gives them Nodes and claims of their own.
	sideBySide(t, "inventory", "has the version, the sum of the Nodes and the claims within their limits", func(s *site) {
		s.namespace = s.name
		managed := hubB
		s.klusterlet.Spec.DeployOption.ReportHostingCluster = "Enable"
		s.klusterlet.Spec.DeployOption.Hosted = &operatorv1.KlusterletHostedConfiguration{ManagementClusterName: "host"}
		config := s.klusterlet.Spec.RegistrationConfiguration
		config.FeatureGates = []operatorv1.FeatureGate{{Feature: "ClusterProperty", Mode: operatorv1.FeatureGateModeTypeEnable}}
		config.ClusterClaimConfiguration = &operatorv1.ClusterClaimConfiguration{MaxCustomClusterClaims: 2, ReservedClusterClaimSuffixes: []string{".corp.test"}}
		s.setBootstrap(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig)
		// More than one page of them.
		nodes := make([]*corev1.Node, 60)
		for i := range nodes {
			nodes[i] = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("node-", i)}, Status: corev1.NodeStatus{
				Capacity:    corev1.ResourceList{"cpu": resource.MustParse("2"), "memory": resource.MustParse("1Gi")},
				Allocatable: corev1.ResourceList{"cpu": resource.MustParse("1500m")},
			}}
			if i == 0 {
				nodes[i].Spec.Unschedulable, nodes[i].Status.Capacity["example.test/gpu"] = true, resource.MustParse("4")
			}
			s.must(managed.Client.Create(s.ctx, nodes[i]))
		}
		s.installHosted(managed, operatorv1.InstallModeSingletonHosted)
		s.expectJoined(hubA)

		status := func() (clusterv1.ManagedClusterStatus, error) {
			cluster, err := s.cluster(hubA)
			return cluster.Status, err
		}
		quantities := func(list clusterv1.ResourceList) map[string]string {
			text := map[string]string{}
			for name, quantity := range list {
				text[string(name)] = quantity.String()
			}
			return text
		}
		has := func(field string, want map[string]string) OmegaMatcher {
			return HaveField(field, WithTransform(quantities, Equal(want)))
		}
		version, err := managed.Kube.Discovery().ServerVersion()
		s.must(err)
		s.Eventually(status).Should(And(HaveField("Version.Kubernetes", version.GitVersion),
			has("Capacity", map[string]string{"cpu": "120", "memory": "60Gi", "example.test/gpu": "4"}), has("Allocatable", map[string]string{"cpu": "88500m"})))
		s.must(hubA.Client.Status().Patch(s.ctx, s.object(), client.RawPatch(types.MergePatchType, []byte(`{"status":{"capacity":{"socket_worker":"7"}}}`))))
		s.must(managed.Client.Delete(s.ctx, nodes[0]))
		s.Eventually(status).Should(has("Capacity", map[string]string{"cpu": "118", "memory": "59Gi", "socket_worker": "7"}))

		var objects strings.Builder
		for _, o := range [][4]string{
			{"ClusterClaim", "id.k8s.io", "abc"}, {"ClusterClaim", "zone.corp.test", "z"}, {"ClusterClaim", "b", "claim"}, {"ClusterClaim", "c", "3"},
			{"ClusterClaim", "d", "beyond the limit"}, {"ClusterClaim", "a", "private", "open-cluster-management.io/spoke-only: ''"},
			{"ClusterProperty", "b", "property"}, {"ClusterProperty", "aa", strings.Repeat("x", 1025)},
		} {
			group := map[string]string{"ClusterClaim": "cluster.open-cluster-management.io", "ClusterProperty": "about.k8s.io"}[o[0]]
			fmt.Fprintf(&objects, "---\n{apiVersion: %s/v1alpha1, kind: %s, metadata: {name: %s, labels: {%s}}, spec: {value: %q}}\n", group, o[0], o[1], o[3], o[2])
		}
		s.must(managed.ApplyYAML(s.ctx, objects.String()))
		// The agent's version does not count against the two.
		claim := func(name, value string) clusterv1.ManagedClusterClaim {
			return clusterv1.ManagedClusterClaim{Name: name, Value: value}
		}
		s.Eventually(status).Should(HaveField("ClusterClaims", HaveExactElements(
			claim("hosting-cluster.open-cluster-management.io", "host"), claim("id.k8s.io", "abc"), claim("zone.corp.test", "z"),
			claim("b", "property"), claim("c", "3"), HaveField("Name", "version.klusterlet.open-cluster-management.io"),
		)))
	})

	sideBySide(t, "blip", "stays Available through a blip of the API server, but not through an outage", func(s *site) {
		s.namespace, s.args = s.name, []string{"--cluster-healthcheck-period=500ms"}
		s.setBootstrap(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig)
		proxy := s.installHosted(oldHub, operatorv1.InstallModeSingletonHosted)
		s.expectJoined(hubA)
		s.must(proxy.SetMode(harness.Refuse))
		s.Consistently(s.ctx, hubA.Holds(s.object(), available, metav1.ConditionTrue)).WithTimeout(10 * time.Second).Should(Succeed())
		s.expectCondition(hubA, s.object(), available, metav1.ConditionFalse)
		s.Expect(hubA.Condition(s.ctx, s.object(), available)).To(HaveField("Reason", "ManagedClusterKubeAPIServerUnavailable"))

		reported := func() (reasons []string, err error) {
			events, err := hubA.Kube.EventsV1().Events(s.name).List(s.ctx, metav1.ListOptions{})
			for _, event := range events.Items {
				if event.ReportingController == "klusterlet-agent" {
					reasons = append(reasons, event.Type+" "+event.Reason)
				}
			}
			return reasons, err
		}
		s.Eventually(reported).Should(ContainElement("Warning Unavailable"))

		// The way back is a new kubeconfig for the managed cluster, which is in --terminate-on-files.
		s.setManagedKubeconfig(oldHub)
		s.expectJoined(hubA)
		s.Eventually(reported).Should(Equal([]string{"Normal Available", "Warning Unavailable", "Normal Available"}))
	})

	sideBySide(t, "described", "has labels and annotations from its creation, and current external URLs", func(s *site) {
		const note = "agent.open-cluster-management.io/note"
		spec := &s.klusterlet.Spec
		spec.RegistrationConfiguration.ClusterLabels = map[string]string{"region": "north"}
		spec.RegistrationConfiguration.ClusterAnnotations = map[string]string{note: `a, "b"=c`}
		spec.ExternalServerURLs = []operatorv1.ServerURL{{URL: "https://one.test", CABundle: hubB.ServingCA.CertPEM}}
		// The reference implementation's operator writes several URLs like this.
		s.args = []string{"--spoke-external-server-urls=https://two.test,https://three.test", "--cluster-annotations=foreign=dropped"}
		s.join(hubA)
		cluster, err := s.cluster(hubA)
		s.must(err)
		s.Expect(cluster.Labels).To(HaveKeyWithValue("region", "north"))
		s.Expect(cluster.Annotations).To(And(HaveKeyWithValue(note, `a, "b"=c`), Not(HaveKey("foreign"))))
		own := env.Managed.ServingCA.CertPEM
		s.Expect(cluster.Spec.ManagedClusterClientConfigs).To(Equal([]clusterv1.ClientConfig{
			{URL: "https://one.test", CABundle: hubB.ServingCA.CertPEM}, {URL: "https://two.test", CABundle: own}, {URL: "https://three.test", CABundle: own},
		}))

		s.must(hubA.Client.Patch(s.ctx, cluster, client.RawPatch(types.JSONPatchType,
			[]byte(`[{"op":"add","path":"/spec/managedClusterClientConfigs/-","value":{"url":"https://by-hand.test"}}]`))))
		s.uninstall()
		spec.RegistrationConfiguration.ClusterLabels["region"] = "south"
		spec.ExternalServerURLs[0].CABundle, s.args = hubA.ServingCA.CertPEM, []string{"--spoke-external-server-urls=https://four.test"}
		s.install()
		s.Eventually(s.cluster).WithArguments(hubA).Should(And(HaveField("Labels", HaveKeyWithValue("region", "north")),
			HaveField("Spec.ManagedClusterClientConfigs", Equal([]clusterv1.ClientConfig{
				{URL: "https://one.test", CABundle: hubA.ServingCA.CertPEM}, {URL: "https://by-hand.test"}, {URL: "https://four.test", CABundle: own},
			}))))
	})

	sideBySide(t, "spaces", "keeps the namespaces that the hub lists, and only unmarks them afterwards", func(s *site) {
		// The label is named after the server, so this cluster needs a URL of its own.
		proxy := s.proxy(hubA)
		s.klusterlet.Spec.RegistrationConfiguration.ClusterLabels = map[string]string{"team": s.name}
		s.join(hubA, via(proxy.URL()))
		label := "clusterset.open-cluster-management.io/" + fmt.Sprintf("%x", sha256.Sum256([]byte(proxy.URL())))[:63]
		list := func(names ...string) {
			set := fmt.Sprintf(`{apiVersion: %s, kind: ManagedClusterSet, metadata: {name: spaces}, spec: {managedNamespaces: [{name: %s}],
				clusterSelector: {selectorType: LabelSelector, labelSelector: {matchLabels: {team: spaces}}}}}`, clusterv1beta2.GroupVersion, strings.Join(names, "}, {name: "))
			s.must(hubA.ApplyYAML(s.ctx, "---\n"+strings.ReplaceAll(set, "\t", " ")))
			// The stock controller copies the set's list to its clusters.
			if !hubA.Stock {
				s.must(hubA.Client.Status().Patch(s.ctx, s.object(), client.RawPatch(types.MergePatchType,
					fmt.Appendf(nil, `{"status":{"managedNamespaces":[{"clusterSet":"spaces","name":"%s"}]}}`, strings.Join(names, `"},{"clusterSet":"spaces","name":"`)))))
			}
		}
		labels := func(name string) (map[string]string, error) {
			namespace, err := env.Managed.Kube.CoreV1().Namespaces().Get(s.ctx, name, metav1.GetOptions{})
			return namespace.Labels, err
		}
		s.ensureNamespace(env.Managed, "spaces-old")
		list("spaces-old", "spaces-new")
		s.Eventually(s.cluster).WithArguments(hubA).Should(HaveField("Status.ManagedNamespaces", And(HaveLen(2),
			HaveEach(HaveField("Conditions", ConsistOf(And(HaveField("Type", "NamespaceAvailable"), HaveField("Reason", "NamespaceApplied"))))))))
		s.Expect(labels("spaces-old")).To(HaveKeyWithValue(label, "true"))
		list("spaces-new")
		s.Eventually(labels).WithArguments("spaces-old").Should(HaveKeyWithValue(label, "false"))
		s.Expect(labels("spaces-new")).To(HaveKeyWithValue(label, "true"))
		s.must(hubA.Client.Delete(s.ctx, s.object()))
		s.Eventually(labels).WithArguments("spaces-new").Should(HaveKeyWithValue(label, "false"))
	})
}
