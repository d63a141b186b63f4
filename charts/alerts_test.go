package charts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type monitoringObject struct {
	metav1.PartialObjectMetadata
	Spec runtime.RawExtension `json:"spec"`
}

// TestAlerts has Prometheus evaluate the rules over the series in testdata.
func TestAlerts(t *testing.T) {
	dir := t.TempDir()
	g := NewWithT(t)
	g.Expect(os.CopyFS(dir, os.DirFS("testdata/alerts"))).To(Succeed())
	for _, mode := range []string{"Singleton", "Default"} {
		out := render(t, input{set: "metrics.prometheusRule.enabled=true,klusterlet.namespace=open-cluster-management-agent,klusterlet.mode=" + mode})
		for file, key := range map[string]string{mode: "PrometheusRule/release-agent", "operator": "PrometheusRule/release"} {
			g.Expect(os.WriteFile(filepath.Join(dir, file+".rules"), object[monitoringObject](out, key).Spec.Raw, 0o600)).To(Succeed())
		}
	}
	promtool := exec.CommandContext(t.Context(), "promtool", "test", "rules", "singleton.yaml", "default.yaml")
	promtool.Dir = dir
	said, err := promtool.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", said)
}

func TestMonitoringStaysInTheNamespaceOfItsPods(t *testing.T) {
	out := render(t, input{file: everything})
	for _, kind := range []string{"ServiceMonitor", "PrometheusRule"} {
		for name, namespace := range map[string]string{"release": "ocm", "release-agent": "open-cluster-management-agent"} {
			out.g.Expect(object[monitoringObject](out, kind+"/"+name).Namespace).To(Equal(namespace))
			out.g.Expect(out.documents[kind+"/"+name]).NotTo(ContainSubstring("namespaceSelector"))
		}
	}
}
