package work_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

var _ = Describe("A demanding work", func() {
	var s *site
	BeforeEach(func() { s = newSite() })
	const counted = "feedbackRules: [{type: JSONPaths, jsonPaths: [{name: count, path: .metadata.annotations.count}]}]"
	count := func(o *object, key string, n int) {
		GinkgoHelper()
		edit(o, "counter", fmt.Sprintf("{metadata: {annotations: {%s: n%d}}}", key, n))
	}

	It("is reported within a budget of bytes, and an event without news does not unpack it", func() {
		busy := s.deployment("replicas: 0,", "")
		w := s.start().deliver("app", config("deployments.apps", counted), busy, s.configMap("large", strings.Repeat("x", 700<<10)))
		s.settle()

		allocated := func() uint64 {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			return stats.TotalAlloc
		}
		const events = 6
		before := allocated()
		for n := range events {
			count(busy, "other", n)
			time.Sleep(quiet)
		}
		// Unpacking the work takes several times its size. This process is also the test's, and the hub's controller.
		Expect(allocated() - before).To(BeNumerically("<", events*2<<20))

		s.mark()
		began := time.Now()
		for n := range events {
			count(busy, "count", n)
			time.Sleep(quiet)
		}
		Eventually(feedback(w)).WithPolling(time.Second).Should(HaveKeyWithValue("count", fmt.Sprint("n", events-1)))
		Expect(len(s.sent(hubWrite)())).To(BeNumerically("<=", 2+time.Since(began)/(10*time.Second)))
	})

	It("has feedback that is watched reported ahead of the status sync interval", func() {
		needsField("feedbackScrapeType")
		s.options.StatusSyncInterval = time.Hour
		watched, polled := s.configMap("watched", ""), s.configMap("polled", "")
		prompt := s.start().deliver("watched", config("configmaps", "feedbackScrapeType: Watch, "+counted), watched)
		slow := s.deliver("polled", config("configmaps", counted), polled)
		count(polled, "count", 1)
		count(watched, "count", 1)
		Eventually(feedback(prompt)).Should(HaveKeyWithValue("count", "n1"))
		Consistently(feedback(slow)).Should(BeEmpty())
	})

	DescribeTable("gets its own conditions and its failures, when the hub cannot store all", suite.KubeOnly, func(padding int, stored int64) {
		s.refuse(http.StatusRequestEntityTooLarge, func(r harness.Call) bool {
			return toHub(r) && strings.HasSuffix(r.URL.Path, "/status") && r.ContentLength > stored
		})
		objects := []*object{s.configMap("large", strings.Repeat("x", padding/2)), s.configMap("larger", strings.Repeat("x", padding/2))}
		for i := range 60 {
			objects = append(objects, s.object(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: s%d, namespace: NS}}`, i))
		}
		w := s.start().put("app", "", append(objects, s.configMap("Invalid_Name", ""))...)
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		Expect(condition(w, ofWork, "StatusTruncated")()).To(MatchRegexp(`^True .* of 63 manifests is left out`))
		Expect(fresh(w).Status.ResourceStatus.Manifests).To(ContainElement(HaveField("ResourceMeta.Name", "Invalid_Name")))

		s.deliver("app", "", objects...)
		Expect(condition(w, ofWork, "Available")()).To(HavePrefix("True"))
		s.settle()
		s.mark()
		s.start().settle()
		Eventually(s.sent(toManaged("/s59"))).ShouldNot(BeEmpty())
		s.settle()
		Expect(s.sent(objectWrite)()).To(BeEmpty())

		s.deliver("app", "", objects[2:4]...)
		Eventually(condition(w, ofWork, "StatusTruncated")).Should(BeEmpty())
	},
		Entry("in etcd's default", 1270<<10, int64(2<<20)),
		Entry("in less than that", 2, int64(20<<10)),
	)

	It("backs off from objects that the agent may not read, however often it polls", func() {
		s.options.PollInterval = 50 * time.Millisecond
		class := s.object(`{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: NS}, handler: a}`)
		await(s.start().put("app", "", class), workv1.WorkApplied, metav1.ConditionFalse)
		time.Sleep(4 * time.Second)
		s.mark()
		// By now each pause, of the manifest and of the list, is as long as all before it.
		Consistently(func() int { return len(s.sent(toManaged("/runtimeclasses"))()) }, 2*time.Second).Should(BeNumerically("<=", 4))
	})
})
