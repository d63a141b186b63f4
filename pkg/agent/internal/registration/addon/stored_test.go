package addon

import (
	"maps"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/auth/csr"
	"example.com/klusterlet/test/stored"
)

func viewerIssuer(cluster, namespace string, hosted bool) *issuer {
	addOn := &addonv1beta1.ManagedClusterAddOn{
		ObjectMeta: metav1.ObjectMeta{Name: "viewer", Annotations: map[string]string{addonv1beta1.HostingClusterNameAnnotationKey: "edge1"}},
		Status:     addonv1beta1.ManagedClusterAddOnStatus{Namespace: namespace, Registrations: []addonv1beta1.RegistrationConfig{{Type: addonv1beta1.KubeClient}}},
	}
	return &issuer{config: &Config{Cluster: cluster}, registration: registrations(addOn, cluster, DriverCSR, hosted)[0]}
}

// readerIssuers are for a token, and for a custom signer.
func readerIssuers() (token, signed *issuer) {
	addOn := &addonv1beta1.ManagedClusterAddOn{
		ObjectMeta: metav1.ObjectMeta{Name: "reader"},
		Status: addonv1beta1.ManagedClusterAddOnStatus{Namespace: "default", Registrations: []addonv1beta1.RegistrationConfig{
			{Type: addonv1beta1.KubeClient},
			{Type: addonv1beta1.CustomSigner, CustomSigner: &addonv1beta1.CustomSignerConfig{SignerName: "example.test/signer"}},
		}},
	}
	config, both := &Config{Cluster: "edge1"}, registrations(addOn, "edge1", DriverToken, false)
	return &issuer{config: config, registration: both[0]}, &issuer{config: config, registration: both[1]}
}

func TestStoredSecretsAreKeptAndWrittenTheSame(t *testing.T) {
	token, signed := readerIssuers()
	for name, e := range map[string]struct {
		hubSecret string
		issuer    *issuer
	}{
		"v1/addon-secret":               {"v1/hub-secret", viewerIssuer("edge1", "default", false)},
		"v1/addon-secret-hosted":        {"v1/hub-secret-ca-file", viewerIssuer("edge2", "hosted", true)},
		"v1/addon-secret-token":         {"v1/addon-hub-secret", token},
		"v1/addon-secret-custom-signer": {"v1/addon-hub-secret", signed},
	} {
		agent, err := csr.Driver{}.Decode(stored.Load[corev1.Secret](t, e.hubSecret).Data)
		if err != nil {
			t.Fatal(err)
		}
		s := stored.Load[corev1.Secret](t, name)
		due, _ := certificateDue(s, e.issuer.registration, time.Time{})
		if e.issuer == token {
			due, _ = tokenDue(s, string(stored.Load[corev1.ServiceAccount](t, "v1/addon-account").UID))
		}
		if due.IsZero() || !fromHub(s, agent, &auth.InUse{}) {
			t.Errorf("%s would be replaced", name)
		}

		mutateSecret, err := e.issuer.secretMutator(agent)
		if err != nil {
			t.Fatal(err)
		}
		again := s.DeepCopy()
		again.Labels, again.Annotations = nil, nil
		maps.DeleteFunc(again.Data, func(key string, _ []byte) bool { return key != "tls.crt" && key != "tls.key" && key != "token" })
		mutateSecret(again)
		if diff := cmp.Diff(s, again); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestStoredPendingKeyIsFound(t *testing.T) {
	slot := viewerIssuer("edge2", "hosted", true).keySlot()
	if stored.Load[corev1.Secret](t, "v1/pending-keys-renewals").Data[slot+".key"] == nil {
		t.Errorf("no key is stored as %s", slot)
	}
}
