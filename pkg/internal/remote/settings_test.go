package remote_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/klusterlet/pkg/internal/remote"
)

func TestLoadSettings(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	server.Close()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	const file, named = "/etc/hub/ca.crt", "certificate-authority: /etc/hub/ca.crt"
	for name, e := range map[string]struct {
		cluster string
		ca      []byte
		want    remote.Kubeconfig
	}{
		"a CA file":                     {named, ca, remote.Kubeconfig{CAFile: file, CAData: ca}},
		"a CA file that was left out":   {named, nil, remote.Kubeconfig{CAFile: file}},
		"a damaged CA":                  {named, []byte("damaged"), remote.Kubeconfig{CAFile: file}},
		"a CA file that is not named":   {"", ca, remote.Kubeconfig{}},
		"no verification":               {"insecure-skip-tls-verify: true", nil, remote.Kubeconfig{Insecure: true}},
		"a CA, and yet no verification": {named + "\ninsecure-skip-tls-verify: true", ca, remote.Kubeconfig{CAFile: file}},
	} {
		// The user is the caller's to read, whatever it is.
		data := secret(kubeconfig("https://hub.test", e.cluster, "exec: {command: aws}"))
		if e.ca != nil {
			data["ca.crt"] = e.ca
		}
		e.want.Server, e.want.ClusterName = "https://hub.test", "hub"
		got, err := remote.LoadSettings(data)
		if diff := cmp.Diff(&e.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
	if _, err := remote.LoadSettings(secret(kubeconfig("http://hub.test", "", ""))); err == nil {
		t.Error("a server without TLS was taken")
	}
}
