// Package route describes how the agents' pods reach other clusters, so that the operator can take
// the same way without having its own pod changed.
package route

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"
	corev1 "k8s.io/api/core/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

// Route is a Klusterlet's host alias and proxy.
type Route struct {
	AliasHost, AliasIP string
	Proxy              httpproxy.Config
}

// Of returns the route of a rendered pod.
func Of(pod corev1.PodSpec) (r Route) {
	if len(pod.HostAliases) > 0 && len(pod.HostAliases[0].Hostnames) > 0 {
		r.AliasHost, r.AliasIP = pod.HostAliases[0].Hostnames[0], pod.HostAliases[0].IP
	}
	for _, variable := range pod.Containers[0].Env {
		value := strings.ReplaceAll(variable.Value, "$$", "$")
		switch variable.Name {
		case "HTTPS_PROXY":
			r.Proxy.HTTPSProxy = value
		case "NO_PROXY":
			r.Proxy.NoProxy = value
		}
	}
	if r.Proxy.HTTPSProxy == "" {
		r.Proxy.NoProxy = ""
	}
	return r
}

// Differences names the settings in which two routes differ.
func (r Route) Differences(other Route) (settings []string) {
	if r.AliasHost != other.AliasHost || r.AliasIP != other.AliasIP {
		settings = append(settings, "spec.hubApiServerHostAlias")
	}
	if r.Proxy.HTTPSProxy != other.Proxy.HTTPSProxy {
		settings = append(settings, "annotation "+names.HTTPSProxy)
	} else if r.Proxy.NoProxy != other.Proxy.NoProxy {
		settings = append(settings, "annotation "+names.NoProxy)
	}
	return settings
}

// DialOptions never fall back on the operator's own proxy variables, which the agents do not have.
func (r Route) DialOptions() remote.DialOptions {
	options := remote.DialOptions{Proxy: remote.ProxySetting(r.Proxy.HTTPSProxy, r.Proxy.NoProxy)}
	if r.AliasHost != "" {
		options.Aliases = map[string]string{r.AliasHost: r.AliasIP}
	}
	return options
}

// Port returns the TCP port of a URL, or of a bare host and port. It returns 0 if there is none.
func Port(address string) int32 {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return 0
	}
	usual := map[string]string{"http": "80", "https": "443", "socks5": "1080"}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), usual[u.Scheme]), 10, 16)
	if err != nil {
		return 0
	}
	return int32(port)
}
