package csr

import (
	"context"
	"crypto/x509/pkix"
	"testing"

	"github.com/google/go-cmp/cmp"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/test/stored"
)

// readOnlySecret panics at a write, which is what a new key would need.
type readOnlySecret struct {
	typed.Secrets
	secret *corev1.Secret
}

func (s readOnlySecret) Get(_ context.Context, name string, _ metav1.GetOptions) (*corev1.Secret, error) {
	if name != s.secret.Name {
		return &corev1.Secret{}, nil
	}
	return s.secret, nil
}

type acceptingHub struct{ hub.Cluster }

func (acceptingHub) CreateCSR(context.Context, *certificatesv1.CertificateSigningRequest) error {
	return nil
}

func TestStoredKeysResumeTheirCSRs(t *testing.T) {
	const group = "system:open-cluster-management:cluster:edge2:addon:viewer"
	for name, e := range map[string]struct {
		keys, retryKey string
		request        Request
	}{
		"v1/csr-bootstrap": {"v1/pending-keys-bootstrap", "ced0b267c1d0346e",
			forAgent(auth.Identity{Cluster: "edge1", Agent: "4zk7j"}, &remote.Kubeconfig{}, "bootstrap.219cb3d9")},
		"v1/csr-rotation": {"v1/pending-keys-renewals", "",
			forAgent(auth.Identity{Cluster: "edge2", Agent: "77cd4bd7-5afc-4a8f-8eb8-a1378ad7bbc6"}, &remote.Kubeconfig{}, "rotation")},
		"v1/csr-addon": {"v1/pending-keys-renewals", "", Request{
			Slot: "addon.c293980cb39c5899", NamePrefix: "addon-edge2-viewer-", Signer: certificatesv1.KubeAPIServerClientSignerName,
			Subject: pkix.Name{CommonName: group + ":agent:viewer", Organization: []string{group}},
		}},
	} {
		keys := &Keys{Secrets: readOnlySecret{secret: stored.Load[corev1.Secret](t, e.keys)}}
		held, err := keys.get(t.Context(), e.request.Slot, "another", false)
		if err != nil || held.retryKey != e.retryKey {
			t.Fatalf("%s: the key was made for %q, %v", name, held.retryKey, err)
		}
		got, err := Driver{}.submit(t.Context(), acceptingHub{}, e.request, held.key)
		if want := stored.Load[certificatesv1.CertificateSigningRequest](t, name).Name; err != nil || got != want {
			t.Errorf("%s: requested %s, want %s: %v", name, got, want, err)
		}
	}
}

func TestStoredHubSecretsAreReadAndWrittenTheSame(t *testing.T) {
	for name, want := range map[string]struct {
		identity auth.Identity
		caFile   string
	}{
		"v1/hub-secret":         {auth.Identity{Cluster: "edge1", Agent: "4zk7j"}, ""},
		"v1/hub-secret-ca-file": {auth.Identity{Cluster: "edge2", Agent: "77cd4bd7-5afc-4a8f-8eb8-a1378ad7bbc6"}, "ca.crt"},
	} {
		data := stored.Load[corev1.Secret](t, name).Data
		c, err := Driver{}.Decode(data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if k := c.Kubeconfig; c.Identity != want.identity || k.Server != "https://127.0.0.1:18278" || k.ClusterName != "hub" || k.CAFile != want.caFile || len(k.CAData) == 0 {
			t.Errorf("%s: read %+v on %s (%s), with %d bytes of CA from %q", name, c.Identity, k.Server, k.ClusterName, len(k.CAData), k.CAFile)
		}
		again, err := c.Encode("/spoke/hub-kubeconfig")
		if diff := cmp.Diff(data, again); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}
