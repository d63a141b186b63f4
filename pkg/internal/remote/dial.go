package remote

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

const (
	// dialTimeout covers name resolution too, and leaves room for a second name server.
	dialTimeout = 15 * time.Second
	keepAlive   = 30 * time.Second
)

func (o DialOptions) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if host, port, err := net.SplitHostPort(address); err == nil {
		if ip := o.Alias(host); ip != "" {
			address = net.JoinHostPort(ip, port)
		}
	}
	dialer := net.Dialer{Timeout: dialTimeout, KeepAlive: keepAlive}
	return dialer.DialContext(ctx, network, address)
}

// RESTConfig returns a client configuration whose errors carry what Classify needs. Add wrappers
// with its Wrap method. It sets no overall timeout, which would end watches: bound calls by context.
func (k *Kubeconfig) RESTConfig(o DialOptions) (*rest.Config, error) {
	server, err := k.URL()
	if err != nil {
		return nil, err
	}
	proxy, err := k.proxyFunc(o)
	if err != nil {
		return nil, err
	}
	var tokens transport.WrapperFunc
	switch {
	case k.API != nil:
		return nil, invalid("use a kubeconfig of the hub", "%s is a gRPC server, which has no Kubernetes API", k.Server)
	case k.EKS.IsZero():
	case o.EKS == nil:
		return nil, &loadError{is: ErrExecPlugin, cause: "the credential is an AWS role, which only the agents' pods can assume", fix: "use a kubeconfig of the hub"}
	default:
		tokens = o.EKS(k.EKS)
	}
	return &rest.Config{
		Host:        server.String(),
		BearerToken: k.Token,
		TLSClientConfig: rest.TLSClientConfig{
			CAData: k.CAData, CertData: k.CertData, KeyData: k.KeyData,
			ServerName: k.TLSServerName, Insecure: k.Insecure,
		},
		Dial: o.dial,
		// With a Proxy, client-go does not cache the transport, so newTracer may change it.
		Proxy: proxy,
		WrapTransport: transport.Wrappers(func(next http.RoundTripper) http.RoundTripper { return newTracer(next, proxy, o) }, tokens,
			func(next http.RoundTripper) http.RoundTripper {
				return &patience{next: next, told: map[string]retryAfter{}}
			}),
	}, nil
}

// Proxy returns the proxy that a connection goes through, without its credentials, or "".
func (k *Kubeconfig) Proxy(o DialOptions) string {
	server, err := k.URL()
	if err != nil {
		return ""
	}
	proxy, err := k.proxyFunc(o)
	if err != nil {
		return ""
	}
	through, err := proxy(&http.Request{URL: server})
	if err != nil || through == nil {
		return ""
	}
	return proxyName(through)
}

func (k *Kubeconfig) proxyFunc(o DialOptions) (func(*http.Request) (*url.URL, error), error) {
	proxy, err := k.proxyURL()
	switch {
	case err != nil:
		return nil, err
	case proxy != nil:
		return http.ProxyURL(proxy), nil
	case o.Proxy != nil:
		return o.Proxy, nil
	}
	return utilnet.NewProxierWithNoProxyCIDR(http.ProxyFromEnvironment), nil
}
