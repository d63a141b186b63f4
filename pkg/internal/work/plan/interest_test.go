package plan

import (
	"testing"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

func TestInterestIn(t *testing.T) {
	const otherGroup = `{apiVersion: other.test/v1, kind: ConfigMap, metadata: {name: a, namespace: ns}}`
	for name, c := range map[string]struct {
		manifest, spec            string
		unbound, waiting, sameUID bool
		want                      Interest
	}{
		"the same object":                   {manifest: configMap, want: Owns},
		"before its turn":                   {manifest: configMap, waiting: true, want: Pending},
		"orphaned":                          {manifest: configMap, spec: orphanAll, want: Orphans},
		"read":                              {manifest: configMap, spec: strategy("{type: ReadOnly}"), want: Observes},
		"another kind":                      {manifest: secret, waiting: true, want: NoInterest},
		"in a group that is not served":     {manifest: otherGroup, unbound: true, want: Owns},
		"in another group, before its turn": {manifest: otherGroup, waiting: true, want: Pending},
		"which serves another object":       {manifest: otherGroup, want: NoInterest},
		"or the same":                       {manifest: otherGroup, sameUID: true, want: Owns},
	} {
		work := workWith(t, c.manifest, c.spec)
		m := bound(work)
		if c.unbound {
			m = manifest.Parse(&work.Spec)[0]
		}
		candidate := Candidate{Manifest: m, Work: work, Attempted: !c.waiting, SameUID: c.sameUID}
		if got := candidate.InterestIn(object.ID{Resource: "configmaps", Namespace: "ns", Name: "a"}); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
