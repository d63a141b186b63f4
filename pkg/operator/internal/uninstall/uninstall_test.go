package uninstall

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
)

func TestToAwait(t *testing.T) {
	type list = []operatorv1.Klusterlet
	own := operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "own"}}
	other := operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "other"}}
	leaving := operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "leaving", DeletionTimestamp: &metav1.Time{}}}
	for name, c := range map[string]struct {
		release   Release
		all, want list
		refused   string
	}{
		"already gone":                         {release: Release{Klusterlet: "own", HasOperator: true}},
		"another is still being cleaned up":    {Release{Klusterlet: "own", HasOperator: true}, list{leaving, own}, list{leaving, own}, ""},
		"others do not depend on this release": {Release{Klusterlet: "own"}, list{leaving, other, own}, list{own}, ""},
		"another needs the operator":           {Release{Klusterlet: "own", HasOperator: true}, list{other, own}, nil, "(other)"},
		"the release is only the operator":     {Release{HasOperator: true}, list{own, other}, nil, "(other, own)"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			awaited, err := toAwait(c.release, c.all)
			g.Expect(awaited).To(Equal(c.want))
			if c.refused == "" {
				g.Expect(err).NotTo(HaveOccurred())
			} else {
				g.Expect(err).To(MatchError(ContainSubstring(c.refused)))
			}
		})
	}
}
