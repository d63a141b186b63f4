package remote_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/keyutil"
)

const (
	token         = "s3cr3t-t0ken"
	proxyPassword = "s3cr3t-pa55word"
)

// identity is a certificate with its key.
type identity struct {
	cert            *x509.Certificate
	key             *ecdsa.PrivateKey
	certPEM, keyPEM []byte
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// issue signs a certificate with parent, or makes a CA if parent is nil.
func issue(parent *identity, name string, notAfter time.Time) *identity {
	id := &identity{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: notAfter.Add(-48 * time.Hour), NotAfter: notAfter,
		DNSNames: []string{"hub.invalid"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		IsCA: parent == nil, BasicConstraintsValid: true,
	}
	if parent == nil {
		parent = &identity{cert: template, key: id.key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, parent.cert, &id.key.PublicKey, parent.key))
	id.cert = must(x509.ParseCertificate(der))
	id.certPEM = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	id.keyPEM = must(keyutil.MarshalPrivateKeyToPEM(id.key))
	return id
}

func tomorrow() time.Time { return time.Now().Add(24 * time.Hour) }

func b64(data []byte) string { return base64.StdEncoding.EncodeToString(data) }

// server is a TLS server on loopback that counts its open connections.
type server struct {
	*httptest.Server
	open atomic.Int32
}

func (s *server) port() string {
	_, port, _ := net.SplitHostPort(s.Listener.Addr().String())
	return port
}

func serveTLS(t *testing.T, id *identity, handler http.Handler, changes ...func(*httptest.Server)) *server {
	s := &server{Server: httptest.NewUnstartedServer(handler)}
	s.EnableHTTP2 = true
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			s.open.Add(1)
		case http.StateClosed:
			s.open.Add(-1)
		}
	}
	s.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(id.certPEM, id.keyPEM))}, ClientAuth: tls.RequestClientCert}
	for _, change := range changes {
		change(s.Server)
	}
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

// reviewer answers access reviews for the token and for client certificates of ca. It denies one verb.
func reviewer(ca *identity, deniedVerb string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		peer := r.TLS.PeerCertificates
		signed := len(peer) > 0 && peer[0].CheckSignatureFrom(ca.cert) == nil && peer[0].NotAfter.After(time.Now())
		if !signed && r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body)
		review := new(authorizationv1.SelfSubjectAccessReview)
		_, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, review)
		if err != nil || r.URL.Path != "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews" {
			http.NotFound(w, r)
			return
		}
		review.Status.Allowed = review.Spec.ResourceAttributes.Verb != deniedVerb
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review)
	})
}

// connectProxy serves CONNECT to one loopback server, under the name hub.invalid:443, for one password.
func connectProxy(target *server) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+b64([]byte("edge:"+proxyPassword+"/@")) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		if r.Host != "hub.invalid:443" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		upstream := must(net.Dial("tcp", target.Listener.Addr().String()))
		client, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(upstream, client); _ = upstream.Close() }()
		_, _ = io.Copy(client, upstream)
		_ = client.Close()
	})
}

// serveProxy returns the URL of a connectProxy, with its credentials.
func serveProxy(t *testing.T, target *server) string {
	proxy := httptest.NewServer(connectProxy(target))
	t.Cleanup(proxy.Close)
	return "http://edge:" + proxyPassword + "%2F%40@" + proxy.Listener.Addr().String()
}

// silentAddress accepts connections, in the kernel, and never answers.
func silentAddress(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

// closedAddress refuses connections. It is the near end of an open connection, so no listener can take it.
func closedAddress(t *testing.T) string {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	conn := must(dialer.Dial("tcp", silentAddress(t)))
	t.Cleanup(func() { _ = conn.Close() })
	return conn.LocalAddr().String()
}
