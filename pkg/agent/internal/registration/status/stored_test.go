package status

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"example.com/klusterlet/test/stored"
)

func TestStoredNamespaceIsKnownAsManaged(t *testing.T) {
	labels := stored.Load[corev1.Namespace](t, "v1/managed-namespace").Labels
	if label := namespaceLabel("https://127.0.0.1:18278"); labels[label] != "true" {
		t.Errorf("%s is not among %v", label, labels)
	}
}
