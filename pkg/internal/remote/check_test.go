package remote_test

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

func TestCheckNamesTheStep(t *testing.T) {
	ca, stranger := issue(nil, "hub-ca", tomorrow()), issue(nil, "inspection-ca", tomorrow())
	serving, yesterday := issue(ca, "hub", tomorrow()), time.Now().Add(-24*time.Hour)
	good := serveTLS(t, serving, reviewer(ca, ""))
	proxy := serveProxy(t, good)
	plain := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(plain.Close)
	closed := closedAddress(t)
	_, closedPort, _ := strings.Cut(closed, ":")
	expiredToken := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp":1700000000}`)) + "." + token

	at := func(server string) remote.Kubeconfig {
		return remote.Kubeconfig{Server: server, CAData: ca.certPEM, Token: token}
	}
	answering := func(handler http.HandlerFunc) remote.Kubeconfig { return at(serveTLS(t, serving, handler).URL) }
	through := func(proxy, server string) remote.Kubeconfig {
		return remote.Kubeconfig{Server: server, CAData: ca.certPEM, Token: token, ProxyURL: proxy}
	}
	as := func(server string, id *identity) remote.Kubeconfig {
		return remote.Kubeconfig{Server: server, CAData: ca.certPEM, CertData: id.certPEM, KeyData: id.keyPEM}
	}
	const agent = "system:open-cluster-management:edge1:x"
	noWatch := serveTLS(t, serving, reviewer(ca, "watch"))

	for name, tc := range map[string]struct {
		k     remote.Kubeconfig
		hangs bool
		step  remote.Step
		want  string
	}{
		"unknown name":    {k: at("https://hub.invalid"), step: remote.StepDNS, want: "hub.invalid does not resolve"},
		"refused":         {k: at("https://" + closed), step: remote.StepTCP, want: closed + ": connection refused"},
		"wrong alias":     {k: at("https://lb.invalid:" + closedPort), step: remote.StepTCP, want: "at its alias 127.0.0.1"},
		"unknown proxy":   {k: through("http://edge:"+proxyPassword+"@proxy.invalid", good.URL), step: remote.StepProxy, want: "proxy.invalid does not resolve"},
		"proxy is down":   {k: through("http://edge:"+proxyPassword+"@"+closed, good.URL), step: remote.StepProxy, want: "the proxy http://" + closed + ": connection refused"},
		"SOCKS is down":   {k: through("socks5://edge:"+proxyPassword+"@"+closed, good.URL), step: remote.StepProxy, want: "connection refused"},
		"proxy password":  {k: through(strings.Replace(proxy, "%2F", "", 1), "https://hub.invalid"), step: remote.StepProxy, want: "407"},
		"proxy policy":    {k: through(proxy, "https://hub.invalid:6443"), step: remote.StepProxy, want: "did not connect to hub.invalid:6443 (403"},
		"silent proxy":    {k: through("http://"+silentAddress(t), good.URL), hangs: true, step: remote.StepProxy, want: "no answer in time"},
		"untrusted proxy": {k: through(serveTLS(t, issue(stranger, "proxy", tomorrow()), connectProxy(good)).URL, good.URL), step: remote.StepProxy, want: "CN=inspection-ca"},
		"other CA": {k: at(serveTLS(t, issue(stranger, "hub", tomorrow()), nil).URL), step: remote.StepTLS,
			want: `not signed by the kubeconfig's CA: it was issued by "CN=inspection-ca" for hub.invalid, 127.0.0.1, ::1`},
		"other CA behind a proxy": {k: through(serveProxy(t, serveTLS(t, issue(stranger, "hub", tomorrow()), nil)), "https://hub.invalid"), step: remote.StepTLS, want: "CN=inspection-ca"},
		"no CA":                   {k: remote.Kubeconfig{Server: good.URL, Token: token}, step: remote.StepTLS, want: "a public CA"},
		"alias keeps the name":    {k: at("https://lb.invalid:" + good.port()), step: remote.StepTLS, want: `not valid for lb.invalid: it was issued by "CN=hub-ca" for hub.invalid`},
		"expired server":          {k: at(serveTLS(t, issue(ca, "hub", yesterday), nil).URL), step: remote.StepTLS, want: "is valid only from"},
		"plain HTTP":              {k: at("https://" + plain.Listener.Addr().String()), step: remote.StepTLS, want: "does not speak TLS"},
		"silent port":             {k: at("https://" + silentAddress(t)), hangs: true, step: remote.StepTLS, want: "no answer in time"},
		"handshake refused": {k: at(serveTLS(t, serving, nil, func(s *httptest.Server) {
			s.TLS.ClientAuth, s.TLS.MaxVersion = tls.RequireAnyClientCert, tls.VersionTLS12
		}).URL), step: remote.StepTLS, want: "ended the handshake"},
		"wrong token":         {k: remote.Kubeconfig{Server: good.URL, CAData: ca.certPEM, Token: token + "x"}, step: remote.StepAuthentication, want: "401 Unauthorized: the server rejects the token"},
		"expired token":       {k: remote.Kubeconfig{Server: good.URL, CAData: ca.certPEM, Token: expiredToken}, step: remote.StepAuthentication, want: "expired at 2023-11-14T22:13:20Z"},
		"no credential":       {k: remote.Kubeconfig{Server: good.URL, CAData: ca.certPEM}, step: remote.StepAuthentication, want: "no token and no client certificate"},
		"foreign certificate": {k: as(good.URL, issue(stranger, agent, tomorrow())), step: remote.StepAuthentication, want: `issued by "CN=inspection-ca"`},
		"expired certificate": {k: as(good.URL, issue(ca, agent, yesterday)), step: remote.StepAuthentication, want: "client certificate expired at"},
		"missing verb":        {k: at(noWatch.URL), step: remote.StepPermission, want: "403 Forbidden: the credential may not watch certificatesigningrequests.certificates.k8s.io"},
		"not accepted":        {k: as(noWatch.URL, issue(ca, agent, tomorrow())), step: remote.StepPermission, want: "kubectl patch managedcluster edge1"},
		"token echoed": {k: answering(func(w http.ResponseWriter, r *http.Request) {
			status := apierrors.NewForbidden(schema.GroupResource{}, "", errors.New(r.Header.Get("Authorization")+"\n\x1b[2J")).ErrStatus
			status.Kind, status.APIVersion = "Status", "v1"
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusForbidden)
			_ = json.NewEncoder(w).Encode(status)
		}), step: remote.StepPermission, want: "Bearer [redacted]"},
		"a web server": {k: answering(http.NotFound), step: remote.StepServer, want: "404 Not Found, and not as a Kubernetes API server"},
		"a login page": {k: answering(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, good.URL+r.URL.Path, http.StatusTemporaryRedirect)
		}), step: remote.StepServer, want: "307"},
		"unhealthy": {k: answering(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, time.Now().String(), http.StatusServiceUnavailable)
		}), step: remote.StepServer, want: "503 Service Unavailable"},
		"hung server": {k: answering(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }), hangs: true, step: remote.StepServer, want: "no answer in time"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check := func() *remote.Failure {
				ctx := t.Context()
				if tc.hangs {
					var cancel context.CancelFunc
					ctx, cancel = context.WithTimeout(ctx, 2*time.Second)
					defer cancel()
				}
				return remote.Check(ctx, &tc.k, direct(map[string]string{"lb.invalid": "127.0.0.1"}), remote.BootstrapAccess())
			}
			f := check()
			if f == nil {
				t.Fatal("the check passed")
			}
			text := f.Error()
			if f.Step != tc.step || f.Fix == "" || !strings.Contains(text, tc.want) || !strings.Contains(text, tc.k.Server) {
				t.Errorf("want step %s with %q, got: %s", tc.step, tc.want, text)
			}
			if strings.Contains(text, "s3cr3t") || strings.ContainsAny(text, "\n\x1b") {
				t.Errorf("not one safe line: %q", text)
			}
			if tc.hangs {
				return
			}
			if again := check(); again == nil || *again != *f {
				t.Errorf("the second try differs: %v", again)
			}
		})
	}
}

