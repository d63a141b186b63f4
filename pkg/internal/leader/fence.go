package leader

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"example.com/klusterlet/pkg/internal/names"
)

// ErrNotLeader is the error of a write that was refused because the lease is lost or in doubt.
var ErrNotLeader = errors.New("not sent: this process is no longer the leader")

// lookLife is how long one look at the lease serves, and lookTimeout how long it may take.
const lookLife, lookTimeout = time.Second, 2 * time.Second

// fence decides whether one term may still write. Cancelling a context is not enough: after a
// pause, a controller may run before the goroutine that would cancel it.
type fence struct {
	clock    clock.Clock
	deadline time.Duration
	// closed is closed when the term has ended. It never opens again.
	closed chan struct{}
	// look, if set, comes before a write to any server but host, since those never learn that this pod was deleted.
	look func(context.Context) (leads bool, err error)
	host string

	looking  sync.Mutex
	lookedAt time.Time

	mu      sync.Mutex
	renewal time.Time
	ended   bool
}

func newFence(c clock.Clock, deadline time.Duration) *fence {
	return &fence{clock: c, deadline: deadline, closed: make(chan struct{})}
}

// renewed records when a successful renewal was sent. One that follows a lapse does not revive the term.
func (f *fence) renewed(sent time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.renewal.IsZero() || f.remainingLocked() > 0 {
		f.renewal = sent
	}
}

// remaining is how much longer the term may write.
func (f *fence) remaining() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.remainingLocked()
}

func (f *fence) remainingLocked() time.Duration {
	if f.ended || f.renewal.IsZero() {
		return 0
	}
	age := age(f.clock.Now(), f.renewal)
	if age >= f.deadline {
		f.closeLocked()
		return 0
	}
	return f.deadline - age
}

func (f *fence) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closeLocked()
}

func (f *fence) closeLocked() {
	if !f.ended {
		f.ended = true
		close(f.closed)
	}
}

// expire closes the fence on time even if nothing tries to write.
func (f *fence) expire(ctx context.Context) {
	for left := f.remaining(); left > 0; left = f.remaining() {
		select {
		case <-f.clock.After(left):
		case <-ctx.Done():
			return
		}
	}
}

// check returns why a request must not be sent, or nil.
func (f *fence) check(req *http.Request) error {
	if req.Method == http.MethodGet || req.Method == http.MethodHead {
		return nil
	}
	// A heartbeat holds no state that a second writer could spoil, and a look would be a request at rest.
	if f.look != nil && req.URL.Host != f.host && !strings.HasSuffix(req.URL.Path, "/leases/"+names.HeartbeatLease) {
		if err := f.confirm(req); err != nil {
			return err
		}
	}
	if f.remaining() <= 0 {
		return ErrNotLeader
	}
	return nil
}

func (f *fence) confirm(req *http.Request) error {
	f.looking.Lock()
	defer f.looking.Unlock()
	if f.remaining() <= 0 || age(f.clock.Now(), f.lookedAt) <= lookLife {
		return nil
	}
	leads, err := f.look(context.WithoutCancel(req.Context()))
	switch {
	case leads:
		f.lookedAt = f.clock.Now()
	case err == nil:
		return ErrNotLeader
	case !strings.Contains(req.URL.Path, "/managedclusters/"):
		// That one write must pass: by it the hub hears that the API server is down. The cause is not
		// wrapped, or it would be taken for the hub's.
		return fmt.Errorf("%w, for all it knows: reading its lease: %s", ErrNotLeader, err.Error())
	}
	return nil
}

// age goes by both clocks: the monotonic one stands still while a machine is suspended, and the wall clock can be set back.
func age(now, then time.Time) time.Duration {
	return max(now.Sub(then), now.Round(0).Sub(then.Round(0)))
}

func (f *fence) wrap(next http.RoundTripper) http.RoundTripper {
	return &fencedTransport{fence: f, next: next}
}

type fencedTransport struct {
	fence *fence
	next  http.RoundTripper
}

func (t *fencedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	err := t.fence.check(req)
	if err == nil {
		return t.next.RoundTrip(req)
	}
	if req.Body != nil {
		_ = req.Body.Close()
	}
	return nil, err
}

// WrappedRoundTripper lets client-go reach the transport underneath, to close its connections.
func (t *fencedTransport) WrappedRoundTripper() http.RoundTripper {
	return t.next
}
