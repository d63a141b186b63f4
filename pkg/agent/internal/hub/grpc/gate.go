package grpc

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/names"
)

// gate is what a write must pass: a rate limit for its data type, so that a burst of one kind never
// delays a heartbeat, and the fence.
type gate struct {
	limit rate.Limit
	burst int
	fence http.RoundTripper
	// waitingWorks counts the statuses that wait for the rate limit.
	waitingWorks atomic.Int32

	mu       sync.Mutex
	limiters map[cloudevents.DataType]*rate.Limiter
}

// fencePaths are the writes for which the fence has rules of their own, as the Kubernetes API names them.
var fencePaths = map[cloudevents.DataType]string{cloudevents.Leases: "/leases/" + names.HeartbeatLease, cloudevents.Clusters: "/managedclusters/"}

func newGate(d Dialer) *gate {
	g := &gate{limit: rate.Limit(cmp.Or(d.QPS, rest.DefaultQPS)), burst: cmp.Or(d.Burst, rest.DefaultBurst), fence: nowhere{}, limiters: map[cloudevents.DataType]*rate.Limiter{}}
	if d.QPS < 0 {
		g.limit = rate.Inf
	}
	if d.Fence != nil {
		g.fence = d.Fence(nowhere{})
	}
	return g
}

func (g *gate) pass(ctx context.Context, dataType cloudevents.DataType) error {
	if err := g.await(ctx, dataType); err != nil {
		return err
	}
	request := &http.Request{Method: http.MethodPut, URL: &url.URL{Host: "grpc", Path: fencePaths[dataType]}}
	_, err := g.fence.RoundTrip(request.WithContext(ctx)) //nolint:bodyclose // There is no body.
	return err
}

func (g *gate) await(ctx context.Context, dataType cloudevents.DataType) error {
	g.mu.Lock()
	if g.limiters[dataType] == nil {
		g.limiters[dataType] = rate.NewLimiter(g.limit, g.burst)
	}
	limiter := g.limiters[dataType]
	g.mu.Unlock()
	if limiter.Allow() {
		return nil
	}
	if dataType == cloudevents.Works {
		g.waitingWorks.Add(1)
		defer g.waitingWorks.Add(-1)
	}
	return limiter.Wait(ctx)
}

// nowhere takes a request that the fence has let through.
type nowhere struct{}

func (nowhere) RoundTrip(*http.Request) (*http.Response, error) { return &http.Response{}, nil }
