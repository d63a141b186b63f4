package hosted

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/test/stored"
)

func TestStoredTokenIsKeptAndWrittenTheSame(t *testing.T) {
	secret := stored.Load[corev1.Secret](t, "v1/hosted-token")
	account, now := AccountOf(secret), secret.CreationTimestamp.Time
	if want := (Account{Namespace: "open-cluster-management-edge2", Name: "hosted-work-sa", UID: "749eb907-6563-4d54-b7b0-dbf041332933"}); account != want {
		t.Errorf("read %+v, want %+v", account, want)
	}
	if due := Due(secret, account, now).Format(time.RFC3339); due != "2027-10-10T09:17:17Z" {
		t.Errorf("due at %s", due)
	}

	config, err := clientcmd.Load(secret.Data["kubeconfig"])
	if err != nil {
		t.Fatal(err)
	}
	admin := &remote.Kubeconfig{Server: "https://127.0.0.1:21279", CAData: config.Clusters["cluster"].CertificateAuthorityData}
	again, err := (&Connection{Kubeconfig: admin}).Credential(t.Context(), secret, account, now)
	if err != nil {
		t.Fatal(err)
	}
	life := map[string]string{lifeAnnotation: "8640h0m0s"}
	if diff := cmp.Diff(secret.Data, again.Data) + cmp.Diff(life, again.Annotations); diff != "" {
		t.Error(diff)
	}
}
