package work_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

var _ = Describe("Faults", func() {
	var s *site
	BeforeEach(func() { s = newSite() })

	It("catches up on what it missed when its watches expire", func() {
		var expired atomic.Bool
		expire := make(chan struct{})
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if !r.IsWatch() || expired.Load() {
				return send()
			}
			return r.Reply(http.StatusOK, r.HoldBack(strings.NewReader(harness.ExpiredEvent), expire)), nil
		})
		a, b, untouched := s.configMap("a", "1"), s.configMap("b", "1"), s.configMap("untouched", "1")
		w := s.put("app", "", a, untouched)
		s.start()
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		destroy(a)
		s.put("missed", "", b)

		s.mark()
		expired.Store(true)
		close(expire)
		Eventually(uid(a)).ShouldNot(BeNil())
		Eventually(uid(b)).ShouldNot(BeNil())
		Expect(s.sent(toManaged("/untouched"))()).To(BeEmpty())
	})

	It("reopens a watch that a proxy dropped in silence", suite.KubeOnly, func() {
		s.hubSilence = time.Second
		var first sync.Once
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (response *http.Response, err error) {
			if toHub(r) && r.IsWatch() {
				first.Do(func() { response = r.Reply(http.StatusOK, r.HoldBack(http.NoBody, nil)) })
			}
			if response != nil {
				return response, nil
			}
			return send()
		})
		s.start()
		Eventually(s.sent(func(r harness.Call) bool { return toHub(r) && r.IsWatch() })).ShouldNot(BeEmpty())
		s.deliver("app", "", s.configMap("a", ""))
	})

	It("leaves nothing of a work that was deleted before it had its finalizer", func() {
		cm, deleted := s.configMap("a", ""), make(chan struct{})
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if hubWrite(r) {
				<-deleted
			}
			return send()
		})
		w := s.start().put("app", "", cm)
		Eventually(uid(s.recordObject("app"))).ShouldNot(BeNil())
		Expect(hub.Client.Delete(ctx, w)).To(Succeed())
		close(deleted)
		Eventually(uid(s.recordObject("app"))).Should(BeNil())
		Expect(live(cm)).To(BeNil())
	})

	It("cleans up at once after a work whose deletion overtook its finalizer", suite.KubeOnly, func() {
		events, server := io.Pipe()
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if !toHub(r) || !r.IsWatch() {
				return send()
			}
			context.AfterFunc(r.Context(), func() { events.Close() })
			return r.Reply(http.StatusOK, events), nil
		})
		a, b := s.configMap("a", ""), s.configMap("b", "")
		w := s.put("app", orphanA, a, b)
		s.start()
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		last := fresh(w)
		lose(w)
		Expect(json.NewEncoder(server).Encode(map[string]any{"type": "DELETED", "object": last})).To(Succeed())
		Eventually(uid(s.recordObject("app"))).Should(BeNil())
		Expect(live(a)).NotTo(BeNil())
		Expect(live(b)).To(BeNil())
	})

	It("keeps an object that is handed over while the hub's watch lags", suite.KubeOnly, func() {
		release := make(chan struct{})
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			response, err := send()
			if err == nil && toHub(r) && r.IsWatch() {
				response.Body = io.NopCloser(r.HoldBack(response.Body, release))
			}
			return response, err
		})
		spec := config("configmaps", "feedbackRules: [{type: JSONPaths, jsonPaths: [{name: v, path: .data.value}]}]")
		a, b := s.configMap("a", ""), s.configMap("b", "1")
		w := s.put("old", spec, a, b)
		s.start()
		await(w, workv1.WorkAvailable, metav1.ConditionTrue)
		before := uid(a)()

		s.put("new", "", a)
		s.put("old", spec, b)
		// The report of this edit conflicts, so the agent reads the old work before it hears of the new one.
		edit(b, "someone", `{data: {value: "2"}}`)
		Eventually(s.sent(func(r harness.Call) bool { return !r.IsWrite() && strings.HasSuffix(r.URL.Path, "/manifestworks/old") })).ShouldNot(BeEmpty())
		Consistently(uid(a)).Should(Equal(before))
		close(release)
		Eventually(owners(a)).Should(ConsistOf(s.recordName("new")))
		Expect(uid(a)()).To(Equal(before))
	})

	It("converges through 429 and 500 replies, some to requests that went through", func() {
		var mu sync.Mutex
		random := rand.New(rand.NewPCG(1, 1))
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			mu.Lock()
			roll := random.IntN(12)
			mu.Unlock()
			if roll > 2 {
				return send()
			}
			if roll == 0 {
				if response, err := send(); err == nil {
					response.Body.Close()
				}
			}
			code := []int{http.StatusInternalServerError, http.StatusInternalServerError, http.StatusTooManyRequests}[roll]
			return r.Reply(code, strings.NewReader(fmt.Sprintf(`{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d}`, code))), nil
		})
		kept, dropped := s.configMap("kept", "1"), s.configMap("dropped", "1")
		w := s.start().deliver("app", "", kept, dropped, s.widget("example.test", "a", "{}"))
		before := uid(kept)()
		s.deliver("app", "", s.configMap("kept", "2"))
		Eventually(uid(dropped)).Should(BeNil())
		Expect(field(kept, "data.value")()).To(Equal("2"))
		Expect(uid(kept)()).To(Equal(before))
		remove(w)
		Expect(live(kept)).To(BeNil())
	})

	It("repairs while the hub is down, and follows it back to an older snapshot", func() {
		a, later := s.configMap("a", "old"), s.configMap("later", "")
		w := s.start().deliver("app", "", a)
		before := uid(a)()
		Expect(hub.Snapshot(ctx)).To(Succeed())
		s.deliver("app", "", s.configMap("a", "new"))
		s.deliver("later", "", later)

		hub.StopAPIServer()
		destroy(later)
		Eventually(uid(later)).ShouldNot(BeNil())
		Expect(hub.StartAPIServer(ctx)).To(Succeed())

		Expect(hub.Restore(ctx)).To(Succeed())
		Eventually(field(a, "data.value")).Should(Equal("old"))
		Expect(uid(a)()).To(Equal(before))
		Eventually(field(s.recordObject("later"), "status.evictionStartTime")).ShouldNot(BeNil())
		Expect(live(later)).NotTo(BeNil())
		remove(w)
	})
})
