package leader

import (
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"example.com/klusterlet/pkg/internal/task"
)

// renewal is what a holder last wrote. Any other change of its Lease leaves this as it is.
type renewal struct {
	holder   string
	duration time.Duration
	// stamp only tells renewals apart, since the holder's clock may differ from ours.
	stamp int64
}

func renewalOf(lease *coordinationv1.Lease) renewal {
	return renewal{
		holder:   ptr.Deref(lease.Spec.HolderIdentity, ""),
		duration: time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second,
		stamp:    ptr.Deref(lease.Spec.RenewTime, metav1.MicroTime{}).UnixMicro(),
	}
}

// expiry times the last renewal, from when it was first seen.
type expiry struct {
	mu    sync.Mutex
	last  renewal
	at    time.Time
	timer *time.Timer
	// changed fires for each new renewal.
	changed task.Signal
}

// observe calls due once the renewal has been the last one for delay.
func (x *expiry) observe(r renewal, delay time.Duration, due func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.last == r {
		return
	}
	if x.timer != nil {
		x.timer.Stop()
	}
	x.last, x.at = r, time.Now().Add(delay)
	x.timer = time.AfterFunc(delay, due)
	x.changed.Fire()
}

func (x *expiry) current() renewal {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.last
}

// hasten lets a renewal run out within a time, unless another has followed it.
func (x *expiry) hasten(r renewal, within time.Duration) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.last == r && time.Until(x.at) > within {
		x.at = time.Now().Add(within)
		x.timer.Reset(within)
	}
}

// passed reports whether a renewal is the last one, and has run out.
func (x *expiry) passed(r renewal) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.last == r && !time.Now().Before(x.at)
}
