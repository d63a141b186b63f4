package operator_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/operator"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const image = "example.test/klusterlet:1"

func TestGolden(t *testing.T) {
	const everything, agents = "", "Deployment"
	oneNode := operator.RenderOptions{Nodes: 1, ControlPlaneNodes: 1}
	threeControlPlanes := operator.RenderOptions{Nodes: 5, ControlPlaneNodes: 3}
	for _, tc := range []struct {
		golden, input string
		options       operator.RenderOptions
		// kinds keeps a file to what its case is about.
		kinds string
	}{
		{"default", "default", oneNode, everything},
		{"default-ha", "default", threeControlPlanes, agents},
		{"default-with-workers", "default", operator.RenderOptions{Nodes: 4, ControlPlaneNodes: 1}, agents},
		{"singleton", "singleton", oneNode, everything},
		{"singleton-ha", "singleton", threeControlPlanes, agents},
		{"singleton-managed-control-plane", "singleton", operator.RenderOptions{Nodes: 4}, agents},
		{"hosted-managed", "hosted", operator.RenderOptions{Cluster: operator.ManagedCluster}, everything},
		{"hosted-management", "hosted", operator.RenderOptions{Nodes: 1, Cluster: operator.ManagementCluster}, everything},
		{"singleton-hosted", "singleton-hosted", threeControlPlanes, everything},
		{"every-field", "every-field", operator.RenderOptions{Nodes: 1, SyncLabels: true}, "CustomResourceDefinition Deployment NetworkPolicy"},
		{"grpc", "grpc", oneNode, agents},
		{"awsirsa", "awsirsa", oneNode, "ServiceAccount Deployment"},
		{"pod-identity", "pod-identity", oneNode, "ServiceAccount Deployment"},
	} {
		t.Run(tc.golden, func(t *testing.T) {
			tc.options.Image = image
			objects, err := operator.RenderUnstructured(readKlusterlet(t, tc.input), tc.options)
			if err != nil {
				t.Fatal(err)
			}
			var got bytes.Buffer
			for _, obj := range objects {
				if tc.kinds != everything && !strings.Contains(tc.kinds+" ", obj.GetKind()+" ") {
					continue
				}
				if obj.GetKind() == "CustomResourceDefinition" {
					delete(obj.Object, "spec") // generated, and checked where it is
				}
				text, err := yaml.Marshal(obj)
				if err != nil {
					t.Fatal(err)
				}
				got.WriteString("---\n")
				got.Write(text)
			}

			path := filepath.Join("testdata", "golden", tc.golden+".yaml")
			if *update {
				if err := os.WriteFile(path, got.Bytes(), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got.String()); diff != "" {
				t.Errorf("%s differs; if that is intended, run go test ./pkg/operator -update (-want +got):\n%s", path, diff)
			}
		})
	}
}

func readKlusterlet(t *testing.T, name string) *unstructured.Unstructured {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	if err != nil {
		t.Fatal(err)
	}
	k := &unstructured.Unstructured{}
	if err := yaml.UnmarshalStrict(data, k); err != nil {
		t.Fatal(err)
	}
	return k
}
