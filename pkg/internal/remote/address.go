package remote

import (
	"net/url"
	"strings"
)

// URL parses Server. Like kubectl, it takes a bare host and port for https.
func (k *Kubeconfig) URL() (*url.URL, error) {
	const fix = "write it as https://HOST:PORT, with an IPv6 address in brackets"
	server := k.Server
	if k.API != nil {
		server = strings.TrimPrefix(server, "dns:///")
	}
	if !strings.Contains(server, "://") {
		server = "https://" + server
	}
	u, err := url.Parse(server)
	switch {
	case k.Server == "":
		return nil, invalid(fix, "the kubeconfig's cluster has no server")
	case strings.ContainsAny(server, "?#") || strings.Contains(server, "@"):
		// Server is printed wherever a connection is named, so it must not hold a secret.
		return nil, invalid(fix, "the kubeconfig's server has a user name, a query or a fragment in it")
	case err != nil || u.Hostname() == "" || strings.Contains(server, " ") ||
		strings.Count(u.Host, ":") > 1 && !strings.HasPrefix(u.Host, "["):
		return nil, invalid(fix, "the kubeconfig's server %q is not a URL", k.Server)
	case u.Scheme != "https":
		return nil, invalid(fix, "the kubeconfig's server %q is not https", k.Server)
	}
	return u, nil
}

// proxyURL parses ProxyURL. Its errors never quote it, as it may hold a password.
func (k *Kubeconfig) proxyURL() (*url.URL, error) {
	if k.ProxyURL == "" {
		return nil, nil
	}
	const fix = "write it as http://USER:PASSWORD@HOST:PORT, and percent-encode the password"
	u, err := url.Parse(k.ProxyURL)
	switch {
	// A slash in a password makes the rest of it a path, and its start the port.
	case err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@"):
		return nil, invalid(fix, "the kubeconfig's proxy-url is not a URL")
	case u.Scheme != "http" && u.Scheme != "https" && u.Scheme != "socks5":
		return nil, invalid(fix, "the kubeconfig's proxy-url is not http, https or socks5")
	}
	return u, nil
}
