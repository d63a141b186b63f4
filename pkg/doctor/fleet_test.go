package doctor_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"example.com/klusterlet/pkg/doctor"
)

// generatedHub serves lists of objects that it makes up as it goes.
type generatedHub struct {
	// counts and item are by resource.
	counts   map[string]int
	item     map[string]func(i int) string
	requests atomic.Int64
}

func (h *generatedHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.requests.Add(1)
	resource := path.Base(r.URL.Path)
	first, _ := strconv.Atoi(r.FormValue("continue"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	end, next := min(first+limit, h.counts[resource]), ""
	if end < h.counts[resource] {
		next = strconv.Itoa(end)
	}
	_, _ = fmt.Fprint(w, `{"kind":"List","items":[`)
	for i := first; i < end; i++ {
		_, _ = fmt.Fprint(w, strings.Repeat(",", min(i-first, 1)), h.item[resource](i))
	}
	_, _ = fmt.Fprintf(w, `],"metadata":{"continue":%q}}`, next)
}

func conditions(all ...string) string {
	for i, c := range all {
		parts := strings.SplitN(c+"===", "=", 5)
		all[i] = fmt.Sprintf(`{"type":%q,"status":%q,"reason":%q,"message":"%s","lastTransitionTime":"2030-01-01T00:00:00Z"}`, parts[0], parts[1], parts[2], parts[3])
	}
	return `"conditions":[` + strings.Join(all, ",") + `]`
}

// newHub has healthy clusters, but for the first four. Each has ten works of five manifests and 5 KB.
func newHub(clusters int) *generatedHub {
	const escape = `\u001b[2J\u009b\u202e`
	return &generatedHub{
		counts: map[string]int{"managedclusters": clusters, "leases": clusters, "manifestworks": 10 * clusters, "managedclusteraddons": 3 * clusters, "certificatesigningrequests": 1},
		item: map[string]func(int) string{
			"managedclusters": func(i int) string {
				version, problem := "0.1.0", "KlusterletDegraded=False"
				if i == 1 {
					version, problem = "1"+escape, "KlusterletDegraded=True=RolledBack=RolledBack: "+escape
				}
				return fmt.Sprintf(`{"metadata":{"name":"c%d"},"spec":{"hubAcceptsClient":true},"status":{%s,"clusterClaims":[{"name":"version.klusterlet.open-cluster-management.io","value":"%s"}]}}`,
					i, conditions("ManagedClusterJoined=True", "ManagedClusterConditionAvailable=True", problem), version)
			},
			"leases": func(i int) string {
				renewed := time.Now()
				if i == 3 {
					renewed = renewed.Add(-630 * time.Minute)
				}
				return fmt.Sprintf(`{"metadata":{"namespace":"c%d"},"spec":{"renewTime":%q}}`, i, renewed.UTC().Format("2006-01-02T15:04:05.000000Z"))
			},
			"certificatesigningrequests": func(int) string {
				return `{"metadata":{"name":"c2-a","labels":{"open-cluster-management.io/cluster-name":"c2"}}}`
			},
			"manifestworks": func(i int) string {
				state := conditions("Applied="+map[bool]string{true: "False", false: "True"}[i == 0]+"=AppliedManifestWorkComplete="+escape, "Available=True=ResourcesAvailable=All resources are available")
				manifest := `{"resourceMeta":{"kind":"ConfigMap","name":"a"},` + state + `}`
				return fmt.Sprintf(`{"metadata":{"namespace":"c%d","name":"w%d"},"spec":{"data":%q},"status":{%s,"resourceStatus":{"manifests":[%s]}}}`,
					i/10, i%10, strings.Repeat("x", 5000), state, manifest+strings.Repeat(","+manifest, 4))
			},
			"managedclusteraddons": func(i int) string {
				return fmt.Sprintf(`{"metadata":{"namespace":"c%d","name":"a%d"},"status":{%s}}`, i/3, i%3, conditions("Available=True"))
			},
		},
	}
}

func runFleet(t testing.TB, hub http.Handler, args ...string) (string, error) {
	t.Helper()
	server := httptest.NewServer(hub)
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	text := "{clusters: [{name: a, cluster: {server: '" + server.URL + "'}}], contexts: [{name: a, context: {cluster: a}}], current-context: a}"
	if err := os.WriteFile(kubeconfig, []byte("---\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	cmd := doctor.NewFleetCommand()
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetArgs(append(args, "--kubeconfig", kubeconfig))
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func TestFleetPutsTheWorstFirstAndPrintsOnlyText(t *testing.T) {
	g, hub := NewWithT(t), newHub(150)
	out, err := runFleet(t, hub)
	g.Expect(err).To(HaveOccurred())
	g.Expect(out).To(MatchRegexp(`CAUSE\nc3 +fail .* silent for 10h\nc2 +warn .* CSR awaits approval\nc1 +warn .* change was undone\nc0 +warn .* 10 +1 +0 +0 +works are failing\nc10 +ok `))
	g.Expect(out).To(ContainSubstring("Clusters: 150; 146 ok, 3 with warnings, 1 failing."))
	g.Expect(hub.requests.Load()).To(BeEquivalentTo(6), "five lists, one of them in two pages")

	for _, args := range [][]string{nil, {"-o", "wide"}, {"-o", "json"}, {"c0"}, {"c1"}, {"c1", "-o", "json"}} {
		out, _ := runFleet(t, hub, args...)
		g.Expect(out).To(And(ContainSubstring("[2J"), Not(MatchRegexp("[\x1b\u009b\u202e]|u001b"))), "%q", args)
	}
}

func TestFleetDoesNotTakeAPageThatWasCutShortForAll(t *testing.T) {
	_, err := runFleet(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"items":[{}]`) }))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("listing the ManagedClusters")))
}

// Its memory is all that the process has had from the system, the server's share included.
func BenchmarkFleet(b *testing.B) {
	hub := newHub(3500)
	for b.Loop() {
		if out, _ := runFleet(b, hub); !strings.Contains(out, "Clusters: 3500;") {
			b.Fatal(out)
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/(1<<20), "MiB")
	b.ReportMetric(float64(hub.requests.Load())/float64(b.N), "requests/op")
}
