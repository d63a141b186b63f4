package eviction

import (
	"testing"
	"time"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/stored"
)

func TestStoredEvictionGoesOnWhereItWas(t *testing.T) {
	applied := stored.Load[workv1.AppliedManifestWork](t, "v1/applied-work-evicting")
	progress := (&Clock{Grace: time.Minute}).Count(applied.Name, "shop-jobs", Counted(applied))
	if progress.Due || progress.Counted != 6*time.Second {
		t.Errorf("the progress is %+v, want 6s counted", progress)
	}
	if again := FormatCounted(applied, progress.Counted); again != applied.Annotations[Annotation] {
		t.Errorf("it would be written as %q, not %q", again, applied.Annotations[Annotation])
	}
}
