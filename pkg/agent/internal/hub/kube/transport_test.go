package kube

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/remote"
)

// serve returns a connection to a server that answers with the request's credential, and holds watches open.
func serve(t *testing.T) (hub.Connection, remote.Kubeconfig, *http.Client) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, r.Header.Get("Authorization"))
		if r.URL.Query().Has("watch") {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
	}))
	t.Cleanup(server.Close)
	k := remote.Kubeconfig{Server: server.URL, Token: "old", CAData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})}
	l, err := Dialer{}.Dial(new(k), "edge")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(l.Close)
	client, err := rest.HTTPClientFor(l.(*connection).config)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return l, k, client
}

func get(t *testing.T, client *http.Client, url string, meanwhile func()) (int, string) {
	t.Helper()
	g := NewWithT(t)
	resp, err := client.Get(url)
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { g.Expect(resp.Body.Close()).To(Succeed()) }()
	meanwhile()
	body, err := io.ReadAll(resp.Body)
	g.Expect(err).NotTo(HaveOccurred())
	return resp.StatusCode, string(body)
}

func TestUseEndsWatchesAndKeepsClients(t *testing.T) {
	g := NewWithT(t)
	l, k, client := serve(t)
	k.Token = "new"
	get(t, client, k.Server+"?watch=true", func() { g.Expect(l.Use(&k)).To(Succeed()) })
	_, body := get(t, client, k.Server, func() {})
	g.Expect(body).To(Equal("Bearer new"))
}

func TestRedirectIsNotFollowed(t *testing.T) {
	_, k, client := serve(t)
	status, _ := get(t, client, k.Server+"/moved", func() {})
	NewWithT(t).Expect(status).To(Equal(http.StatusFound))
}
