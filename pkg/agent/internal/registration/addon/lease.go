package addon

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"example.com/klusterlet/pkg/agent/internal/auth/csr"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
)

// leaseGrace is how long an add-on stays available after its agent last renewed its lease.
const leaseGrace = 5 * time.Minute

// followLease reports an add-on's availability, by a watch of its lease and a timer for its expiry.
func followLease(ctx context.Context, config *Config, at place, report func(metav1.Condition)) {
	if why := config.outOfBounds(at); why != "" {
		unknown, _ := leaseCondition(at, false, nil, time.Now(), 0)
		unknown.Message = fmt.Sprintf("The status of %s add-on is unknown: %s", at.name, why)
		report(unknown)
		return
	}
	var changed task.Signal
	leases := watch.NewCache(watch.Select(config.site(at.hosting).Leases(at.namespace), watch.Selector{Name: at.name}),
		func(lease *coordinationv1.Lease) *metav1.MicroTime { return lease.Spec.RenewTime },
		watch.Options[*metav1.MicroTime]{Subject: "Lease " + at.key(), Refused: watch.Patiently, OnChange: changed.Fire})
	defer task.Start(ctx, leases.Run)()
	var last *metav1.MicroTime
	lastChange := time.Now()
	for {
		woken, again := changed.Next(), task.Forever
		// A lease that cannot be read has not expired.
		if state := leases.Status(); state.Synced && state.Err == nil {
			renewed, exists := leases.Get(at.namespace, at.name)
			if !renewed.Equal(last) {
				last, lastChange = renewed, time.Now()
			}
			var condition metav1.Condition
			condition, again = leaseCondition(at, exists, renewed, time.Now(), time.Since(lastChange))
			report(condition)
		}
		if !task.Wait(ctx, again, woken) {
			return
		}
	}
}

// yieldAvailability leaves Available to whoever else writes it. That is the hub while it takes the cluster for
// Unknown, and the add-on's manager under a Customized health check, where a missing Lease means nothing.
func yieldAvailability(onHub, status *addonv1beta1.ManagedClusterAddOnStatus, clusterUnknown, beating bool) {
	const available = addonv1beta1.ManagedClusterAddOnConditionAvailable
	written := meta.FindStatusCondition(onHub.Conditions, available)
	// The hub's word on the add-on may arrive before its word on the cluster.
	if !beating && written != nil && written.Status == metav1.ConditionUnknown && written.Reason != addonv1beta1.AddonAvailableReasonLeaseLeaseNotFound {
		clusterUnknown = true
	}
	switch {
	case clusterUnknown && written != nil:
		*meta.FindStatusCondition(status.Conditions, available) = *written
	case clusterUnknown:
		meta.RemoveStatusCondition(&status.Conditions, available)
	case status.HealthCheck.Mode == addonv1beta1.HealthCheckModeCustomized && written != nil &&
		(written.Reason == addonv1beta1.AddonAvailableReasonLeaseLeaseNotFound || written.Reason == addonv1beta1.AddonAvailableReasonLeaseUpdateStopped):
		meta.RemoveStatusCondition(&status.Conditions, available)
	}
}

// leaseCondition returns the condition, and for how long it holds without news. unchanged is measured
// on the monotonic clock, and ends a lease that was stamped by a clock that ran ahead.
func leaseCondition(at place, exists bool, renewed *metav1.MicroTime, now time.Time, unchanged time.Duration) (metav1.Condition, time.Duration) {
	condition := metav1.Condition{Type: addonv1beta1.ManagedClusterAddOnConditionAvailable}
	switch {
	case !exists:
		condition.Status, condition.Reason = metav1.ConditionUnknown, addonv1beta1.AddonAvailableReasonLeaseLeaseNotFound
		condition.Message = fmt.Sprintf("The status of %s add-on is unknown: there is no Lease %s.", at.name, at.key())
	case renewed == nil || now.Sub(renewed.Time) >= leaseGrace || unchanged >= leaseGrace:
		condition.Status, condition.Reason = metav1.ConditionFalse, addonv1beta1.AddonAvailableReasonLeaseUpdateStopped
		condition.Message = fmt.Sprintf("%s add-on is not available: Lease %s is not being renewed.", at.name, at.key())
	default:
		condition.Status, condition.Reason = metav1.ConditionTrue, addonv1beta1.AddonAvailableReasonLeaseLeaseUpdated
		condition.Message = at.name + " add-on is available."
		return condition, min(csr.Recheck(renewed.Add(leaseGrace), now), leaseGrace-unchanged)
	}
	return condition, task.Forever
}
