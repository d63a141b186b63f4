package revision

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/operator/internal/tlsprofile"
	"example.com/klusterlet/test/stored"
)

func loadRecord(t *testing.T, name string) Record {
	t.Helper()
	data := stored.Load[corev1.ConfigMap](t, name).Data["v1.json"]
	record, err := Decode([]byte(data))
	NewWithT(t).Expect(json.Marshal(record)).To(MatchJSON(data), "%s, read with the error %v", name, err)
	return record
}

func loadKlusterlet(t *testing.T) operatorapi.Klusterlet {
	t.Helper()
	k, err := operatorapi.Decode(stored.Load[unstructured.Unstructured](t, "v2/klusterlet-rolled-back"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return k
}

func TestStoredRevisionsKeepTheirIDs(t *testing.T) {
	for _, name := range []string{"v2/revisions-confirmed", "v2/revisions-trial", "v2/revisions-rolled-back"} {
		record := loadRecord(t, name)
		running := record.Running()
		NewWithT(t).Expect(New(running.Klusterlet(loadKlusterlet(t)), running.OwnImage, running.Templates, false).ID).To(Equal(running.ID), name)
	}
}

func TestStoredRollbackStandsUntilTheKlusterletChanges(t *testing.T) {
	g := NewWithT(t)
	record, k := loadRecord(t, "v2/revisions-rolled-back"), loadKlusterlet(t)
	profile, err := tlsprofile.Parse(stored.Load[corev1.ConfigMap](t, "v2/tls-profile").Data)
	g.Expect(err).NotTo(HaveOccurred())
	labels := map[string]string{names.OwnerLabel: k.Name, "app.kubernetes.io/managed-by": "Helm", "site": "north", "team": "shop"}
	digestRequest := func() string {
		return New(k, record.Good.OwnImage, nil, false).DigestRequest([]string{k.Spec.RegistrationImagePullSpec, k.Spec.WorkImagePullSpec}, labels, profile)
	}
	g.Expect(digestRequest()).To(Equal(record.Rollback.Request))

	k.Extensions.AgentConfiguration.Bind = &operatorapi.BindConfiguration{HostNetwork: true}
	g.Expect(digestRequest()).NotTo(Equal(record.Rollback.Request))
}

// Each field has a value, so renaming any changes the result.
func TestGoldenDigest(t *testing.T) {
	bind := &operatorapi.BindConfiguration{HealthProbePort: 1, MetricsPort: 2, HostNetwork: true}
	overrides := operatorapi.AgentOverrides{Bind: bind}
	NewWithT(t).Expect(Digest(
		names.Layout{Name: "a", Namespace: "b", Hosted: true, Singleton: true},
		tlsprofile.Profile{MinVersion: "c", CipherSuites: []string{"d"}, Groups: []string{"e"}},
		operatorapi.Extensions{AgentConfiguration: operatorapi.AgentConfiguration{Bind: bind, Registration: overrides, Work: overrides}, AWSCredentialSource: "f"},
	)).To(Equal("455878efc1"))
}
