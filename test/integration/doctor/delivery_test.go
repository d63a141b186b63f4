package doctor_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

func remove(ctx context.Context, c *harness.Cluster, object client.Object) {
	GinkgoHelper()
	Expect(c.Client.Delete(ctx, object)).To(Succeed())
	Eventually(ctx, func() error { return c.Client.Get(ctx, client.ObjectKeyFromObject(object), object) }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

// metricsIn returns the distinct names that a pattern captures, sorted.
func metricsIn(pattern *regexp.Regexp, text string) []string {
	var names []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func addon(name string) *addonv1beta1.ManagedClusterAddOn {
	return &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: clusterName, Name: name}}
}

// leaveWork makes what another hub's work leaves behind.
func (s *site) leaveWork(ctx context.Context) *workv1.AppliedManifestWork {
	GinkgoHelper()
	k, otherHub := klusterlet(), strings.Repeat("a", 64)
	Expect(s.Managed.Client.Get(ctx, harness.Key("", k.Name), k)).To(Succeed())
	left := &workv1.AppliedManifestWork{
		ObjectMeta: metav1.ObjectMeta{Name: otherHub + "-left"},
		Spec:       workv1.AppliedManifestWorkSpec{HubHash: otherHub, AgentID: string(k.UID), ManifestWorkName: "left"},
	}
	Expect(s.Managed.Client.Create(ctx, left)).To(Succeed())
	owned := harness.NewConfigMap("default", "left", "")
	owned.OwnerReferences = []metav1.OwnerReference{{APIVersion: workv1.GroupVersion.String(), Kind: "AppliedManifestWork", Name: left.Name, UID: left.UID}}
	Expect(s.Managed.Client.Create(ctx, owned)).To(Succeed())
	Expect(s.Managed.Client.Status().Patch(ctx, left, client.RawPatch("application/merge-patch+json", fmt.Appendf(nil,
		`{"status":{"appliedResources":[{"version":"v1","resource":"configmaps","namespace":"default","name":"left","uid":%q}]}}`, owned.UID)))).To(Succeed())
	return left
}

func deliverySpecs(site func() *site) {
	It("warns of an add-on that is not available", func(ctx SpecContext) {
		s := site()
		Expect(s.Hub.EnableAddon(ctx, clusterName, "idle", "default")).To(Succeed())
		s.paste(ctx, s.expectWarning(ctx, "addons", "idle: Available=Unknown"))
		remove(ctx, s.Hub.Cluster, addon("idle"))
	})

	It("warns of a work that cannot be applied", func(ctx SpecContext) {
		s := site()
		work := harness.NewWork(clusterName, "lost", harness.NewConfigMap("nowhere", "settings", "one"))
		Expect(s.Hub.Client.Create(ctx, work)).To(Succeed())
		s.paste(ctx, s.expectWarning(ctx, "works", `lost: ConfigMap settings: .*"nowhere" not found`))
		remove(ctx, s.Hub.Cluster, work)
	})

	It("warns of a pending eviction, with a fix that holds it", func(ctx SpecContext) {
		s := site()
		left := s.leaveWork(ctx)
		s.paste(ctx, s.expectWarning(ctx, "evictions", "will be deleted left, in"))
		s.paste(ctx, s.expectWarning(ctx, "evictions", "on hold"))
		remove(ctx, s.Managed, left)
	})

	It("finds every documented metric served, and no secret or profile", func(ctx SpecContext) {
		s := site()
		pods := []*harness.LocalPod{s.onlyPod(ctx, harness.OperatorNamespace, "klusterlet"), s.onlyPod(ctx, harness.AgentNamespace, "klusterlet-agent")}
		scrape := func() (all string) {
			for _, pod := range pods {
				text, err := pod.Get(ctx, "/metrics")
				Expect(err).NotTo(HaveOccurred())
				all += text
			}
			return all
		}
		delivered := harness.NewConfigMap("default", "payroll", "one")
		work := harness.NewWork(clusterName, "payroll", delivered, harness.NewConfigMap("nowhere", "payroll", "one"))
		Expect(s.Hub.Client.Create(ctx, work)).To(Succeed())
		Eventually(ctx, s.Hub.Holds(work, workv1.WorkApplied, metav1.ConditionFalse)).Should(Succeed())
		Expect(s.Managed.Client.Delete(ctx, delivered)).To(Succeed())
		Eventually(ctx, scrape).Should(And(
			ContainSubstring(`klusterlet_hub_connected{hub="bootstrap-hub-kubeconfig"} 1`),
			MatchRegexp(`(?m)^klusterlet_works\{state="failed"\} 1$`),
			MatchRegexp(`(?m)^klusterlet_work_drift_repairs_total\{cause="deleted"\} 1$`),
			MatchRegexp(`(?m)^klusterlet_work_apply_errors_total\{.*\} [1-9]`)))

		text := scrape()
		served := metricsIn(regexp.MustCompile(`(?m)^# TYPE (klusterlet_\w+)`), text)
		manual, err := os.ReadFile(harness.RepoPath("docs", "metrics.md"))
		Expect(err).NotTo(HaveOccurred())
		Expect(served).To(Equal(metricsIn(regexp.MustCompile("(?m)^\\| `(klusterlet_\\w+)"), string(manual))))
		alerts, err := s.Managed.Helm(ctx, "template", harness.ChartDir(), "--set", "metrics.prometheusRule.enabled=true")
		Expect(err).NotTo(HaveOccurred())
		Expect(metricsIn(regexp.MustCompile(`\b(klusterlet_\w+?)(?:_bucket)?\b`), alerts)).To(HaveEach(BeElementOf(served)))
		Expect(text).NotTo(ContainSubstring("payroll"), "no label may name an object")
		s.expectNoSecret(text)
		for _, pod := range pods {
			_, err := pod.Get(ctx, "/debug/pprof/heap")
			Expect(err).To(MatchError(ContainSubstring("404")))
			s.expectNoSecret(pod.Logs())
		}
		remove(ctx, s.Hub.Cluster, work)
	})
}
