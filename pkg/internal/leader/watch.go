package leader

import (
	"context"

	"example.com/klusterlet/pkg/internal/watch"
)

// watch signals e.vacant when the lease has no holder or has expired, and e.taken when it passes from us to someone else.
func (e *election) watch(ctx context.Context) {
	leases := watch.Select(e.leases, watch.Selector{Name: e.lease.Name})
	watch.NewCache(leases, renewalOf, watch.Options[renewal]{Subject: "lease " + e.lease.String(), OnEvent: e.observe}).Run(ctx)
}

func (e *election) observe(event watch.Event[renewal]) {
	// Deleting a Lease does not stop its holder.
	if event.Deleted {
		return
	}
	if event.Old.holder == e.identity && event.New.holder != e.identity {
		signal(e.taken)
	}
	e.saw(event.New)
	if event.New.holder == "" {
		signal(e.vacant)
	}
}

// saw starts the wait for a renewal to run out, unless it is known.
func (e *election) saw(r renewal) {
	e.expiry.observe(r, e.timings.getTakeoverDelay(r.duration), func() { signal(e.vacant) })
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func drain(c <-chan struct{}) {
	select {
	case <-c:
	default:
	}
}
