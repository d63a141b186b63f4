package inventory

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	fixtures "example.com/klusterlet/test/stored"
)

func TestStoredInventoriesMatchTheirWorksAndAreWrittenTheSame(t *testing.T) {
	for name, objects := range map[string]int{"shop": 13, "shop-jobs": 2} {
		applied := fixtures.Load[workv1.AppliedManifestWork](t, "v1/applied-work-"+name)
		l := Read(applied)
		if l.Cluster != "edge1" || len(l.Entries) != objects {
			t.Errorf("%s: read %d objects of cluster %q", name, len(l.Entries), l.Cluster)
		}

		work := fixtures.Load[workv1.ManifestWork](t, "v1/work-"+name)
		for _, m := range manifest.Parse(&work.Spec) {
			resource, _ := meta.UnsafeGuessKindToResource(m.Kind)
			m.Bind(resource, m.Ref.Namespace != "", work)
			got := l.Entries[m.Ref.ID()]
			want := Entry{Version: "v1", UID: got.UID, ManifestHash: object.HashOf(m.Raw), Orphaned: m.Ref.Name == "orphaned", Complete: m.Kind.Kind == "Job", Annotated: true}
			if got != want || got.UID == "" {
				t.Errorf("%s: read %+v, want %+v with a UID", m.Ref, got, want)
			}
		}

		if diff := cmp.Diff(applied.Annotations[Annotation], l.Encode()) + cmp.Diff(applied.Status.AppliedResources, l.Resources()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
