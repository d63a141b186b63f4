package doctor_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("The plugin, on a cluster that runs the reference implementation", Ordered, func() {
	var (
		s         *site
		bootstrap *harness.Bootstrap
	)
	BeforeAll(func(ctx SpecContext) {
		if harness.ReferenceBinDir() == "" || harness.ReferenceChartDir() == "" {
			Skip("OCM_BIN_DIR and OCM_CHART_DIR are not set")
		}
		s = startSite(ctx)
		bootstrap = s.newBootstrap(ctx, harness.ManualApprove)
		_, err := s.Managed.Helm(ctx, "install", "klusterlet", harness.ReferenceChartDir(), "--create-namespace",
			"--set", "klusterlet.mode=Default,klusterlet.clusterName="+clusterName+",images.registry="+harness.ReferenceRegistry)
		Expect(err).NotTo(HaveOccurred())
	})
	JustAfterEach(func() { s.showLogsOnFailure() })

	It("blames the missing bootstrap secret, and not the pod that waits for it", func(ctx SpecContext) {
		s.expectFailure(ctx, "bootstrap", "there is no secret")
	})

	for _, f := range faults {
		It("finds a bootstrap kubeconfig "+f.name, func(ctx SpecContext) {
			s.setBootstrap(ctx, f.kubeconfig(ctx, s, bootstrap.Token))
			s.expectFailure(ctx, f.check, f.cause)
		})
	}

	It("finds the CSR that waits, with a fix that completes the join", func(ctx SpecContext) {
		s.setBootstrap(ctx, bootstrap.Kubeconfig)
		// That agent exits at each change of the secret, and would now wait out its back-off and its own lease.
		for _, kind := range []client.Object{&corev1.Pod{}, &coordinationv1.Lease{}} {
			Expect(s.Managed.Client.DeleteAllOf(ctx, kind, client.InNamespace(harness.AgentNamespace))).To(Succeed())
		}
		failure := s.expectFailure(ctx, "csr", "for approval")
		Expect(failure.Source).To(Equal("workstation"))
		Eventually(ctx, func() error { return s.Hub.Client.Get(ctx, harness.Key("", clusterName), managedCluster()) }).Should(Succeed())
		s.paste(ctx, failure)
		Expect(s.expectHealthy(ctx).with("ok")).To(ContainElements(HaveField("ID", "takeover"), HaveField("ID", "heartbeat"), saying("agents", "work-agent")))
		AddReportEntry("output", s.doctor(ctx).out, ReportEntryVisibilityFailureOrVerbose)
	})

	It("finds that the hub has withdrawn its acceptance", func(ctx SpecContext) {
		Expect(s.Hub.SetAccepted(ctx, clusterName, false)).To(Succeed())
		s.paste(ctx, s.expectFailure(ctx, "acceptance", "no longer accepts edge1"))
		s.expectHealthy(ctx)
	})

	It("fails the takeover check for a field that this project lacks, and for a spec that it refuses", func(ctx SpecContext) {
		patchSpec := func(spec string) error {
			patch := client.RawPatch(types.MergePatchType, []byte(`{"spec":`+spec+`}`))
			return s.Managed.Client.Patch(ctx, &operatorv1.Klusterlet{Name: "klusterlet"}, patch, client.FieldValidation("Strict"))
		}
		Expect(s.Managed.AddKlusterletField(ctx, "futureField", []byte(`{"type":"string","default":"Off"}`))).To(Succeed())
		Eventually(ctx, patchSpec).WithArguments(`{"futureField":"On"}`).Should(Succeed())
		s.expectFailure(ctx, "takeover", "would ignore spec.futureField")

		Expect(patchSpec(`{"futureField":null,"deployOption":{"mode":"Detached"}}`)).To(Succeed())
		Eventually(ctx, func() string { return s.doctor(ctx).out }).Should(ContainSubstring("would refuse the Klusterlet: spec.deployOption.mode"))
		Expect(patchSpec(`{"deployOption":{"mode":"Default"}}`)).To(Succeed())
		s.expectHealthy(ctx)
	})

	takeoverSpec(func() *site { return s })
})
