package harness

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// Protocol is the newest version of HTTP that a TLSProxy speaks to its clients.
type Protocol int

// Under HTTP1, each watch has a connection of its own.
const (
	HTTP1 Protocol = iota
	HTTP2
)

// TLSProxy is a Proxy that ends TLS, like a load balancer, so that its Injector sees single requests.
// It shows the cluster a copy of each client certificate, so the cluster still authenticates and authorizes.
type TLSProxy struct {
	*Proxy
	Injector

	cluster     *Cluster
	server      *http.Server
	certificate atomic.Pointer[tls.Certificate]
}

// StartTLSProxy starts a TLSProxy before the cluster. Use URL as a kubeconfig's server.
func (c *Cluster) StartTLSProxy(protocol Protocol) (*TLSProxy, error) {
	target, p := &url.URL{Scheme: "https", Host: c.hostPort()}, &TLSProxy{cluster: c}
	if err := p.ServeCertificate(certificateLife); err != nil {
		return nil, err
	}
	// Broken connections are the point here.
	discard := log.New(io.Discard, "", 0)
	transport := p.Wrap(&asCaller{cluster: c, transports: map[string]*http.Transport{}})
	p.server = &http.Server{
		Handler: &httputil.ReverseProxy{
			Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
			Transport: transport, FlushInterval: -1, ErrorLog: discard,
		},
		TLSConfig: &tls.Config{
			ClientAuth:     tls.RequestClientCert,
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return p.certificate.Load(), nil },
		},
		ErrorLog: discard, Protocols: &http.Protocols{},
	}
	if c.agentAddress != "" {
		p.server.Handler, protocol = grpcRelay{target, transport}, HTTP2
	}
	p.server.Protocols.SetHTTP1(true)
	p.server.Protocols.SetHTTP2(protocol == HTTP2)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p.Proxy, err = c.startProxy(&Proxy{target: listener.Addr().String()})
	if err != nil {
		listener.Close()
		return nil, err
	}
	go func() { _ = p.server.ServeTLS(listener, "", "") /* Stop ends it. */ }()
	return p, nil
}

// Stop closes the port and all connections, for good.
func (p *TLSProxy) Stop() {
	p.Proxy.Stop()
	p.server.Close()
}

// ServeCertificate gives new connections a certificate that is valid for as long before now as after.
func (p *TLSProxy) ServeCertificate(validity time.Duration) error {
	certificate, err := issueTLS(p.cluster.ServingCA, x509.Certificate{
		NotBefore: time.Now().Add(-validity), NotAfter: time.Now().Add(validity),
		IPAddresses: []net.IP{net.ParseIP(p.cluster.options.Address)}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
	if err == nil {
		p.certificate.Store(&certificate)
	}
	return err
}

func issueTLS(ca *Authority, template x509.Certificate) (tls.Certificate, error) {
	pair, err := ca.Issue(template)
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(pair.Cert, pair.Key)
}

// asCaller sends each request with a copy of its caller's certificate. One from another authority counts as none.
type asCaller struct {
	cluster *Cluster

	mu         sync.Mutex
	transports map[string]*http.Transport
}

func (a *asCaller) RoundTrip(request *http.Request) (*http.Response, error) {
	caller := &x509.Certificate{}
	if chain := request.TLS.PeerCertificates; len(chain) > 0 && chain[0].Issuer.CommonName == a.cluster.Name+"-client-ca" {
		caller = chain[0]
	}
	transport, err := a.transportFor(caller)
	if err != nil {
		return nil, err
	}
	return transport.RoundTrip(request)
}

func (a *asCaller) transportFor(caller *x509.Certificate) (*http.Transport, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	key := string(caller.Raw)
	if known := a.transports[key]; known != nil {
		return known, nil
	}
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(a.cluster.ServingCA.CertPEM)
	if key != "" {
		copied, err := issueTLS(a.cluster.ClientCA, x509.Certificate{
			RawSubject: caller.RawSubject, NotBefore: caller.NotBefore, NotAfter: caller.NotAfter, ExtKeyUsage: caller.ExtKeyUsage,
		})
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{copied}
	}
	a.transports[key] = &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	return a.transports[key], nil
}
