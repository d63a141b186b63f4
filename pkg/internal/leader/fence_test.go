package leader

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	clocktesting "k8s.io/utils/clock/testing"
)

func TestFence(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	clock := clocktesting.NewFakeClock(time.Now())
	f := newFence(clock, time.Minute)
	client := &http.Client{Transport: f.wrap(http.DefaultTransport)}
	send := func(method string) error {
		req, err := http.NewRequestWithContext(t.Context(), method, server.URL, nil)
		g.Expect(err).NotTo(HaveOccurred())
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		return resp.Body.Close()
	}

	g.Expect(send(http.MethodPut)).To(MatchError(ErrNotLeader), "before the lease is won")
	f.renewed(clock.Now())
	clock.Step(59 * time.Second)
	f.renewed(clock.Now())
	clock.Step(59 * time.Second)
	g.Expect(send(http.MethodPut)).To(Succeed())

	clock.Step(time.Second)
	f.renewed(clock.Now())
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		g.Expect(send(method)).To(MatchError(ErrNotLeader), "a late renewal must not revive the term")
	}
	g.Expect(f.closed).To(BeClosed())
	g.Expect(send(http.MethodGet)).To(Succeed())
}

func TestFenceLooksBeforeItWritesToAnotherServer(t *testing.T) {
	const works, cluster, heartbeat = "https://hub/manifestworks/a/status", "https://hub/managedclusters/a/status", "https://hub/leases/managed-cluster-lease"
	down := errors.New("refused")
	for _, c := range []struct {
		url         string
		leads       bool
		err         error
		wantAllowed bool
	}{
		{works, true, nil, true}, {works, false, nil, false}, {works, false, down, false},
		{cluster, false, nil, false}, {cluster, false, down, true},
		{heartbeat, false, nil, true}, {"https://own/secrets/a", false, nil, true},
	} {
		f := newFence(clocktesting.NewFakeClock(time.Now()), time.Minute)
		f.renewed(f.clock.Now())
		f.host, f.look = "own", func(context.Context) (bool, error) { return c.leads, c.err }
		if err := f.check(httptest.NewRequestWithContext(t.Context(), http.MethodPut, c.url, nil)); (err == nil) != c.wantAllowed {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestFenceClosesWithoutAWrite(t *testing.T) {
	g := NewWithT(t)
	clock := clocktesting.NewFakeClock(time.Now())
	f := newFence(clock, time.Minute)
	f.renewed(clock.Now())
	go f.expire(t.Context())
	g.Eventually(clock.HasWaiters, time.Minute).Should(BeTrue())
	g.Expect(f.closed).NotTo(BeClosed())
	clock.Step(time.Minute)
	g.Eventually(f.closed, time.Minute).Should(BeClosed())
}
