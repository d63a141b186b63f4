package charts_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chartutil"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func TestBadValuesAreNamed(t *testing.T) {
	for _, c := range []struct {
		in   input
		want string
	}{
		{input{set: "bootstrapHubKubeconfig=x"}, "bootstrapHubKubeconfig"},
		{input{set: "klusterlet.mode=Default,images.overrides.operatorImage=r.test/registration-operator:v1"}, "images.overrides.registrationImage"},
		{input{file: everything, set: "images.overrides.operatorImage=me/klusterlet:1"}, "images.imageCredentials.userName"},
		{input{set: "klusterlet.clustername=x"}, "clustername"},
		{input{set: "klusterlet.workConfiguration.statusSyncIntervall=1s"}, "statusSyncIntervall"},
		{input{set: "klusterlet.mode=singleton"}, "klusterlet/mode"},
		{input{set: "agent.leaderElection.retryPeriod=5"}, "retryPeriod"},
		{input{set: "agent.replicas=-1"}, "replicas"},
		{input{set: "klusterlet.clusterName=Edge_1"}, `klusterlet.clusterName "Edge_1"`},
		{input{set: "klusterlet.clusterName=" + strings.Repeat("a", 64)}, "at most 63"},
		{input{file: `klusterlet: {clusterName: "a\n"}`}, "klusterlet.clusterName"},
		{input{set: "klusterlet.namespace=agents"}, `klusterlet.namespace "agents"`},
		{input{set: "klusterlet.mode=Hosted,klusterlet.name=a.b"}, `klusterlet.name "a.b"`},
		{input{set: "klusterlet.mode=Hosted,klusterlet.clusterName="}, "klusterlet.clusterName is empty"},
		{input{set: "klusterlet.hubApiServerHostAlias.hostname=hub.test"}, "needs both hostname and ip"},
		{input{set: "images.tag=registry.test/a:1"}, "images.overrides.operatorImage"},
		{input{set: "images.repository=registry.test:5000/a:1"}, "move that to images.tag"},
		{input{set: "bootstrapSecretName=My_Hub"}, `bootstrapSecretName "My_Hub"`},
		{input{set: "bootstrapHubKubeConfig=./hub.kubeconfig"}, "--set-file bootstrapHubKubeConfig=FILE"},
		{input{file: "multiHubBootstrapHubKubeConfigs: [{name: a}, {name: a}]"}, "repeats a name"},
		{input{file: "multiHubBootstrapHubKubeConfigs: [{name: a, kubeconfig: x}]"}, "kubeconfig"},
		{input{file: "agent: {extraWorkRules: [{verbs: [get]}]}", set: "klusterlet.mode=Hosted"}, "aggregate-to-work"},
		// YAML has lost the spelling of these.
		{input{file: "images: {tag: 1e3}"}, "--set-string images.tag="},
		{input{file: "images: {tag: 1.10}"}, "--set-string images.tag="},
		{input{file: "images: {tag: 20261225}"}, "--set-string images.tag="},
		{input{file: "klusterlet: {clusterName: 010}"}, "--set-string klusterlet.clusterName="},
		{input{file: "klusterlet: {clusterName: no}"}, "--set-string klusterlet.clusterName="},
		{input{set: "klusterlet.clusterName=true"}, "--set-string klusterlet.clusterName="},
	} {
		t.Run(c.in.file+c.in.set, func(t *testing.T) {
			g := NewWithT(t)
			_, err := tryRender(g, c.in)
			g.Expect(err).To(MatchError(ContainSubstring(c.want)))
		})
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{"1", "123", "20261225", "1e3", "010", "true", "null"} {
		inputs := []input{{file: fmt.Sprintf("{images: {tag: %[1]q}, klusterlet: {clusterName: %[1]q}}", text)}}
		if text != "true" && text != "null" {
			inputs = append(inputs, input{set: fmt.Sprintf("images.tag=%[1]s,klusterlet.clusterName=%[1]s", text)})
		}
		for _, in := range inputs {
			out := render(t, in)
			out.g.Expect(out.klusterlet().Spec).To(And(HaveField("ClusterName", text), HaveField("ImagePullSpec", "localhost/klusterlet:"+text)))
		}
	}

	const awkward = "a\"b\\c, 'd': {{ e }}\n--- # f"
	out := render(t, input{file: fmt.Sprintf(`
agent: {proxy: {noProxy: %[1]q}}
controlPlaneNodeLabelSelector: %[1]q
klusterlet: {registrationConfiguration: {clusterAnnotations: {note: %[1]q}}}`, awkward)})
	out.g.Expect(out.klusterlet().Annotations).To(ContainElement(awkward))
	out.g.Expect(out.klusterlet().Spec.RegistrationConfiguration.ClusterAnnotations).To(HaveKeyWithValue("note", awkward))
	out.g.Expect(operatorContainer(out).Args).To(ContainElement("--control-plane-node-label-selector=" + awkward))
}

