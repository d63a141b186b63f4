package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// connectError is a request that never got a connection. A timeout alone does not say where it hung.
type connectError struct {
	err  error
	step Step
	// proxy is the proxy on the route, without credentials, and alias the address that stood in for
	// the name that was dialled.
	proxy, alias string
}

func (e *connectError) Error() string { return e.err.Error() }
func (e *connectError) Unwrap() error { return e.err }

// Timeout is here because url.Error asks its cause without unwrapping it.
func (e *connectError) Timeout() bool { return timedOut(e.err) }

func timedOut(err error) bool {
	var netErr net.Error
	return errors.Is(err, context.DeadlineExceeded) || errors.As(err, &netErr) && netErr.Timeout()
}

// proxyRefusal is a proxy's answer to CONNECT. net/http would keep only the proxy's own words.
type proxyRefusal struct{ status int }

func (e *proxyRefusal) Error() string {
	return fmt.Sprintf("the proxy answered %d %s", e.status, http.StatusText(e.status))
}

// tracer notes how far each request's connection got.
type tracer struct {
	next    http.RoundTripper
	proxy   func(*http.Request) (*url.URL, error)
	options DialOptions
}

func newTracer(next http.RoundTripper, proxy func(*http.Request) (*url.URL, error), o DialOptions) *tracer {
	inner := next
	for {
		wrapper, ok := inner.(utilnet.RoundTripperWrapper)
		if !ok {
			break
		}
		inner = wrapper.WrappedRoundTripper()
	}
	if transport, ok := inner.(*http.Transport); ok && transport != http.DefaultTransport && transport.OnProxyConnectResponse == nil {
		transport.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
			if answer.StatusCode != http.StatusOK {
				return &proxyRefusal{status: answer.StatusCode}
			}
			return nil
		}
	}
	return &tracer{next: next, proxy: proxy, options: o}
}

func (t *tracer) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t *tracer) RoundTrip(req *http.Request) (*http.Response, error) {
	var asked, resolving, connected atomic.Bool
	var handshakes atomic.Int32
	resp, err := t.next.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		GetConn:           func(string) { asked.Store(true); connected.Store(false) },
		DNSStart:          func(httptrace.DNSStartInfo) { resolving.Store(true) },
		ConnectStart:      func(string, string) { resolving.Store(false) },
		TLSHandshakeStart: func() { handshakes.Add(1) },
		GotConn:           func(httptrace.GotConnInfo) { connected.Store(true) },
	})))
	if err == nil || !asked.Load() || connected.Load() || errors.Is(err, context.Canceled) {
		return resp, err
	}

	failed := &connectError{err: err, step: StepTCP, alias: t.options.Alias(req.URL.Hostname())}
	if resolving.Load() {
		failed.step = StepDNS
	}
	if proxy, _ := t.proxy(req); proxy != nil {
		failed.step, failed.proxy, failed.alias = StepProxy, proxyName(proxy), t.options.Alias(proxy.Hostname())
		if proxy.Scheme == "https" {
			handshakes.Add(-1)
		}
	}
	if handshakes.Load() > 0 {
		failed.step = StepTLS
	}
	return nil, failed
}
