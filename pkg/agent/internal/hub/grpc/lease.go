package grpc

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/agent/internal/hub/clock"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
)

// lease is the cluster's lease. Its stream stays open for as long as renewals succeed.
type lease struct {
	link *link
	view *leaseView
	stop func()
}

type leaseView struct {
	feed
	objects[*coordinationv1.Lease]
}

func (v *leaseView) dataType() cloudevents.DataType { return cloudevents.Leases }

func (c *connection) Heartbeat(ctx context.Context) error {
	stamp, err := c.lease.renew(ctx)
	// The echo may show that the stamp is wrong: the machine has been suspended.
	if apierrors.IsConflict(err) || err == nil && c.Now().Sub(stamp).Abs() > 5*time.Second {
		_, err = c.lease.renew(ctx)
	}
	return err
}

// renew waits for the echo of its write, which brings the next version and the hub's time.
func (l *lease) renew(ctx context.Context) (stamp time.Time, err error) {
	if l.view == nil || !l.view.Status().Current {
		l.open()
	}
	v := l.view
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	if err := v.await(ctx, always); err != nil {
		return stamp, err
	}
	before, found := v.Get("", names.HeartbeatLease)
	if !found {
		return stamp, apierrors.NewNotFound(coordinationv1.Resource("leases"), names.HeartbeatLease)
	}
	next, stamp, sent := before.DeepCopy(), l.link.Now(), clock.Present()
	next.Spec.RenewTime = new(metav1.NewMicroTime(stamp))
	if err := writeObject(ctx, l.link, cloudevents.Leases, cloudevents.Update, next); err != nil {
		return stamp, err
	}
	return stamp, v.await(ctx, func() bool {
		echo, found := v.entry(names.HeartbeatLease)
		arrived := found && echo.value.ResourceVersion != before.ResourceVersion
		if arrived && !echo.sent.IsZero() {
			l.link.Observe(sent, echo.sent)
		}
		return arrived
	})
}

func (l *lease) open() {
	l.close()
	v := &leaseView{}
	v.link, v.sink, v.decode, v.only = l.link, v, decodeAs[coordinationv1.Lease], names.HeartbeatLease
	l.view, l.stop = v, task.Start(l.link.closed, v.Run)
}

func (l *lease) close() {
	if l.view != nil {
		l.stop()
		l.view = nil
	}
}
