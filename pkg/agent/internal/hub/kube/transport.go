package kube

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"example.com/klusterlet/pkg/agent/internal/hub/clock"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

// link is an http.RoundTripper to one server. Its clients outlive a change of credential, CA or proxy.
type link struct {
	clock.Hub
	options remote.DialOptions
	current atomic.Pointer[pool]
}

// pool is the network connections that were made with one kubeconfig.
type pool struct {
	kubeconfig *remote.Kubeconfig
	transport  http.RoundTripper
	dialer     *connrotation.Dialer
	// retired is done once the pool takes no new requests.
	retired context.Context
	retire  context.CancelFunc
}

// Use sends all further requests with another kubeconfig for the same server. Requests under way
// finish; watches end as if the server had ended them, so their owners resume without a gap.
func (l *link) Use(k *remote.Kubeconfig) error {
	config, err := k.RESTConfig(l.options)
	if err != nil {
		return err
	}
	next := &pool{kubeconfig: k, dialer: connrotation.NewDialer(config.Dial)}
	config.Dial = next.dialer.DialContext
	if next.transport, err = rest.TransportFor(config); err != nil {
		return err
	}
	next.retired, next.retire = context.WithCancel(context.Background())

	previous := l.current.Swap(next)
	if previous != nil {
		previous.retire()
		time.AfterFunc(task.RequestTimeout, previous.close)
	}
	return nil
}

func (l *link) Reconnect() { l.current.Load().dialer.CloseAll() }

func (l *link) Close() { l.current.Load().close() }

func (p *pool) close() {
	p.retire()
	utilnet.CloseIdleConnectionsFor(p.transport)
	p.dialer.CloseAll()
}

func (l *link) Classify(err error) *remote.Failure {
	return remote.Classify(l.current.Load().kubeconfig, err)
}

func (l *link) RoundTrip(req *http.Request) (*http.Response, error) {
	current, sent := l.current.Load(), clock.Present()
	resp, err := current.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if body := resp.Body; req.URL.Query().Get("watch") == "true" {
		resp.Body = &watchBody{body: body, retired: current.retired, unhook: context.AfterFunc(current.retired, func() { _ = body.Close() })}
	} else if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		l.Observe(sent, date)
	}
	// The caller would follow a redirect, and this transport would hand it the credential.
	resp.Header.Del("Location")
	return resp, nil
}

// watchBody ends when its pool is retired.
type watchBody struct {
	body    io.ReadCloser
	retired context.Context
	unhook  func() bool
}

func (w *watchBody) Read(p []byte) (int, error) {
	n, err := w.body.Read(p)
	if err != nil && w.retired.Err() != nil {
		// client-go takes this for a regular end.
		err = io.EOF
	}
	return n, err
}

func (w *watchBody) Close() error {
	w.unhook()
	return w.body.Close()
}
