package store

import (
	"testing"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

func TestSpecHashIncludesExpectedOwnerOnlyIfSet(t *testing.T) {
	work := &workv1.ManifestWork{}
	work.UID, work.Generation = "uid", 2
	manifest.SetConfigs(work, []manifest.WireConfig{{}})
	// This is the input from which earlier releases computed the hashes that they stored.
	storedHash := object.HashOf([]byte(`["uid",2,{"workload":{},"manifestConfigs":[{"resourceIdentifier":{"group":"","resource":"","name":"","namespace":""}}]}]`))
	if actual := SpecHash(work); actual != storedHash {
		t.Errorf("SpecHash() without expectedOwner = %x, expected %x", actual, storedHash)
	}
	manifest.SetConfigs(work, []manifest.WireConfig{{ExpectedOwner: &object.ExpectedOwner{AnnotationKey: "key", Value: "one"}}})
	if SpecHash(work) == storedHash {
		t.Error("SpecHash() ignores expectedOwner")
	}
}
