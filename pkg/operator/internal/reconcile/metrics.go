package reconcile

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/serving"
)

type instruments struct {
	duration             prometheus.Histogram
	errors               prometheus.Counter
	rollbacks            prometheus.Counter
	klusterlets, refused *prometheus.GaugeVec
}

// metrics are registered on first use, so that the agents, which share the binary, do not serve them.
var metrics = sync.OnceValue(func() (m instruments) {
	m.duration = serving.Metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "klusterlet_operator_reconcile_duration_seconds", Help: "The time that one pass over one Klusterlet takes.",
		Buckets: []float64{0.01, 0.05, 0.25, 1, 5, 15, 60},
	})
	m.errors = serving.Metrics.NewCounter(prometheus.CounterOpts{
		Name: "klusterlet_operator_reconcile_errors_total", Help: "Passes that failed and will be tried again.",
	})
	m.klusterlets = serving.Metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "klusterlet_operator_klusterlets", Help: "Klusterlets by state: available, degraded, failed or deleting.",
	}, []string{"state"})
	m.refused = serving.Metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "klusterlet_operator_refused_changes", Help: "Klusterlets whose last change is held or rolled_back.",
	}, []string{"outcome"})
	m.rollbacks = serving.Metrics.NewCounter(prometheus.CounterOpts{
		Name: "klusterlet_operator_rollbacks_total", Help: "Changes that were undone.",
	})
	return m
})

// The values of the state label.
const (
	stateAvailable = "available"
	stateDegraded  = "degraded"
	stateFailed    = "failed"
	stateDeleting  = "deleting"
)

// publishStates starts each count at zero.
func publishStates() {
	for _, state := range []string{stateAvailable, stateDegraded, stateFailed, stateDeleting} {
		metrics().klusterlets.WithLabelValues(state).Set(0)
	}
	for _, outcome := range refusalLabels {
		metrics().refused.WithLabelValues(outcome).Set(0)
	}
}

var refusalLabels = map[string]string{names.ReasonHeld: "held", names.ReasonRolledBack: "rolled_back"}

func refusalLabel(conditions []metav1.Condition) string {
	if applied := meta.FindStatusCondition(conditions, operatorv1.ConditionKlusterletApplied); applied != nil {
		return refusalLabels[applied.Reason]
	}
	return ""
}

// count is the label under which a gauge counts one Klusterlet, or "".
type count string

func (c *count) set(gauge *prometheus.GaugeVec, label string) {
	if label != "" {
		gauge.WithLabelValues(label).Inc()
	}
	if *c != "" {
		gauge.WithLabelValues(string(*c)).Dec()
	}
	*c = count(label)
}

func stateLabel(k *operatorv1.Klusterlet, conditions []metav1.Condition) string {
	switch {
	case k.DeletionTimestamp != nil:
		return stateDeleting
	case !meta.IsStatusConditionTrue(conditions, operatorv1.ConditionKlusterletApplied):
		return stateFailed
	case !meta.IsStatusConditionTrue(conditions, operatorv1.ConditionKlusterletAvailable),
		meta.IsStatusConditionTrue(conditions, operatorv1.ConditionHubConnectionDegraded):
		return stateDegraded
	}
	return stateAvailable
}
