package source

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"example.com/klusterlet/test/stored"
)

// Another digest would count as an edit, which ends a detach and a cool-down.
func TestBootstrapSecretHasTheStoredDigest(t *testing.T) {
	s := &Source{changed: func() {}}
	s.publishSecret(stored.Load[corev1.Secret](t, "v1/bootstrap-secret").Data)
	want := stored.Load[corev1.Secret](t, "v1/pending-keys-bootstrap").Data["bootstrap.219cb3d9.occasion"]
	if got := s.Snapshot(); got.Failure != nil || got.Digest != string(want) {
		t.Errorf("the digest is %s, want %s: %v", got.Digest, want, got.Failure)
	}
}
