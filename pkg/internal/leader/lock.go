package leader

import (
	"context"
	"math"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"example.com/klusterlet/pkg/internal/task"
)

const (
	maxRequestTimeout = 15 * time.Second
	// jitter is client-go's: a candidate looks every one to 2.2 retry periods, in case that its watch has stalled.
	jitter = 1.2
)

// acquire returns the Lease once this process has won it, or nil when ctx is done.
func (e *election) acquire(ctx context.Context, fence *fence) *coordinationv1.Lease {
	conflicts := e.conflictBackoff()
	for ctx.Err() == nil {
		drain(e.vacant)
		lease, err := e.read(ctx)
		if err == nil && e.mayTake(lease) {
			switch lease, err := e.write(ctx, lease, fence); {
			case err == nil:
				return lease
			case outdated(err):
				task.Wait(ctx, conflicts.Step(), nil)
				continue
			case apierrors.IsNotFound(err):
				e.repeats.Error(ctx, e.lease.String(), err, "Cannot create the lease: check --namespace")
			}
		}
		conflicts.Reset()
		task.Wait(ctx, wait.Jitter(e.timings.Retry, jitter), e.vacant)
	}
	return nil
}

// mayTake judges a Lease that was just read, so a watch that lags ends no lease early.
func (e *election) mayTake(lease *coordinationv1.Lease) bool {
	// Deleting a Lease does not stop its holder, so that holder is still waited out.
	last := e.expiry.current()
	if exists(lease) {
		last = renewalOf(lease)
		e.saw(last)
	}
	return last.holder == "" || last.holder == e.identity || e.expiry.passed(last)
}

// renew keeps the Lease until the fence closes. It closes the fence if the Lease has passed to someone else.
func (e *election) renew(ctx context.Context, lease *coordinationv1.Lease, fence *fence) {
	conflicts := e.conflictBackoff()
	for pause := e.timings.Retry; task.Wait(ctx, pause, fence.closed) && fence.remaining() > 0; {
		renewed, err := e.write(ctx, lease, fence)
		if err == nil {
			lease, pause = renewed, e.timings.Retry
			conflicts.Reset()
			continue
		}
		pause = conflicts.Step()
		if lease, err = e.read(ctx); err != nil || exists(lease) && renewalOf(lease).holder != e.identity {
			fence.close()
		}
	}
}

// conflictBackoff is short at first, since a conflict may be with our own write, whose reply was lost.
func (e *election) conflictBackoff() task.Backoff {
	return task.Backoff{First: 20 * time.Millisecond, Max: e.timings.Retry}
}

// read returns the Lease, or one that has yet to be created. It fails only when ctx is done.
func (e *election) read(ctx context.Context) (*coordinationv1.Lease, error) {
	lease, err := e.retry(ctx, func(ctx context.Context) (*coordinationv1.Lease, error) {
		return e.leases.Get(ctx, e.lease.Name, metav1.GetOptions{})
	})
	if apierrors.IsNotFound(err) {
		return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: e.lease.Namespace, Name: e.lease.Name}}, nil
	}
	return lease, err
}

// write takes or renews a Lease, unless that has changed since it was read, and tells the fence.
func (e *election) write(ctx context.Context, lease *coordinationv1.Lease, fence *fence) (*coordinationv1.Lease, error) {
	return e.retry(ctx, func(ctx context.Context) (written *coordinationv1.Lease, err error) {
		sent := fence.clock.Now()
		if next := claim(lease, e.identity, e.timings.Lease, sent); exists(next) {
			written, err = e.leases.Update(ctx, next, metav1.UpdateOptions{})
		} else {
			written, err = e.leases.Create(ctx, next, metav1.CreateOptions{})
		}
		if err == nil {
			fence.renewed(sent)
		}
		return written, err
	})
}

// claim returns a copy of a Lease as holder writes it. It rounds duration up to whole seconds, so that
// the stored duration exceeds the renew deadline.
func claim(lease *coordinationv1.Lease, holder string, duration time.Duration, now time.Time) *coordinationv1.Lease {
	acquired, transitions := lease.Spec.AcquireTime, ptr.Deref(lease.Spec.LeaseTransitions, 0)
	if renewalOf(lease).holder != holder {
		acquired = &metav1.MicroTime{Time: now}
		if exists(lease) {
			transitions++
		}
	}
	return &coordinationv1.Lease{ObjectMeta: lease.ObjectMeta, Spec: coordinationv1.LeaseSpec{
		HolderIdentity: &holder, LeaseDurationSeconds: new(int32(min(math.Ceil(duration.Seconds()), math.MaxInt32))),
		AcquireTime: acquired, RenewTime: &metav1.MicroTime{Time: now}, LeaseTransitions: &transitions,
	}}
}

func exists(lease *coordinationv1.Lease) bool { return lease.ResourceVersion != "" }

// outdated reports whether a write found the Lease changed.
func outdated(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

// retry repeats a request until the API server says something about the Lease itself.
func (e *election) retry(ctx context.Context, request func(context.Context) (*coordinationv1.Lease, error)) (*coordinationv1.Lease, error) {
	backoff := task.Backoff{First: 250 * time.Millisecond, Max: min(4*time.Second, e.timings.Retry)}
	for {
		try, cancel := context.WithTimeout(ctx, min(e.timings.RenewDeadline/2, maxRequestTimeout))
		lease, err := request(try)
		cancel()
		if err == nil {
			e.repeats.Clear(e.lease.String())
		}
		if err == nil || ctx.Err() != nil || apierrors.IsNotFound(err) || outdated(err) {
			return lease, err
		}
		e.repeats.Error(ctx, e.lease.String(), err, "Cannot use the lease, retrying")
		if !task.Wait(ctx, backoff.Step(), nil) {
			return nil, err
		}
	}
}
