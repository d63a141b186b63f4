package plan

import (
	"testing"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/stored"
)

func TestStoredAppliedWorkHasTheSameName(t *testing.T) {
	applied := stored.Load[workv1.AppliedManifestWork](t, "v1/applied-work-shop")
	a := NewAgent("", "https://127.0.0.1:18278", "edge1")
	if a.HubHash != applied.Spec.HubHash || a.AppliedName("shop") != applied.Name {
		t.Errorf("the name is %s, want %s", a.AppliedName("shop"), applied.Name)
	}
}
