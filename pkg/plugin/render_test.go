package plugin_test

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

const uid = "11111111-2222-3333-4444-555555555555"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(name string) string { return string(must(os.ReadFile("testdata/" + name))) }

func toJSON(text string) string { return string(must(yaml.YAMLToJSON([]byte(text)))) }

func rendered(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	got := run(t, stdin, append([]string{"render"}, args...)...)
	if got.code != 0 || got.errOut != "" {
		t.Fatalf("code %d: %s", got.code, got.errOut)
	}
	return got.out
}

func TestRenderReadsFilesAsPeopleSaveThem(t *testing.T) {
	clean := sample("klusterlet.yaml")
	want := rendered(t, "", "-f", "testdata/klusterlet.yaml")
	// The QPS is a default of the CRD, which the operator gets from the API server.
	for _, part := range []string{"--spoke-cluster-name=edge1", "--agent-id=" + uid, "Zürich", "--status-sync-interval=30s", "--kube-api-qps=50"} {
		if !strings.Contains(want, part) {
			t.Errorf("the output lacks %s", part)
		}
	}
	const other = "apiVersion: v1\nkind: Namespace\nmetadata: {name: other}\n"
	stored := strings.Replace(clean, "metadata:\n", `metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  finalizers: [operator.open-cluster-management.io/klusterlet-cleanup]
  generation: 3
  resourceVersion: "812"
  managedFields: [{manager: helm, operation: Update, fieldsType: FieldsV1, fieldsV1: {"f:spec": {}}}]
`, 1) + "status: {observedGeneration: 3, fromTheFuture: true}\n"
	for name, text := range map[string]string{
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":               "\ufeff" + clean,
		"UTF-16":            must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"several documents": "---\n# nothing\n---\n" + other + "--- # the Klusterlet\n" + clean + "---\n",
		"JSON":              "\t" + toJSON(clean),
		"JSON values":       toJSON(other) + "\n" + toJSON(clean),
		"List":              "apiVersion: v1\nkind: List\nitems:\n- " + toJSON(other) + "\n- " + toJSON(clean),
		"KlusterletList":    `{"kind":"KlusterletList","items":[` + toJSON(clean) + "]}",
		"kubectl get":       stored,
		"null fields":       clean + "  nodePlacement:\n  namespace: null\n",
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, rendered(t, text, "-f", "-")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRenderNamesWhatIsWrong(t *testing.T) {
	clean := sample("klusterlet.yaml")
	edit := func(from, to string) string { return strings.Replace(clean, from, to, 1) }
	for _, tc := range []struct{ flag, text, want string }{
		{"-f", edit("clusterName", "clustername"), `unknown field "spec.clustername"`},
		{"-f", edit("spec:", "specs:"), `unknown field "specs"`},
		{"-f", edit("edge1", "123"), "spec.clusterName must be of type string"},
		{"-f", edit("edge1", "Edge_1"), "spec.clusterName"},
		{"-f", edit("Singleton", "Single"), "spec.deployOption.mode"},
		{"-f", edit("30s", "30 s"), "spec.workConfiguration.statusSyncInterval"},
		{"-f", edit("30s", "9999999999h"), "spec.workConfiguration.statusSyncInterval"},
		{"-f", edit("name: klusterlet", "labels: {a: 1}"), "metadata.labels.a"},
		{"-f", edit("  name: klusterlet\n", ""), "metadata.name"},
		{"-f", clean + "  resourceRequirement: {resourceRequirements: {limits: {memory: 1 GB}}}\n", "limits.memory"},
		{"-f", clean + "  externalServerURLs: [{url: http://edge1}]\n", "spec.externalServerURLs[0]"},
		{"-f", clean + "  clusterName: edge2\n", `key "clusterName" already set`},
		{"-f", strings.Replace(toJSON(clean), `"clusterName"`, `"clusterName":"a","clusterName"`, 1), `duplicate field "spec.clusterName"`},
		{"-f", edit("/v1", "/v2"), "apiVersion must be"},
		{"-f", edit("kind: Klusterlet", "kind: Klusterlett"), `not "Klusterlett"`},
		{"-f", clean + "---\n" + clean, "two Klusterlets named klusterlet"},
		{"-f", clean + "---\na: [", "standard input, document 2"},
		{"-f", "kind: Secret\n", `only the kinds ["Secret"]`},
		{"-f", "", "has no objects"},
		{"-f", "hello", "not a Kubernetes object"},
		{"-f", sample("values.yaml"), "give them with --values"},
		{"--values", clean, "give it with -f"},
		{"--values", "password: *s3cr3t", "input is not valid YAML or JSON: a value starts with *"},
		{"--values", "- a", "not a map of chart values"},
		{"--values", "klusterlet: {clustername: a}", "clustername"},
		{"--values", "klusterlet: {clusterName: Edge_1}", "klusterlet.clusterName"},
		{"--values", "klusterlet: {workConfiguration: {typo: 1}}", "typo"},
		{"--values", "klusterlet: {create: false}", "klusterlet.create is false"},
	} {
		if got := run(t, tc.text, "render", tc.flag, "-"); got.code != 1 || got.out != "" || !strings.Contains(got.errOut, tc.want) {
			t.Errorf("want %q, got code %d and %s", tc.want, got.code, got.errOut)
		}
	}
}

func TestRenderRefusesEndlessInput(t *testing.T) {
	for _, flag := range []string{"-f", "--values"} {
		if got := runAs(t, "kubectl-klusterlet", rand.Reader, "render", flag, "-"); got.code != 1 || !strings.Contains(got.errOut, "larger than 4 MiB") {
			t.Errorf("%s: got %+v", flag, got)
		}
	}
}

func TestRenderFromValues(t *testing.T) {
	want := rendered(t, "", "-f", "testdata/klusterlet.yaml")
	if diff := cmp.Diff(want, rendered(t, "USER-SUPPLIED VALUES:\r\n"+sample("values.yaml"), "--values", "-", "--uid", uid)); diff != "" {
		t.Errorf("the values and the Klusterlet that they make differ:\n%s", diff)
	}
	got := rendered(t, "enableSyncLabels: true\nklusterlet: {clusterName: edge2, labels: {team: blue}}", "--values", "testdata/values.yaml", "--values", "-", "--uid", uid)
	for _, part := range []string{"--spoke-cluster-name=edge2", "--status-sync-interval=30s", "team: blue"} {
		if !strings.Contains(got, part) {
			t.Errorf("two files together lack %s", part)
		}
	}
	if got := run(t, "", "render", "--values", "-"); got.code != 0 || !strings.Contains(got.errOut, "--uid") {
		t.Errorf("no values: code %d, %s", got.code, got.errOut)
	}
}

func TestRenderFollowsTheTopology(t *testing.T) {
	for flags, want := range map[string][]string{
		"":                                  {"replicas: 1", "lease-duration=200s"},
		"--nodes 3":                         {"replicas: 1", "lease-duration=137s"},
		"--nodes 3 --control-plane-nodes 0": {"replicas: 1", "lease-duration=137s"},
		"--control-plane-nodes 3":           {"replicas: 3", "lease-duration=137s"},
	} {
		got := rendered(t, sample("klusterlet.yaml"), append(strings.Fields(flags), "-f", "-")...)
		for _, part := range want {
			if !strings.Contains(got, part) {
				t.Errorf("%q: the output lacks %s", flags, part)
			}
		}
	}
}

func TestRenderPrintsSharedObjectsOnce(t *testing.T) {
	hosted := strings.Replace(sample("klusterlet.yaml"), "Singleton", "SingletonHosted", 1)
	two := hosted + "---\n" + strings.Replace(hosted, "name: klusterlet", "name: second", 1)
	for side, want := range map[string][2]int{"managed": {2, 0}, "management": {0, 2}} {
		var list unstructured.UnstructuredList
		if err := json.Unmarshal([]byte(rendered(t, two, "-f", "-", "--for", side, "-o", "json")), &list); err != nil {
			t.Fatal(err)
		}
		kinds := map[string]int{}
		for _, item := range list.Items {
			kinds[item.GetKind()]++
		}
		if got := [2]int{kinds["CustomResourceDefinition"], kinds["Deployment"]}; got != want {
			t.Errorf("%s: got %v CRDs and Deployments, want %v", side, got, want)
		}
	}
}

// FuzzRender checks that any input gives either objects or an error, and never a part of the objects.
func FuzzRender(f *testing.F) {
	clean := sample("klusterlet.yaml")
	f.Add(clean, false)
	f.Add(`{"kind":"List","items":[`+toJSON(clean)+"]}", false)
	f.Add(clean+"  externalServerURLs: [{url: 'https://a', caBundle: YQ==}]\n  nodePlacement: {tolerations: [{key: a}]}\n---\n", false)
	f.Add(sample("values.yaml"), true)
	f.Fuzz(func(t *testing.T, text string, values bool) {
		got := run(t, text, "render", map[bool]string{false: "-f", true: "--values"}[values], "-", "-o", "json")
		if worked := got.code == 0 && json.Valid([]byte(got.out)); !worked && (got.code != 1 || got.out != "" || got.errOut == "") {
			t.Fatalf("got %+v", got)
		}
	})
}
