package work_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/klusterlet/pkg/internal/serving"
)

// metrics reads the series that the specs check.
func metrics() map[string]float64 {
	GinkgoHelper()
	families, err := serving.Registry.Gather()
	Expect(err).NotTo(HaveOccurred())
	series := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			name := strings.TrimPrefix(family.GetName(), "klusterlet_")
			for _, label := range m.GetLabel() {
				name += "/" + label.GetValue()
			}
			series[name] = m.GetCounter().GetValue() + m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return map[string]float64{
		"applies": series["work_apply_duration_seconds"], "evictions": series["work_pending_evictions"],
		"malformed": series["work_apply_errors_total/malformed"], "restored": series["work_drift_repairs_total/deleted"],
		"applied": series["works/applied"], "failed": series["works/failed"],
	}
}
