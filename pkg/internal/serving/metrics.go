package serving

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Registry holds our own metrics.
var Registry = prometheus.NewRegistry()

// Metrics makes metrics that are served on /metrics.
var Metrics = promauto.With(Registry)

// gatherer adds the Go runtime's and the process's metrics to ours.
func gatherer() prometheus.Gatherer {
	standard := prometheus.NewRegistry()
	standard.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return prometheus.Gatherers{Registry, standard}
}
