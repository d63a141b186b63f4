package harness

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"example.com/klusterlet/internal/cloudeventspb"
)

// Injector records requests and puts faults into them. A TLSProxy has one for other processes, and a
// client in this process takes one with rest.Config.Wrap. The zero value passes everything on.
type Injector struct {
	mu          sync.Mutex
	interceptor Interceptor
	calls       []Call
	watches     map[*watchBody]struct{}
}

// An Interceptor answers a call. If it calls send, the request reaches the server.
type Interceptor func(call Call, send func() (*http.Response, error)) (*http.Response, error)

// Intercept hands each call from now on to the interceptor. Nil ends that.
func (i *Injector) Intercept(interceptor Interceptor) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.interceptor = interceptor
}

// Calls returns those of the recorded calls that keep accepts, or all if it is nil.
func (i *Injector) Calls(keep func(Call) bool) []Call {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(i.calls), func(call Call) bool { return keep != nil && !keep(call) })
}

// ForgetCalls empties the record.
func (i *Injector) ForgetCalls() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.calls = nil
}

// Wrap puts the injector before a transport.
func (i *Injector) Wrap(next http.RoundTripper) http.RoundTripper { return injectedTransport{i, next} }

type injectedTransport struct {
	injector *Injector
	next     http.RoundTripper
}

func (t injectedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	call := Call{request}
	send := func() (*http.Response, error) {
		if call.IsWatch() {
			return t.injector.openWatch(t.next, request)
		}
		return t.next.RoundTrip(request)
	}
	t.injector.mu.Lock()
	t.injector.calls = append(t.injector.calls, call)
	interceptor := t.injector.interceptor
	t.injector.mu.Unlock()
	if interceptor == nil {
		return send()
	}
	return interceptor(call, send)
}

// Call is a request on its way to a server, where Request is one that a server has logged.
type Call struct{ *http.Request }

// IsWatch reports whether the call opens a watch.
func (c Call) IsWatch() bool {
	return c.URL.Query().Has("watch") || strings.HasSuffix(c.URL.Path, ".CloudEventService/Subscribe")
}

// WatchedResource is the last part of a watch's path, or of a subscription's data type. Call it before send.
func (c Call) WatchedResource() string {
	if c.Method == http.MethodGet {
		return path.Base(c.URL.Path)
	}
	const frameHeader = 5
	frame, err := io.ReadAll(c.Body)
	c.Body = io.NopCloser(bytes.NewReader(frame))
	var request cloudeventspb.SubscriptionRequest
	if err != nil || len(frame) < frameHeader || proto.Unmarshal(frame[frameHeader:], &request) != nil {
		return ""
	}
	return strings.TrimPrefix(path.Ext(request.GetDataType()), ".")
}

// IsWrite reports whether the call is anything but a read.
func (c Call) IsWrite() bool { return c.Method != http.MethodGet }

// HasCertificate reports whether the caller showed a TLSProxy a client certificate.
func (c Call) HasCertificate() bool { return c.TLS != nil && len(c.TLS.PeerCertificates) > 0 }

func (c Call) String() string { return c.Method + " " + c.URL.String() }

// GomegaString keeps the headers, and so the credential, out of failure messages.
func (c Call) GomegaString() string { return c.String() }

// Reply is an answer in JSON, as an API server would give it.
func (c Call) Reply(status int, body io.Reader) *http.Response {
	return &http.Response{
		StatusCode: status, Request: c.Request, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(body),
	}
}

// Fail is an error in plain text, as a load balancer would give it.
func (c Call) Fail(status int) *http.Response {
	response := c.Reply(status, strings.NewReader(http.StatusText(status)+"\n"))
	response.Header.Set("Content-Type", "text/plain; charset=utf-8")
	return response
}

// HoldBack returns a body that yields nothing until release is closed or the caller gives up.
func (c Call) HoldBack(body io.Reader, release <-chan struct{}) io.Reader {
	return heldBack{c.Context(), body, release}
}

type heldBack struct {
	ctx     context.Context
	body    io.Reader
	release <-chan struct{}
}

func (h heldBack) Read(data []byte) (int, error) {
	select {
	case <-h.release:
		return h.body.Read(data)
	case <-h.ctx.Done():
		return 0, h.ctx.Err()
	}
}
