package manifest

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
)

func TestParseNamesWhatIsMalformed(t *testing.T) {
	for raw, want := range map[string]string{
		`[]`: "cannot unmarshal",
		`{"apiVersion":"v1","metadata":{"name":"a"}}`:                               "kind is missing",
		`{"apiVersion":"a/b/c","kind":"K","metadata":{"name":"a"}}`:                 "apiVersion",
		`{"apiVersion":"v1","kind":"K","metadata":{"generateName":"a"}}`:            "name is missing",
		`{"apiVersion":"v1","kind":"K","metadata":{"name":"../secrets/a"}}`:         "metadata.name",
		`{"apiVersion":"v1","kind":"K","metadata":{"name":"a","namespace":".."}}`:   "metadata.namespace",
		`{"apiVersion":"v1","kind":"K","metadata":{"name":"a","labels":{"v":1.0}}}`: "labels",
	} {
		spec := &workv1.ManifestWorkSpec{}
		spec.Workload.Manifests = []workv1.Manifest{{RawExtension: runtime.RawExtension{Raw: []byte(raw)}}}
		if err := Parse(spec)[0].Err; !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", raw, err, want)
		}
	}
}

func TestWildcards(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"", "", true}, {"*", "", true}, {"a", "ab", false}, {"a*", "ab", true}, {"*b", "ab", true}, {"a*a", "a", false},
		{"a*b*c", "a-b-b-c", true}, {"a*b*c", "a-c", false}, {"a.b", "axb", false}, {"a?", "ab", false},
	} {
		if got := matches(c.pattern, c.name); got != c.want {
			t.Errorf("matches(%q, %q) = %t", c.pattern, c.name, got)
		}
	}
}