func TestProxyURLWinsOverTheProxySetting(t *testing.T) {
	ca := issue(nil, "hub-ca", tomorrow())
	proxy := serveProxy(t, serveTLS(t, issue(ca, "hub", tomorrow()), reviewer(ca, "")))
	k := &remote.Kubeconfig{Server: "https://hub.invalid", CAData: ca.certPEM, Token: token}
	setting := remote.DialOptions{Proxy: http.ProxyURL(must(url.Parse(proxy)))}
	if f := remote.Check(t.Context(), k, setting, remote.BootstrapAccess()); f != nil {
		t.Errorf("through the setting: %v", f)
	}
	if _, host, _ := strings.Cut(proxy, "@"); k.Proxy(setting) != "http://"+host {
		t.Errorf("the proxy is shown as %q", k.Proxy(setting))
	}
	k.ProxyURL = "http://" + closedAddress(t)
	if f := remote.Check(t.Context(), k, setting, remote.BootstrapAccess()); f == nil || !strings.Contains(f.Cause, k.ProxyURL) {
		t.Errorf("through proxy-url: %v", f)
	}
}

func TestCheckLeavesNoConnectionOpen(t *testing.T) {
	ca := issue(nil, "hub-ca", tomorrow())
	s := serveTLS(t, issue(ca, "hub", tomorrow()), reviewer(ca, ""))
	k := &remote.Kubeconfig{Server: s.URL, CAData: ca.certPEM, Token: token}
	g := gomega.NewWithT(t)
	for range 3 {
		g.Expect(remote.Check(t.Context(), k, direct(nil), remote.AgentAccess("edge1"))).To(gomega.Succeed())
	}
	g.Eventually(s.open.Load, 30*time.Second).Should(gomega.BeZero())
}

func TestAPanicInAReviewReachesTheCaller(t *testing.T) {
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GetConn: func(string) { panic("a bug") }})
	k := &remote.Kubeconfig{Server: "https://" + closedAddress(t), Token: token}
	err := task.Recover(ctx, func() error { return remote.Check(ctx, k, direct(nil), remote.BootstrapAccess()) })
	gomega.NewWithT(t).Expect(err).To(gomega.MatchError(task.ErrPanic))
}
