package remote

import (
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
	"k8s.io/client-go/transport"

	"example.com/klusterlet/pkg/internal/eks"
)

// DialOptions is what decides a connection's route, beside the kubeconfig.
type DialOptions struct {
	// Aliases maps host names to IP addresses, as a pod's hostAliases do. TLS still verifies the name.
	Aliases map[string]string
	// Proxy is used when the kubeconfig has no proxy-url. Nil means the environment's.
	Proxy func(*http.Request) (*url.URL, error)
	// EKS puts a token on each request. Only an agent's pod has the AWS credential that this takes.
	EKS func(eks.Login) transport.WrapperFunc
}

// ProxySetting is the DialOptions.Proxy of a process with these HTTPS_PROXY and NO_PROXY variables.
func ProxySetting(httpsProxy, noProxy string) func(*http.Request) (*url.URL, error) {
	proxy := (&httpproxy.Config{HTTPSProxy: httpsProxy, NoProxy: noProxy}).ProxyFunc()
	return func(req *http.Request) (*url.URL, error) { return proxy(req.URL) }
}

// Alias returns the address that stands in for a host name, or "".
func (o DialOptions) Alias(host string) string {
	for name, ip := range o.Aliases {
		if strings.EqualFold(strings.TrimSuffix(name, "."), strings.TrimSuffix(host, ".")) {
			return ip
		}
	}
	return ""
}

func proxyName(proxy *url.URL) string { return proxy.Scheme + "://" + proxy.Host }
