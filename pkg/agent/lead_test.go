package agent

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/internal/process"
)

func TestRejectedTokenIsReadAgain(t *testing.T) {
	g := NewWithT(t)
	var valid atomic.Pointer[string]
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+*valid.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	dir := t.TempDir()
	issue := func(token string) {
		valid.Store(&token)
		g.Expect(os.WriteFile(filepath.Join(dir, "token"), []byte(token), 0o600)).To(Succeed())
	}
	issue("first")
	o := &options{spokeKubeconfig: filepath.Join(dir, "kubeconfig")}
	g.Expect(os.WriteFile(o.spokeKubeconfig, fmt.Appendf(nil, `
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: u, user: {tokenFile: token}}]
contexts: [{name: x, context: {cluster: c, user: u}}]
current-context: x`, server.URL), 0o600)).To(Succeed())
	config, _, err := o.managedConfig(process.Term{Config: &rest.Config{}})
	g.Expect(err).NotTo(HaveOccurred())
	client, err := rest.HTTPClientFor(config)
	g.Expect(err).NotTo(HaveOccurred())
	status := func() int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		g.Expect(err).NotTo(HaveOccurred())
		response, err := client.Do(request)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(response.Body.Close()).To(Succeed())
		return response.StatusCode
	}

	g.Expect(status()).To(Equal(http.StatusOK))
	issue("second")
	g.Expect([]int{status(), status()}).To(ContainElement(http.StatusOK))
}
