package work_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("Works in many namespaces", func() {
	const tenants = 12
	var s *site
	BeforeEach(func() { s = newSite() })

	// spread delivers a work for each tenant, and returns their Widgets.
	spread := func(group string) (widgets []*object) {
		GinkgoHelper()
		var works []*workv1.ManifestWork
		for i := range tenants {
			namespace := s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS-%d}}`, i)
			grant := s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: agent, namespace: NS-%d},
				roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: klusterlet-work-sa, namespace: %s}]}`, i, harness.AgentNamespace)
			create(namespace)
			create(grant)
			widget := s.widget(group, "a", "{}")
			widget.SetNamespace(namespace.GetName())
			widgets, works = append(widgets, widget), append(works, s.put(fmt.Sprintf("w%02d", i), "", widget))
		}
		s.start()
		for _, w := range works {
			await(w, workv1.WorkApplied, metav1.ConditionTrue)
		}
		s.settle()
		return widgets
	}
	openWatches := func() []harness.Call {
		return s.injector.Calls(func(r harness.Call) bool {
			return r.IsWatch() && strings.HasSuffix(r.URL.Path, "/widgets") && r.Context().Err() == nil
		})
	}
	expectRepairs := func(widgets []*object) {
		GinkgoHelper()
		for _, widget := range widgets {
			destroy(widget)
		}
		for _, widget := range widgets {
			Eventually(uid(widget)).ShouldNot(BeNil())
		}
	}

	It("take three watches for a kind, and as many lists after a gap", func() {
		widgets := spread("example.test")
		Expect(openWatches()).To(HaveLen(3))
		expectRepairs(widgets)
		s.settle()

		s.mark()
		s.injector.EndWatches(harness.Expired)
		Eventually(openWatches).Should(HaveLen(3))
		s.settle()
		Expect(s.sent(toManaged("/widgets"))()).To(HaveLen(3))
		expectRepairs(widgets)
	})

	It("are not watched one by one for the sake of a refusal that has passed", func() {
		widgets := spread("example.test")
		var refused atomic.Bool
		s.refuse(http.StatusForbidden, func(r harness.Call) bool { return strings.HasSuffix(r.URL.Path, "/v1/widgets") && !refused.Swap(true) })
		s.injector.EndWatches(harness.Expired)
		Eventually(refused.Load).Should(BeTrue())
		Eventually(openWatches).Should(HaveExactElements(HaveField("URL.Path", HaveSuffix("/v1/widgets"))))
		expectRepairs(widgets)
	})

	It("are watched one by one where RBAC allows no more", func() {
		s.options.PollInterval = time.Hour
		Expect(managed.Apply(ctx, definition("namespaced.test"))).To(Succeed())
		widgets := spread("namespaced.test")
		Eventually(openWatches).Should(HaveLen(tenants))
		expectRepairs(widgets)
	})

	It("have a deleted object restored after a restart, ahead of the checks of all others", func() {
		widgets := spread("example.test")
		s.stop()
		// Whichever two works are checked first must not be all that is missing.
		missing := widgets[tenants-3:]
		for _, widget := range missing {
			destroy(widget)
		}
		release := make(chan struct{})
		defer close(release)
		s.options.Workers = 1
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			ofMissing := slices.ContainsFunc(missing, func(o *object) bool { return strings.Contains(r.URL.Path, "/"+o.GetNamespace()+"/") })
			if strings.HasSuffix(r.URL.Path, "/widgets/a") && !ofMissing {
				select {
				case <-release:
				case <-r.Context().Done():
				}
			}
			return send()
		})
		s.mark()
		s.start()
		for _, widget := range missing {
			Eventually(uid(widget)).ShouldNot(BeNil())
		}
		Expect(len(s.sent(toManaged("/widgets/a"))())).To(BeNumerically("<", tenants))
	})
})