func TestNumberInQuotes(t *testing.T) {
	out := render(t, input{file: `replicaCount: "2"`})
	out.g.Expect(object[appsv1.Deployment](out, "Deployment/klusterlet").Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
}

func TestImages(t *testing.T) {
	version := loadChart(NewWithT(t)).AppVersion()
	for _, c := range []struct {
		set, operator, registration, work string
		warns                             bool
	}{
		{set: "", operator: "localhost/klusterlet:" + version},
		{set: "images.repository=r.test:5000/k,images.tag=v2", operator: "r.test:5000/k:v2"},
		{set: "images.overrides.operatorImage=r.test/k@sha256:00", operator: "r.test/k@sha256:00"},
		{set: "images.registry=r.test,images.overrides.operatorImage=k:1", operator: "k:1"},
		{set: "images.overrides.operatorImage=k:1,images.overrides.workImage=r.test/work:2", operator: "k:1", work: "r.test/work:2", warns: true},
		{"images.registry=r.test", "r.test/registration-operator:" + version, "r.test/registration:" + version, "r.test/work:" + version, true},
		{"images.registry=r.test,images.tag=v1", "r.test/registration-operator:v1", "r.test/registration:v1", "r.test/work:v1", true},
	} {
		t.Run(c.set, func(t *testing.T) {
			out := render(t, input{set: c.set})
			out.g.Expect(operatorContainer(out)).To(And(
				HaveField("Image", c.operator),
				HaveField("Env", ContainElement(corev1.EnvVar{Name: "KLUSTERLET_IMAGE", Value: c.operator}))))
			out.g.Expect(out.klusterlet().Spec).To(And(
				HaveField("ImagePullSpec", c.operator),
				HaveField("RegistrationImagePullSpec", cmp.Or(c.registration, c.operator)),
				HaveField("WorkImagePullSpec", cmp.Or(c.work, c.operator))))
			out.g.Expect(strings.Contains(out.notes, "WARNING: the images.* values")).To(Equal(c.warns), out.notes)
		})
	}
}

// `helm upgrade --reuse-values` from the reference implementation's chart has none of our defaults.
func TestAbsentValues(t *testing.T) {
	out := render(t, input{defaults: "klusterlet: {create: true}"})
	out.g.Expect(out.names()).To(Equal(render(t, input{}).names()))
	out.g.Expect(object[appsv1.Deployment](out, "Deployment/klusterlet").Spec.Replicas).To(HaveValue(BeEquivalentTo(1)))

	for key := range loadChart(out.g).Values {
		render(t, input{set: key + "=null"})
	}
	render(t, input{set: "global.anything=1"})
}

func TestReferenceValues(t *testing.T) {
	dir := os.Getenv("OCM_CHART_DIR")
	if dir == "" {
		t.Skip("OCM_CHART_DIR is not set")
	}
	g := NewWithT(t)
	values, err := chartutil.ReadValuesFile(filepath.Join(dir, "values.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	text, err := values.YAML()
	g.Expect(err).NotTo(HaveOccurred())
	for _, in := range []input{{file: text}, {defaults: text}} {
		g.Expect(render(t, in).notes).To(ContainSubstring("WARNING: the images.* values"))
	}
}

func operatorContainer(out *output) corev1.Container {
	return object[appsv1.Deployment](out, "Deployment/klusterlet").Spec.Template.Spec.Containers[0]
}
