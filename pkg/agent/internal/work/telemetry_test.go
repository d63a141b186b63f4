package work_test

import (
	"bytes"
	"encoding/json"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	. "github.com/onsi/gomega/gstruct"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/serving"
)

// readApplyCounters returns work_manifestwork_apply_total by outcome, and then work_manifestwork_resource_apply_total.
func readApplyCounters() (works, resources map[string]float64) {
	GinkgoHelper()
	families, err := serving.Registry.Gather()
	Expect(err).NotTo(HaveOccurred())
	works, resources = map[string]float64{}, map[string]float64{}
	for _, family := range families {
		if counters := map[string]map[string]float64{"work_manifestwork_apply_total": works, "work_manifestwork_resource_apply_total": resources}[family.GetName()]; counters != nil {
			for _, series := range family.GetMetric() {
				counters[series.GetLabel()[0].GetValue()] = series.GetCounter().GetValue()
			}
		}
	}
	return works, resources
}

var _ = Describe("Apply logs and counters", func() {
	var s *site
	var output *gbytes.Buffer
	BeforeEach(func() {
		s, output = newSite(), gbytes.NewBuffer()
		s.options.ApplyLog = output
	})
	readLogs := func() (lines []map[string]any) {
		for text := range bytes.Lines(output.Contents()) {
			var line map[string]any
			Expect(json.Unmarshal(text, &line)).To(Succeed())
			lines = append(lines, line)
		}
		return lines
	}
	hasKeys := func(expected map[string]any) OmegaMatcher {
		keys := Keys{}
		for key, value := range expected {
			keys[key] = BeEquivalentTo(value)
		}
		return MatchKeys(IgnoreExtras, keys)
	}

	It("are off by default", func() {
		worksBefore, resourcesBefore := readApplyCounters()
		s.start().deliver("app", "", s.configMap("a", "1"))
		works, resources := readApplyCounters()
		Expect(works).To(Equal(worksBefore))
		Expect(resources).To(Equal(resourcesBefore))
		Expect(readLogs()).To(BeEmpty())
	})

	It("record each generation once, and later changes of an outcome", func() {
		Expect(s.gates.Set("ManifestWorkApplyLogs=true,ManifestWorkApplyMetrics=true")).To(Succeed())
		const spec = `{manifestConfigs: [{resourceIdentifier: {resource: configmaps, namespace: NS, name: observed}, updateStrategy: {type: ReadOnly}}]}`
		applied, observed := s.configMap("applied", "1"), s.configMap("observed", "1")
		failing := s.object(`{apiVersion: v1, kind: ConfigMap, metadata: {name: failing, namespace: NS-later}}`)
		worksBefore, resourcesBefore := readApplyCounters()
		w := s.start().put("app", spec, applied, observed, failing)
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		create(s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-later}}`))
		await(w, workv1.WorkApplied, metav1.ConditionTrue)

		Expect(readLogs()).To(HaveExactElements(
			hasKeys(map[string]any{"flow": "mw_spoke_apply", "resource_count": 3}),
			hasKeys(map[string]any{
				"flow": "mw_resource_spoke_apply", "outcome": "applied", "applied_kind": "ConfigMap", "applied_name": "applied",
				"applied_namespace": s.name, "applied_resource_version": live(applied).GetResourceVersion(),
			}),
			hasKeys(map[string]any{"flow": "mw_resource_spoke_apply", "outcome": "read_only", "applied_name": "observed"}),
			hasKeys(map[string]any{"flow": "mw_resource_spoke_apply", "outcome": "failed", "applied_name": "failing", "applied_resource_version": ""}),
			hasKeys(map[string]any{"flow": "mw_spoke_apply_result", "outcome": "partial", "resource_count": 3, "applied_count": 1, "failed_count": 1, "read_only_count": 1}),
			hasKeys(map[string]any{"flow": "mw_resource_spoke_sync", "outcome": "applied", "prev_outcome": "failed", "applied_name": "failing"}),
		))
		for _, line := range readLogs() {
			Expect(line).To(And(HaveKey("labels"), hasKeys(map[string]any{"mw_name": "app", "mw_namespace": s.name, "generation": 1, "hub_cluster_name": "kubeconfig-entry"})))
			Expect(time.Parse(time.RFC3339, line["ts_utc"].(string))).To(BeTemporally("==", time.UnixMilli(int64(line["ts_epoch_ms"].(float64)))))
		}

		By("emitting nothing for a restart or a preview")
		s.settle()
		s.options.HubClusterName = "from-flag"
		s.start().settle()
		Expect(s.preview(s.work("app", "", s.configMap("applied", "2")))).NotTo(BeEmpty())
		Expect(readLogs()).To(HaveLen(6))

		s.deliver("app", spec, s.configMap("applied", "2"), observed, failing)
		Expect(readLogs()).To(HaveLen(11))
		Expect(readLogs()[10]).To(hasKeys(map[string]any{"outcome": "applied", "applied_count": 2, "generation": 2, "hub_cluster_name": "from-flag"}))
		works, resources := readApplyCounters()
		Expect(works).To(Equal(map[string]float64{"applied": worksBefore["applied"] + 1, "failed": worksBefore["failed"] + 1}))
		Expect(resources).To(MatchAllKeys(Keys{
			"applied": Equal(resourcesBefore["applied"] + 4), "read_only": Equal(resourcesBefore["read_only"] + 2), "failed": BeNumerically(">", resourcesBefore["failed"]),
		}))
	})
})
