package registration_test

import (
	"net/http"
	"path"
	"time"

	"example.com/klusterlet/test/harness"
)

func (s *site) proxy(hub *harness.Hub) *harness.Proxy {
	proxy, err := hub.StartTCPProxy()
	s.must(err)
	s.t.Cleanup(proxy.Stop)
	return proxy
}

func (s *site) tlsProxy(hub *harness.Hub) *harness.TLSProxy {
	proxy, err := hub.StartTLSProxy(harness.HTTP1)
	s.must(err)
	s.t.Cleanup(proxy.Stop)
	return proxy
}

// failing answers the calls that it picks with the status.
func failing(pick func(harness.Call) bool, status int) harness.Interceptor {
	return func(call harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
		if pick(call) {
			return call.Fail(status), nil
		}
		return send()
	}
}

// skewing adds to the Date of each answer.
func skewing(skew time.Duration) harness.Interceptor {
	return func(_ harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
		response, err := send()
		if err == nil {
			response.Header.Set("Date", time.Now().Add(skew).UTC().Format(http.TimeFormat))
		}
		return response, err
	}
}

func isHeartbeat(call harness.Call) bool {
	return call.Method == http.MethodPut && path.Base(call.URL.Path) == "managed-cluster-lease"
}

// isClusterRead accepts the lists and watches of ManagedClusters by an agent that has joined.
func isClusterRead(call harness.Call) bool {
	return call.HasCertificate() && path.Base(call.URL.Path) == "managedclusters"
}

// count returns a function for Eventually.
func count(proxy *harness.TLSProxy, keep func(harness.Call) bool) func() int {
	return func() int { return len(proxy.Calls(keep)) }
}
