package reconcile

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/test/stored"
)

func TestStoredMarksOnKlusterletsAreKnown(t *testing.T) {
	k := stored.Load[operatorv1.Klusterlet](t, "v1/klusterlet-hosted-deleting")
	if diff := cmp.Diff([]string{cleanupFinalizer, hostedFinalizer}, k.Finalizers); diff != "" {
		t.Error(diff)
	}
	if got := k.Annotations[failingSince]; got != "2026-12-26T09:18:05Z" {
		t.Errorf("failing since %q", got)
	}
}

func TestStoredObjectsAreKnownAsOurs(t *testing.T) {
	load := func(name string) *metav1.PartialObjectMetadata {
		return stored.Load[metav1.PartialObjectMetadata](t, name)
	}
	l := names.LayoutOf(stored.Load[operatorv1.Klusterlet](t, "v1/klusterlet"))
	for name, want := range map[string]string{
		"v1/operator-namespace": l.AgentNamespace(), "v1/operator-deployment": l.Work().Deployment, "v1/operator-account": l.Work().Account,
	} {
		if got := load(name); got.Name != want || names.Owner(got.Labels) != "klusterlet" {
			t.Errorf("%s: read %s of %q, want %s", name, got.Name, names.Owner(got.Labels), want)
		}
	}
	if got := load("v1/lease").Name; got != l.Work().Lease {
		t.Errorf("the lease was %s, and is %s", got, l.Work().Lease)
	}
	if load("v1/operator-namespace").Labels[names.NamespaceLabel] != "klusterlet" || load("v1/operator-crd").Labels[names.CRDLabel] != "true" {
		t.Error("the namespace or the CRD lacks the label that it is found by")
	}

	copied := load("v1/operator-copy")
	copied.Labels = nil // It would be known by these too.
	local := (&watches{}).localCopier()
	local.Serves = func(string) bool { return false }
	if !local.Made(copied) {
		t.Errorf("the copy is not known by %v", copied.Annotations)
	}

	hostedCopy := load("v1/operator-copy-hosted")
	hostedCopy.Labels = nil
	hosted := &pass{k: operatorapi.Klusterlet{Klusterlet: &operatorv1.Klusterlet{Name: "hosted"}}, layout: names.Layout{Hosted: true}}
	if !hosted.managedCopier().Made(hostedCopy) || local.Made(hostedCopy) {
		t.Errorf("a hosted Klusterlet's copy is not told from the operator's by %v", hostedCopy.Annotations)
	}
}
