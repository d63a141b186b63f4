package remote

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// busyServer answers 429 with its Retry-After, and counts.
type busyServer struct {
	retryAfter string
	requests   int
}

func (b *busyServer) RoundTrip(*http.Request) (*http.Response, error) {
	b.requests++
	return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {b.retryAfter}}, Body: http.NoBody}, nil
}

func TestRetryAfter(t *testing.T) {
	// silence is how long the path gets no request. Without one, the answer is left to client-go.
	for header, silence := range map[string]time.Duration{"": 0, "soon": 0, "4": 0, "16": 16 * time.Second, "32": 32 * time.Second, "86400": time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			g, server := NewWithT(t), &busyServer{retryAfter: header}
			p := &patience{next: server, told: map[string]retryAfter{}}
			get := func(path string) error {
				ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
				defer cancel()
				_, err := p.RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil)) //nolint:bodyclose // There is no body.
				return err
			}
			g.Expect(apierrors.IsTooManyRequests(get("/works"))).To(Equal(silence > 0), header)
			if silence == 0 {
				return
			}
			time.Sleep(silence - time.Second)
			g.Expect(get("/works")).To(Satisfy(apierrors.IsTooManyRequests))
			g.Expect(server.requests).To(Equal(1), header)
			_ = get("/leases")
			g.Expect(server.requests).To(Equal(2), "another path does not wait")
			time.Sleep(time.Second)
			_ = get("/works")
			g.Expect(server.requests).To(Equal(3), header)
		})
	}
}
