package work_test

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

func toManaged(part string) func(harness.Call) bool {
	return func(r harness.Call) bool { return !toHub(r) && !r.IsWatch() && strings.Contains(r.URL.Path, part) }
}

type closeHook struct {
	io.ReadCloser
	closed func()
}

func (c closeHook) Close() error {
	c.closed()
	return c.ReadCloser.Close()
}

var _ = Describe("Cost", func() {
	var s *site
	BeforeEach(func() { s = newSite() })

	It("is one request an object to create and one to delete, none in the wake of its own writes, and one watch for all", suite.KubeOnly, func() {
		var watches atomic.Int32
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			response, err := send()
			if err == nil && r.IsWatch() && strings.HasSuffix(r.URL.Path, "/configmaps") {
				watches.Add(1)
				response.Body = closeHook{response.Body, func() { watches.Add(-1) }}
			}
			return response, err
		})
		s.start()
		var works []*workv1.ManifestWork
		for i := range 4 {
			var objects []*object
			for j := range 5 {
				objects = append(objects, s.configMap(fmt.Sprintf("c%d-%d", i, j), ""))
			}
			works = append(works, s.deliver(fmt.Sprint("w", i), "", objects...))
		}
		s.settle()
		Expect(s.sent(toManaged("/configmaps"))()).To(HaveLen(20+1), "a create for each, and where to watch from")
		notList := func(r harness.Call) bool { return toManaged("/appliedmanifestworks")(r) && !r.URL.Query().Has("limit") }
		Expect(s.sent(notList)()).To(HaveLen(2*4), "a create and a status for each")
		Expect(s.sent(hubWrite)()).To(HaveLen(2*4), "a finalizer and a status for each")
		Expect(s.sent(ofCopy)()).To(HaveLen(4), "a write of its copy for each")
		Expect(watches.Load()).To(BeEquivalentTo(1))

		s.mark()
		Consistently(s.sent(func(harness.Call) bool { return true })).Should(BeEmpty())

		for _, w := range works {
			remove(w)
		}
		Expect(s.sent(toManaged("/configmaps"))()).To(HaveLen(20))
		Expect(s.sent(toManaged("/appliedmanifestworks"))()).To(HaveLen(3*4), "the mark of its end, a delete and a finalizer for each")
		Eventually(watches.Load).Should(BeZero())
	})

	It("does not grow with the unrelated objects in a namespace", func() {
		heap := func() int {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return int(stats.HeapAlloc)
		}
		const count, size = 150, 100 << 10
		cm := s.configMap("ours", "1")
		s.start().deliver("app", "", cm)
		before := heap()

		var creates errgroup.Group
		creates.SetLimit(4)
		for i := range count {
			unrelated := s.configMap(fmt.Sprint("unrelated-", i), "")
			unrelated.Object["data"] = map[string]any{"value": strings.Repeat("x", size)}
			creates.Go(func() error { return managed.Client.Create(ctx, unrelated) })
		}
		Expect(creates.Wait()).To(Succeed())
		// The repair shows that the agent has read its watch to the end.
		destroy(cm)
		Eventually(uid(cm)).ShouldNot(BeNil())
		Expect(heap() - before).To(BeNumerically("<", count*size/4))
	})

	It("of a failing manifest does not grow with changes to other namespaces and definitions", func() {
		homeless := s.configMap("a", "")
		homeless.SetNamespace(s.name + "-missing")
		began := time.Now()
		await(s.start().put("app", "", homeless, s.widget("missing.test", "a", "{}")), workv1.WorkApplied, metav1.ConditionFalse)
		creates := func(r harness.Call) bool { return r.IsWrite() && toManaged("/configmaps")(r) }
		Consistently(func(g Gomega) {
			touch := fmt.Sprintf(`{metadata: {annotations: {touched: "%d"}}}`, time.Now().UnixNano())
			edit(s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS}}`), "admin", touch)
			edit(definition("unwatched.test"), "admin", touch)
			tries, lookups := len(s.sent(creates)()), len(s.sent(toManaged("/missing.test/"))())
			// The pauses double from a tenth of a second or more.
			g.Expect(max(tries, lookups)).To(BeNumerically("<=", 3+math.Log2(1+10*time.Since(began).Seconds())))
		}, 4*time.Second).Should(Succeed())
	})

	It("lets no stalled work hold up another, even with one worker", func() {
		release := make(chan struct{})
		s.options.Workers = 1
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/widgets") {
				select {
				case <-release:
				case <-r.Context().Done():
				}
			}
			return send()
		})
		slow := s.start().put("slow", "", s.widget("example.test", "a", "{}"))
		Eventually(s.sent(func(r harness.Call) bool { return r.IsWrite() && toManaged("/widgets")(r) })).ShouldNot(BeEmpty())
		s.deliver("quick", "", s.configMap("a", ""))
		Expect(condition(slow, ofWork, "Applied")()).To(BeEmpty())
		close(release)
		await(slow, workv1.WorkApplied, metav1.ConditionTrue)
	})
})
