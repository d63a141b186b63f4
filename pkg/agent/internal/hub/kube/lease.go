package kube

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/typed"
)

// lease is the cluster's lease, which the hub creates.
type lease struct {
	client typed.Leases
	// now is the hub's clock. A lease stamped by a wrong clock would look expired, or never expire.
	now func() time.Time
	// last is the result of the last update, which saves a read before the next.
	last *coordinationv1.Lease
}

func (c *connection) Heartbeat(ctx context.Context) error {
	remembered := c.lease.last != nil
	err := c.lease.renew(ctx)
	// The reply may show that the stamp is wrong: it was the first, or the machine has been suspended.
	misdated := err == nil && c.Now().Sub(c.lease.last.Spec.RenewTime.Time).Abs() > 5*time.Second
	if misdated || remembered && apierrors.IsConflict(err) {
		err = c.lease.renew(ctx)
	}
	return err
}

func (l *lease) renew(ctx context.Context) (err error) {
	next := l.last
	l.last = nil
	if next == nil {
		if next, err = l.client.Get(ctx, names.HeartbeatLease, metav1.GetOptions{}); err != nil {
			return err
		}
	}
	next.Spec.RenewTime = new(metav1.NewMicroTime(l.now()))
	if next, err = l.client.Update(ctx, next, metav1.UpdateOptions{}); err == nil {
		l.last = next
	}
	return err
}
