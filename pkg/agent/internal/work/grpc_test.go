package work_test

import (
	"context"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	agenthub "example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

// reportsAtStart is how often a new agent reports on a work that has not changed. A gRPC server does not say which status it has.
func reportsAtStart() int {
	if harness.OverGRPC() {
		return 1
	}
	return 0
}

// injectedSource shows a source's writes to the injector as the requests that the Kubernetes API would get.
type injectedSource struct {
	agenthub.WorkSource
	injector *harness.Injector
}

func (s injectedSource) Hold(ctx context.Context, work *workv1.ManifestWork) (*workv1.ManifestWork, error) {
	if err := s.announce(ctx, work.Name); err != nil {
		return nil, err
	}
	return s.WorkSource.Hold(ctx, work)
}

func (s injectedSource) UpdateStatus(ctx context.Context, work *workv1.ManifestWork, status *workv1.ManifestWorkStatus) (*workv1.ManifestWork, error) {
	if err := s.announce(ctx, work.Name+"/status"); err != nil {
		return nil, err
	}
	return s.WorkSource.UpdateStatus(ctx, work, status)
}

func (s injectedSource) Release(ctx context.Context, work *workv1.ManifestWork) error {
	if err := s.announce(ctx, work.Name); err != nil {
		return err
	}
	return s.WorkSource.Release(ctx, work)
}

func (s injectedSource) announce(ctx context.Context, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPatch, hub.Server+"/manifestworks/"+path, nil)
	if err != nil {
		return err
	}
	response, err := s.injector.Wrap(unsent{}).RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

type unsent struct{}

func (unsent) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

var _ = Describe("Over gRPC", suite.GRPCOnly, func() {
	var s *site
	BeforeEach(func() {
		s = newSite()
		s.options.EvictionGracePeriod = 0
	})

	It("keeps and repairs its works when it starts while the server is down", func() {
		cm := s.configMap("a", "")
		w := s.start().deliver("app", "", cm)
		s.settle()
		hub.StopGRPC()
		DeferCleanup(hub.StartGRPC, ctx)
		s.start()
		destroy(cm)
		Eventually(uid(cm)).ShouldNot(BeNil())
		repaired := uid(cm)()

		Expect(hub.StartGRPC(ctx)).To(Succeed())
		s.deliver("next", "", s.configMap("b", ""))
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		Expect(uid(cm)()).To(Equal(repaired))
	})

	It("takes no empty answer for a list, and evicts once the server has shown that it can read works", func() {
		cm := s.configMap("a", "")
		w := s.start().deliver("app", "", cm)
		s.settle()
		s.stop()
		lose(w)
		s.start()
		Consistently(uid(cm)).WithTimeout(4 * quiet).ShouldNot(BeNil())

		s.deliver("next", "", s.configMap("b", ""))
		Eventually(uid(cm)).Should(BeNil())
	})

	It("sends a status again that the hub has lost", func() {
		w := s.start().deliver("app", "", s.configMap("a", ""))
		s.settle()
		hub.StopGRPC()
		DeferCleanup(hub.StartGRPC, ctx)
		lost := fresh(w)
		lost.Status = workv1.ManifestWorkStatus{}
		Expect(hub.Client.Status().Update(ctx, lost)).To(Succeed())
		Expect(hub.StartGRPC(ctx)).To(Succeed())
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
	})
})
