package operator_test

import (
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/net/http/httpproxy"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"example.com/klusterlet/pkg/operator"
)

const awsDriver = `registrationDriver: {authType: awsirsa, awsIrsa: {hubClusterArn: "arn:aws:eks:r:123456789012:cluster/a", managedClusterArn: "arn:aws:eks:r:123456789012:cluster/b"}}`

// renderKind renders a Klusterlet given as YAML, and returns its objects of one kind.
func renderKind[T any](t *testing.T, kind, klusterlet string, options operator.RenderOptions) (objects []T, err error) {
	t.Helper()
	k := &unstructured.Unstructured{}
	NewWithT(t).Expect(yaml.Unmarshal([]byte(klusterlet), &k.Object)).To(Succeed())
	k.SetName("klusterlet")
	options.Image = image
	rendered, err := operator.RenderUnstructured(k, options)
	for _, obj := range rendered {
		if obj.GetKind() == kind {
			var typed T
			NewWithT(t).Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &typed)).To(Succeed())
			objects = append(objects, typed)
		}
	}
	return objects, err
}

func TestHostNetworkRollsWithoutSurge(t *testing.T) {
	const klusterlet = `spec: {deployOption: {mode: Singleton}, agentConfiguration: {bindConfiguration: {hostNetwork: true}}}`
	for replicas, maxUnavailable := range map[int32]string{1: "1", 3: "1", 4: "25%"} {
		NewWithT(t).Expect(renderKind[appsv1.Deployment](t, "Deployment", klusterlet, operator.RenderOptions{Replicas: replicas})).To(ConsistOf(
			HaveField("Spec.Strategy.RollingUpdate", And(HaveField("MaxSurge.String()", "0"), HaveField("MaxUnavailable.String()", maxUnavailable)))))
	}
}

func TestTwoAgentsOnOneHostPortNeedMoreNodesThanReplicas(t *testing.T) {
	g := NewWithT(t)
	const klusterlet = `spec: {agentConfiguration: {bindConfiguration: {hostNetwork: true}}}`
	for _, options := range []operator.RenderOptions{{Nodes: 1}, {Nodes: 3, ControlPlaneNodes: 3}} {
		g.Expect(renderKind[appsv1.Deployment](t, "Deployment", klusterlet, options)).Error().
			To(MatchError(ContainSubstring("healthProbePort: Invalid value: 8443: the registration agent binds it on every node")))
	}
	for _, options := range []operator.RenderOptions{{Nodes: 2}, {Nodes: 3, ControlPlaneNodes: 3, Replicas: 1}} {
		g.Expect(renderKind[appsv1.Deployment](t, "Deployment", klusterlet, options)).To(HaveLen(2))
	}
}

func TestAnAgentsBindConfigurationReplacesTheSharedOne(t *testing.T) {
	g := NewWithT(t)
	const agents = `agentConfiguration: {bindConfiguration: {hostNetwork: true, healthProbePort: 9001}, workAgentConfiguration: {bindConfiguration: {}}}`
	haveBinding := func(hostNetwork bool, port int) OmegaMatcher {
		return HaveField("Spec.Template.Spec", And(HaveField("HostNetwork", hostNetwork),
			HaveField("Containers", ConsistOf(HaveField("ReadinessProbe.HTTPGet.Port.IntVal", int32(port))))))
	}
	g.Expect(renderKind[appsv1.Deployment](t, "Deployment", "spec: {"+agents+"}", operator.RenderOptions{Nodes: 1})).To(HaveExactElements(haveBinding(true, 9001), haveBinding(false, 8443)))
	g.Expect(renderKind[appsv1.Deployment](t, "Deployment", "spec: {deployOption: {mode: Singleton}, "+agents+"}", operator.RenderOptions{Nodes: 1})).To(HaveExactElements(haveBinding(true, 9001)))
}

func TestOnlyOtherImagesGetTheFlagsAndPermissionsForLabelsAndTheHostingClaim(t *testing.T) {
	g := NewWithT(t)
	const fields = `clusterName: edge1, deployOption: {mode: Singleton, reportHostingCluster: Enable}, registrationConfiguration: {clusterLabels: {b: "2", a: "1"}}`
	haveArgs := func(matcher OmegaMatcher) OmegaMatcher {
		return ConsistOf(HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Args", matcher))))
	}
	createsClaims := ContainElement(HaveField("Rules", ContainElement(And(HaveField("Resources", ConsistOf("clusterclaims")), HaveField("Verbs", ContainElement("create"))))))

	reference := "spec: {imagePullSpec: example.test/registration-operator:1, " + fields + "}"
	g.Expect(renderKind[appsv1.Deployment](t, "Deployment", reference, operator.RenderOptions{})).To(haveArgs(
		ContainElements("--cluster-labels=a=1,b=2", "--report-hosting-cluster=true", "--hosting-cluster-name=edge1")))
	g.Expect(renderKind[rbacv1.ClusterRole](t, "ClusterRole", reference, operator.RenderOptions{})).To(createsClaims)

	for _, klusterlet := range []string{"spec: {" + fields + "}", "spec: {imagePullSpec: example.test/registration-operator:1, deployOption: {mode: Singleton}}"} {
		g.Expect(renderKind[appsv1.Deployment](t, "Deployment", klusterlet, operator.RenderOptions{})).To(haveArgs(Not(ContainElement(MatchRegexp("cluster-labels|hosting-cluster")))))
		g.Expect(renderKind[rbacv1.ClusterRole](t, "ClusterRole", klusterlet, operator.RenderOptions{})).NotTo(createsClaims)
	}
}

func TestAWSCredentialsBypassTheProxy(t *testing.T) {
	g := NewWithT(t)
	deployments, err := renderKind[appsv1.Deployment](t, "Deployment", `{metadata: {annotations: {klusterlet.open-cluster-management.io/http-proxy: "http://proxy.test"}},
		spec: {registrationConfiguration: {`+awsDriver+`}}}`, operator.RenderOptions{})
	g.Expect(deployments, err).To(HaveLen(2))
	for _, deployment := range deployments {
		variables := map[string]string{}
		for _, variable := range deployment.Spec.Template.Spec.Containers[0].Env {
			variables[variable.Name] = variable.Value
		}
		getProxy := (&httpproxy.Config{HTTPProxy: variables["HTTP_PROXY"], NoProxy: variables["NO_PROXY"]}).ProxyFunc()
		g.Expect(getProxy(&url.URL{Scheme: "http", Host: "example.test"})).To(HaveField("Host", "proxy.test"))
		for _, host := range []string{"169.254.170.23", "[fd00:ec2::23]", "169.254.169.254", "[fd00:ec2::254]"} {
			g.Expect(getProxy(&url.URL{Scheme: "http", Host: host})).To(BeNil(), host)
		}
	}
}
