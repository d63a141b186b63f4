package leader

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"example.com/klusterlet/pkg/internal/pods"
	"example.com/klusterlet/pkg/internal/task"
)

// A pod that was deleted by force may still run. But its token is void once the API server's cache of
// ten seconds has let it go, and it then writes to no other server either: see fence.look.
const (
	// GoneWait is how long the lease of a pod that is gone is left alone.
	GoneWait = 10*time.Second + lookLife + 500*time.Millisecond
	// holderPoll is how often to read a holder's pod that may be about to go. Only get is granted.
	holderPoll = 2 * time.Second
)

// watchHolder ends the lease of a pod that is gone ahead of its time. A pod that goes is replaced,
// so there is always a new candidate to look, and one that has seen the holder well need not look again.
func (e *election) watchHolder(ctx context.Context) {
	var well string
	for ctx.Err() == nil {
		changed, last, wait := e.expiry.changed.Next(), e.expiry.current(), task.Forever
		if holder, _, _ := strings.Cut(last.holder, "_"); last.holder != well && siblings(holder, e.pod) {
			switch e.judgeHolder(ctx, holder) {
			case holderGone:
				klog.FromContext(ctx).Info("The pod that holds the lease is gone", "pod", holder, "takingOverIn", GoneWait)
				e.expiry.hasten(last, GoneWait)
			case holderWell:
				well = last.holder
			case holderInDoubt:
				wait = holderPoll
			}
		}
		task.Wait(ctx, wait, changed)
	}
}

type holderState int

const (
	holderInDoubt holderState = iota
	// holderWell is also one of which nothing can be known.
	holderWell
	holderGone
)

func (e *election) judgeHolder(ctx context.Context, name string) holderState {
	ctx, cancel := context.WithTimeout(ctx, maxRequestTimeout)
	defer cancel()
	own, err := e.pods.Get(ctx, e.pod, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return holderWell
	} else if err != nil {
		return holderInDoubt
	}
	holder, err := e.pods.Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return holderGone
	case err == nil && pods.Ready(*holder) && controllerOf(holder) == controllerOf(own):
		return holderWell
	}
	return holderInDoubt
}

func controllerOf(pod *corev1.Pod) string {
	return ptr.Deref(metav1.GetControllerOf(pod), metav1.OwnerReference{}).Name
}

// siblings reports whether two names are those of different pods of one Deployment. Any other holder
// may be a process that never was a pod.
func siblings(a, b string) bool {
	deployment := func(pod string) string {
		parts := strings.Split(pod, "-")
		return strings.Join(parts[:max(0, len(parts)-2)], "-")
	}
	return a != b && deployment(a) != "" && deployment(a) == deployment(b)
}

// look asks the API server whether this process still leads.
func (e *election) look(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	lease, err := e.leases.Get(ctx, e.lease.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		// It is made again at the next renewal, and a candidate that has seen it waits.
		return true, nil
	case apierrors.IsUnauthorized(err):
		return false, nil
	case err != nil:
		return false, err
	}
	return ptr.Deref(lease.Spec.HolderIdentity, "") == e.identity, nil
}
