package reconcile

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/serving"
	"example.com/klusterlet/pkg/internal/work/ignore"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/plan"
)

var (
	applyDuration = serving.Metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "klusterlet_work_apply_duration_seconds", Help: "Time to apply a new or changed work.",
		Buckets: prometheus.ExponentialBuckets(0.01, 3, 9),
	})
	applyErrors = serving.Metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "klusterlet_work_apply_errors_total", Help: "Failed attempts to apply a manifest.",
	}, []string{"reason"})
	driftRepairs = serving.Metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "klusterlet_work_drift_repairs_total", Help: "Objects put back after they were deleted or edited.",
	}, []string{"cause"})
	worksByState = serving.Metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "klusterlet_works", Help: "ManifestWorks by state.",
	}, []string{"state"})
	offlineSince = serving.Metrics.NewGauge(prometheus.GaugeOpts{
		Name: "klusterlet_work_offline_since_timestamp_seconds", Help: "Since when the works are kept in repair from their stored copies, without the hub; otherwise 0.",
	})
	pendingEvictions = serving.Metrics.NewGauge(prometheus.GaugeOpts{
		Name: "klusterlet_work_pending_evictions", Help: "Applied works that the hub no longer has, and whose objects will be deleted.",
	})
	// These two have the reference implementation's names, and no series unless Options.CountApplies is set.
	workApplies = serving.Metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "work_manifestwork_apply_total", Help: "ManifestWork generations by the outcome of their first apply.",
	}, []string{"outcome"})
	resourceApplies = serving.Metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "work_manifestwork_resource_apply_total", Help: "Attempts to apply a manifest, by outcome.",
	}, []string{"outcome"})
)

// exposeCounters starts each counter at zero, since increase() misses the event that creates a series.
func exposeCounters(options Options) {
	if options.CountApplies {
		for _, outcome := range []string{outcomeApplied, outcomeFailed} {
			workApplies.WithLabelValues(outcome)
			resourceApplies.WithLabelValues(outcome)
		}
		resourceApplies.WithLabelValues(outcomeReadOnly)
	}
	for _, cause := range repairCauses {
		driftRepairs.WithLabelValues(cause)
	}
	for _, reason := range []string{"malformed", "unknown_kind", "ignore_fields", "executor", "forbidden", "conflict", "invalid", "other"} {
		applyErrors.WithLabelValues(reason)
	}
}

// repairCauses are the labels of driftRepairs.
var repairCauses = map[plan.Reason]string{plan.Deleted: "deleted", plan.Edited: "edited"}

func countRepair(reason plan.Reason) {
	if cause, isRepair := repairCauses[reason]; isRepair {
		driftRepairs.WithLabelValues(cause).Inc()
	}
}

// workState is a label of worksByState.
type workState string

const (
	workPending  workState = "pending"
	workApplied  workState = "applied"
	workFailed   workState = "failed"
	workComplete workState = "complete"
	workDeleting workState = "deleting"
)

// gauge is one work's part of worksByState. The empty state is not counted.
type gauge struct{ state workState }

func (g *gauge) set(state workState) {
	if g.state != "" {
		worksByState.WithLabelValues(string(g.state)).Dec()
	}
	if state != "" {
		worksByState.WithLabelValues(string(state)).Inc()
	}
	g.state = state
}

// follow counts a work as the hub has it, until it has been applied.
func (g *gauge) follow(work *workv1.ManifestWork) {
	switch {
	case work == nil:
		g.set("")
	case work.DeletionTimestamp != nil:
		g.set(workDeleting)
	case g.state == "", g.state == workDeleting:
		g.set(workPending)
	}
}

func errorLabel(err error) string {
	var unknown *manifest.UnservedError
	var selector *ignore.Error
	switch {
	case errors.Is(err, manifest.ErrMalformed):
		return "malformed"
	case errors.As(err, &unknown):
		return "unknown_kind"
	case errors.As(err, &selector):
		return "ignore_fields"
	case errors.Is(err, plan.ErrDenied):
		return "executor"
	case apierrors.IsForbidden(err):
		return "forbidden"
	case apierrors.IsConflict(err), errors.Is(err, plan.ErrOwnerConflict):
		return "conflict"
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return "invalid"
	default:
		return "other"
	}
}
