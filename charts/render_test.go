package charts_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/strvals"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/charts"
)

// input is what a user gives Helm.
type input struct {
	file, set string
	// defaults replaces the chart's values.yaml, as `helm upgrade --reuse-values` does.
	defaults string
}

type output struct {
	g *WithT
	// documents are keyed by "Kind/name".
	documents map[string]string
	notes     string
}

func loadChart(g *WithT) *chart.Chart {
	var files []*loader.BufferedFile
	g.Expect(fs.WalkDir(charts.FS, "klusterlet", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := charts.FS.ReadFile(path)
		files = append(files, &loader.BufferedFile{Name: strings.TrimPrefix(path, "klusterlet/"), Data: data})
		return err
	})).To(Succeed())
	c, err := loader.LoadFiles(files)
	g.Expect(err).NotTo(HaveOccurred())
	return c
}

func tryRender(g *WithT, in input) (*output, error) {
	c := loadChart(g)
	values, err := chartutil.ReadValues([]byte(in.file))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strvals.ParseInto(in.set, values)).To(Succeed())
	if in.defaults != "" {
		c.Values, err = chartutil.ReadValues([]byte(in.defaults))
		g.Expect(err).NotTo(HaveOccurred())
	}
	top, err := chartutil.ToRenderValues(c, values, chartutil.ReleaseOptions{Name: "release", Namespace: "ocm", IsInstall: true}, nil)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(c, top)
	if err != nil {
		return nil, err
	}
	const notes = "klusterlet/templates/NOTES.txt"
	out := &output{g: g, documents: map[string]string{}, notes: files[notes]}
	delete(files, notes)
	for _, text := range files {
		for document := range strings.SplitSeq(text, "\n---") {
			var object metav1.PartialObjectMetadata
			g.Expect(yaml.Unmarshal([]byte(document), &object)).To(Succeed(), document)
			if key := object.Kind + "/" + object.Name; object.Kind != "" {
				g.Expect(out.documents).NotTo(HaveKey(key))
				out.documents[key] = document
			}
		}
	}
	return out, nil
}

func render(t *testing.T, in input) *output {
	t.Helper()
	g := NewWithT(t)
	out, err := tryRender(g, in)
	g.Expect(err).NotTo(HaveOccurred())
	return out
}

func (o *output) names() []string { return slices.Sorted(maps.Keys(o.documents)) }

// object decodes strictly, so a misplaced field or a number in the place of a string fails.
func object[T any](o *output, key string) *T {
	o.g.ExpectWithOffset(1, o.names()).To(ContainElement(key))
	// Going through JSON keeps the YAML library from turning numbers into strings for us.
	data, err := yaml.YAMLToJSONStrict([]byte(o.documents[key]))
	o.g.Expect(err).NotTo(HaveOccurred())
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	into := new(T)
	o.g.ExpectWithOffset(1, decoder.Decode(into)).To(Succeed())
	return into
}

func (o *output) klusterlet() *operatorv1.Klusterlet {
	return object[operatorv1.Klusterlet](o, "Klusterlet/klusterlet")
}
