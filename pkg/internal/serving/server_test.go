package serving

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
)

// start returns a function that gets a path as "status body".
func start(t *testing.T, o Options, maxVersion uint16) func(path string) (string, error) {
	o.Listen = "127.0.0.1:0"
	server, err := Listen(t.Context(), o)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	ctx, stop := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- server.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		NewWithT(t).Expect(<-result).To(Succeed())
	})
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true, MaxVersion: maxVersion}}}
	return func(path string) (string, error) {
		resp, err := client.Get("https://" + server.Address() + path)
		if err != nil {
			return "", err
		}
		defer func() { _ = resp.Body.Close() }()
		body, err := io.ReadAll(resp.Body)
		return fmt.Sprintf("%d %s", resp.StatusCode, body), err
	}
}

func TestPaths(t *testing.T) {
	g := NewWithT(t)
	get := start(t, Options{}, 0)
	g.Expect(get("/healthz")).To(Equal("200 ok"))
	g.Expect(get("/metrics")).To(ContainSubstring("\ngo_goroutines "))
	g.Expect(get("/debug/pprof/goroutine")).To(HavePrefix("404"))

	get = start(t, Options{Profiling: true}, 0)
	g.Expect(get("/debug/pprof/goroutine?debug=1")).To(HavePrefix("200 goroutine profile"))
	g.Expect(get("/debug/pprof/profile?seconds=1")).To(HavePrefix("200 \x1f\x8b"))
	g.Expect(get("/debug/pprof/profile?seconds=9999")).To(HavePrefix("400"))
	g.Expect(get("/debug/pprof/cmdline")).To(HavePrefix("404"))
}

func TestTLSSettings(t *testing.T) {
	g := NewWithT(t)
	for _, version := range []string{"VersionTLS13", "TLSv1.3"} {
		_, err := start(t, Options{TLSMinVersion: version}, tls.VersionTLS12)("/healthz")
		g.Expect(err).To(MatchError(ContainSubstring("protocol version")), version)
	}

	for _, suite := range []string{"TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305"} {
		g.Expect(start(t, Options{TLSCipherSuites: []string{suite}}, tls.VersionTLS12)("/healthz")).To(Equal("200 ok"), suite)
	}
}

func TestTLSGroupsLimitTheKeyExchange(t *testing.T) {
	g := NewWithT(t)
	server, err := Listen(t.Context(), Options{Listen: "127.0.0.1:0", TLSGroups: []string{"nonsense", "P384"}})
	g.Expect(err).NotTo(HaveOccurred())
	go func() { _ = server.Serve(t.Context()) }()
	connection, err := tls.Dial("tcp", server.Address(), &tls.Config{InsecureSkipVerify: true})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(connection.ConnectionState().CurveID).To(Equal(tls.CurveP384))
	g.Expect(connection.Close()).To(Succeed())
}

func TestBadSettingsNameTheirFlag(t *testing.T) {
	for flag, o := range map[string]Options{
		"--tls-min-version":   {TLSMinVersion: "1.2"},
		"--tls-cipher-suites": {TLSCipherSuites: []string{"ROT13"}},
		"--tls-groups":        {TLSGroups: []string{"ROT13"}},
		"--listen":            {Listen: "127.0.0.1"},
	} {
		_, err := Listen(t.Context(), o)
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(flag)))
	}
}
