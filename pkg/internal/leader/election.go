// Package leader elects the one pod that may write.
//
// It uses a Lease as client-go's elector does, so the two can stand against each other. That elector links
// every API group (see package typed), and only polls. Here a watch makes a handover or an expiry take effect
// at once, a stored identity lets a restarted container resume, a holder whose pod is gone is not waited for,
// and a fence stops the writes of a leader that cannot know whether it still is one.
package leader

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"

	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
)

// Together these fit into a pod's default 30 s of grace.
const (
	stopTimeout    = 20 * time.Second
	releaseTimeout = 5 * time.Second
)

// Lead does a leader's work until its context is done. It wraps every client's transport in fence.
// holder is the holderIdentity that this process has in the lease.
type Lead func(ctx context.Context, holder string, fence transport.WrapperFunc) error

type election struct {
	leases typed.Leases
	pods   typed.Pods
	// host is the API server's, and pod is empty for a process that runs in none.
	host, pod     string
	lease         types.NamespacedName
	timings       Timings
	identity      string
	vacant, taken chan struct{}
	expiry        expiry
	repeats       logging.Repeats
}

// Run calls lead each time that this process wins the lease. It ends when ctx is done or lead
// returns unasked, and releases the lease only after lead has returned.
func Run(ctx context.Context, config *rest.Config, lease types.NamespacedName, timings Timings, lead Lead) error {
	client, err := typed.NewForConfig(config)
	if err != nil {
		return err
	}
	id, err := claimIdentity(filepath.Join(os.TempDir(), lease.Namespace+"."+lease.Name+".identity"))
	defer id.release()
	logger := klog.FromContext(ctx)
	if err != nil {
		logger.Info("Cannot keep an identity, so after a crash this pod will wait for its own lease to expire", "reason", err)
	}
	e := &election{
		pods: client.Pods(lease.Namespace), host: client.RESTClient().Get().URL().Host, pod: os.Getenv(names.EnvPodName),
		leases: client.Leases(lease.Namespace), lease: lease, timings: timings, identity: id.name,
		vacant: make(chan struct{}, 1), taken: make(chan struct{}, 1),
	}

	defer task.Start(ctx, e.watch, e.watchHolder)()
	defer e.release(ctx)

	logger.Info("Waiting for the lease", "lease", lease, "identity", e.identity)
	for ctx.Err() == nil {
		again, err := e.campaign(ctx, lead)
		if !again {
			return err
		}
	}
	return nil
}

// campaign waits for the lease, and serves one term. It reports whether to stand again.
func (e *election) campaign(ctx context.Context, lead Lead) (again bool, err error) {
	fence := newFence(clock.RealClock{}, e.timings.RenewDeadline)
	if e.pod != "" {
		fence.host, fence.look = e.host, e.look
	}
	lease := e.acquire(ctx, fence)
	if lease == nil {
		return false, nil
	}
	drain(e.taken)
	// The renewals outlive ctx, to cover the time in which the controllers stop.
	defer task.Start(context.WithoutCancel(ctx), fence.expire, func(ctx context.Context) { e.renew(ctx, lease, fence) })()
	defer fence.close()
	return e.serve(ctx, fence, lead)
}

// serve runs one term.
func (e *election) serve(ctx context.Context, fence *fence, lead Lead) (again bool, err error) {
	logger := klog.FromContext(ctx)
	logger.Info("Became the leader", "lease", e.lease, "identity", e.identity)
	term, end := context.WithCancel(ctx)
	defer end()
	result := make(chan error, 1)
	go func() { result <- lead(term, e.identity, fence.wrap) }()

	select {
	case err = <-result:
		// A write that the fence refused may be what ended lead.
		if ctx.Err() != nil || fence.remaining() > 0 {
			return false, err
		}
		result <- err
	case <-ctx.Done():
	case <-e.taken:
		fence.close()
	case <-fence.closed:
	}
	if ctx.Err() == nil {
		logger.Info("The lease was lost or not renewed in time: stopping work and standing again", "lease", e.lease)
	}
	end()
	select {
	case err := <-result:
		if err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, ErrNotLeader) {
			logger.Error(err, "The controllers failed while stopping")
		}
		return true, nil
	case <-time.After(stopTimeout):
		return false, fmt.Errorf("the controllers did not stop within %s", stopTimeout)
	}
}

// release empties the lease's holder, if that is this process.
func (e *election) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	logger := klog.FromContext(ctx)
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		lease, err := e.leases.Get(ctx, e.lease.Name, metav1.GetOptions{})
		if err != nil || ptr.Deref(lease.Spec.HolderIdentity, "") != e.identity {
			return err
		}
		lease.Spec.HolderIdentity = ptr.To("")
		_, err = e.leases.Update(ctx, lease, metav1.UpdateOptions{})
		if err == nil {
			logger.Info("Released the lease", "lease", e.lease)
		}
		return err
	})
	if err != nil {
		logger.Info("Could not release the lease, so it is left to expire", "lease", e.lease, "reason", err)
	}
}
