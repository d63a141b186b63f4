package operator_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"pgregory.net/rapid"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator"
)

// awkward draws text that is rich in what YAML, templates, CSV, flags and the kubelet give a meaning.
func awkward(extra ...string) *rapid.Generator[string] {
	pieces := append([]string{`"`, `'`, ",", "=", ":", "#", "{{", "}}", "$", "$$", "$(POD_NAME)", `\`, "--", "a", "é", "null"}, extra...)
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), func(parts []string) string { return strings.Join(parts, "") })
}

// expand does what the kubelet does to an argument or a variable.
func expand(text string) string {
	return regexp.MustCompile(`\$\$|\$\(POD_NAME\)`).ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		return "the-pod"
	})
}

func TestStringsArriveAsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, word := awkward(" ", "\n", "\r", "\r\n", "\t", "\n---\n"), awkward()
		key := rapid.Map(rapid.StringMatching(`[a-c]{1,2}`), func(name string) string { return "agent.open-cluster-management.io/" + name })
		urls := rapid.SliceOfN(rapid.Map(word, func(query string) string { return "https://a.test/?" + query }), 0, 3).Draw(t, "urls")
		config := &operatorv1.RegistrationConfiguration{
			ClusterAnnotations: rapid.MapOfN(key, rapid.OneOf(text, rapid.Just("")), 0, 3).Draw(t, "annotations"),
			ClusterClaimConfiguration: &operatorv1.ClusterClaimConfiguration{
				ReservedClusterClaimSuffixes: rapid.SliceOfN(text, 0, 3).Draw(t, "suffixes"),
			},
		}
		k := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "k"}, Spec: operatorv1.KlusterletSpec{
			ImagePullSpec:             word.Draw(t, "image"),
			RegistrationConfiguration: config,
			NodePlacement:             operatorv1.NodePlacement{Tolerations: []corev1.Toleration{{Value: text.Draw(t, "toleration")}}},
			DeployOption: operatorv1.KlusterletDeployOption{
				Mode:                 rapid.SampledFrom([]operatorv1.InstallMode{"Hosted", "SingletonHosted"}).Draw(t, "mode"),
				ReportHostingCluster: operatorv1.ReportHostingClusterModeEnable,
				Hosted:               &operatorv1.KlusterletHostedConfiguration{ManagementClusterName: text.Draw(t, "host")},
			},
		}}
		k.Spec.RegistrationImagePullSpec = k.Spec.ImagePullSpec
		for _, url := range urls {
			k.Spec.ExternalServerURLs = append(k.Spec.ExternalServerURLs, operatorv1.ServerURL{URL: url, CABundle: []byte("ca")})
		}

		original := k.DeepCopy()
		pod, first := renderRegistrationPod(t, k)
		if _, second := renderRegistrationPod(t, k); first != second {
			t.Fatalf("two renderings differ:\n%s", cmp.Diff(first, second))
		}

		flags := pflag.NewFlagSet("agent", pflag.ContinueOnError)
		flags.ParseErrorsAllowlist.UnknownFlags = true
		gotAnnotations := flags.StringToString("cluster-annotations", nil, "")
		gotSuffixes := flags.StringSlice("reserved-cluster-claim-suffixes", nil, "")
		gotURLs := flags.StringArray("spoke-external-server-urls", nil, "")
		var args []string
		for _, arg := range pod.Containers[0].Args[2:] {
			args = append(args, expand(arg))
		}
		if err := flags.Parse(args); err != nil || flags.NArg() > 0 {
			t.Fatalf("%q: error %v, stray arguments %q", args, err, flags.Args())
		}
		env := map[string]string{names.EnvExternalServerURLs: "null"}
		for _, variable := range pod.Containers[0].Env {
			env[variable.Name] = expand(variable.Value)
		}
		var gotServers []operatorv1.ServerURL
		if err := json.Unmarshal([]byte(env[names.EnvExternalServerURLs]), &gotServers); err != nil {
			t.Fatal(err)
		}

		for what, diff := range map[string]string{
			"the Klusterlet": cmp.Diff(original, k),
			"annotations":    cmp.Diff(config.ClusterAnnotations, *gotAnnotations, cmpopts.EquateEmpty()),
			"suffixes":       cmp.Diff(config.ClusterClaimConfiguration.ReservedClusterClaimSuffixes, *gotSuffixes, cmpopts.EquateEmpty()),
			"URLs":           cmp.Diff(urls, *gotURLs, cmpopts.EquateEmpty()),
			"servers":        cmp.Diff(k.Spec.ExternalServerURLs, gotServers),
			"host":           cmp.Diff(k.Spec.DeployOption.Hosted.ManagementClusterName, env[names.EnvHostingCluster]),
			"image":          cmp.Diff(k.Spec.ImagePullSpec, pod.Containers[0].Image),
			"tolerations":    cmp.Diff(k.Spec.NodePlacement.Tolerations, pod.Tolerations),
		} {
			if diff != "" {
				t.Errorf("%s changed on the way (-given +got):\n%s", what, diff)
			}
		}
	})
}

// renderRegistrationPod also returns all objects as JSON.
func renderRegistrationPod(t *rapid.T, k *operatorv1.Klusterlet) (corev1.PodSpec, string) {
	objects, err := operator.Render(k, operator.RenderOptions{})
	if err != nil {
		t.Fatal(err)
	}
	all, err := json.Marshal(objects)
	if err != nil {
		t.Fatal(err)
	}
	for _, obj := range objects {
		if obj.GetKind() == "Deployment" {
			var deployment appsv1.Deployment
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &deployment); err != nil {
				t.Fatal(err)
			}
			return deployment.Spec.Template.Spec, string(all)
		}
	}
	t.Fatal("no Deployment")
	return corev1.PodSpec{}, ""
}
