// Package leases knows which pod leads each agent. Renewals arrive by watch and only put off a
// timer, so an agent that is well costs no request and no pass.
package leases

import (
	"context"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/watch"
)

// Holders follows the leases of one name, in all namespaces.
type Holders struct {
	client  *typed.Client
	cache   *watch.Cache[coordinationv1.LeaseSpec]
	changed func(namespace string)

	mu   sync.Mutex
	held map[string]*hold // by namespace
}

// hold is a renewal that has yet to run out.
type hold struct {
	holder string
	expiry *time.Timer
}

// Watch follows the leases until ctx is done, and calls changed when one passes to another or runs out.
func Watch(ctx context.Context, client *typed.Client, name string, resync time.Duration, changed func(namespace string)) *Holders {
	h := &Holders{client: client, changed: changed, held: map[string]*hold{}}
	leases := watch.Select(client.Leases(""), watch.Selector{Name: name})
	leases.ServerCache = true
	h.cache = watch.NewCache(leases,
		func(lease *coordinationv1.Lease) coordinationv1.LeaseSpec { return lease.Spec },
		watch.Options[coordinationv1.LeaseSpec]{
			Subject: "leases " + name, Resync: resync, OnEvent: func(event watch.Event[coordinationv1.LeaseSpec]) { h.observe(ctx, event) },
		})
	go h.cache.Run(ctx)
	return h
}

// Synced is closed once the first list has arrived.
func (h *Holders) Synced() <-chan struct{} { return h.cache.Synced() }

// In returns the holder of a namespace's lease, or "" if that is vacant or has run out.
func (h *Holders) In(namespace string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if held := h.held[namespace]; held != nil {
		return held.holder
	}
	return ""
}

func (h *Holders) observe(ctx context.Context, event watch.Event[coordinationv1.LeaseSpec]) {
	h.mu.Lock()
	defer h.mu.Unlock()
	namespace, before := event.Key.Namespace, ""
	if old := h.held[namespace]; old != nil {
		old.expiry.Stop()
		before = old.holder
		delete(h.held, namespace)
	}
	next := &hold{}
	if left := timeLeft(event, time.Now()); left > 0 {
		next.holder = ptr.Deref(event.New.HolderIdentity, "")
		next.expiry = time.AfterFunc(left, func() { h.expire(ctx, event.Key, next) })
		h.held[namespace] = next
	}
	if next.holder != before {
		h.changed(namespace)
	}
}

// timeLeft times a renewal from its arrival, as an election does, so that two nodes' clocks need not
// agree. Only a lease that is seen for the first time has to be judged by its holder's clock.
func timeLeft(event watch.Event[coordinationv1.LeaseSpec], now time.Time) time.Duration {
	duration := time.Duration(ptr.Deref(event.New.LeaseDurationSeconds, 0)) * time.Second
	if event.Existed || event.New.RenewTime == nil {
		return duration
	}
	return min(duration, event.New.RenewTime.Add(duration).Sub(now))
}

func (h *Holders) expire(ctx context.Context, key watch.Key, expired *hold) {
	// It may be the watch that has stopped. A renewal that this read finds replaces the hold, and if
	// the read fails, none is known.
	_ = task.Recover(ctx, func() error {
		return h.cache.Reread(key, func() (metav1.Object, error) {
			ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
			defer cancel()
			return h.client.Leases(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
		})
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.held[key.Namespace] == expired {
		delete(h.held, key.Namespace)
		h.changed(key.Namespace)
	}
}
