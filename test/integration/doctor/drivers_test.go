package doctor_test

import (
	"crypto/md5"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("A cluster with another registration driver", Ordered, func() {
	var s *site
	BeforeAll(func(ctx SpecContext) { s = startSite(ctx, harness.HubOptions{GRPC: true, EKS: true}) })
	AfterEach(func() { s.showLogsOnFailure() })
	expectDegraded := func(ctx SpecContext, status metav1.ConditionStatus, text string) {
		GinkgoHelper()
		Eventually(ctx, s.Managed.Condition).WithArguments(klusterlet(), "HubConnectionDegraded").
			Should(And(HaveField("Status", status), HaveField("Message", ContainSubstring(text))))
	}
	const managedARN = "arn:aws:eks:eu-west-1:222222222222:cluster/edge"
	podRole := fmt.Sprintf("arn:aws:iam::222222222222:role/ocm-managed-cluster-%x", md5.Sum([]byte("111111111111#the-hub#222222222222#edge")))

	It("is told each step to its IAM role", func(ctx SpecContext) {
		s.secrets = append(s.secrets, harness.AWSSecretPrefix)
		s.Hub.AWS.Refuse(podRole, "InvalidIdentityToken")
		bootstrap := s.newBootstrap(ctx, harness.ManualApprove).Kubeconfig
		Expect(s.Managed.InstallChart(ctx, clusterName, bootstrap, "--set-literal", "grpcConfig="+string(harness.GRPCSecret(bootstrap)["config.yaml"]),
			"--set-json", fmt.Sprintf(`klusterlet.registrationConfiguration.registrationDriver={"authType":"awsirsa","awsIrsa":{"hubClusterArn":%q,"managedClusterArn":%q}}`, harness.HubARN, managedARN),
		)).To(Succeed())
		s.expectFailure(ctx, "role", "has not accepted cluster")
		Expect(s.Hub.SetAccepted(ctx, clusterName, true)).To(Succeed())
		s.expectFailure(ctx, "aws", "STS refuses the pod's web identity for role "+podRole)
		s.Hub.AWS.Refuse(podRole, "")
		s.expectHealthy(ctx)
		expectDegraded(ctx, metav1.ConditionFalse, s.Hub.Server)
	})

	It("reports a failed apply to the hub without a client certificate", func(ctx SpecContext) {
		const setLogLevel = `{"metadata":{"annotations":{"klusterlet.open-cluster-management.io/log-level":%s}}}`
		patch(ctx, s.Managed, klusterlet(), fmt.Sprintf(setLogLevel, `"invalid"`))
		Eventually(ctx, s.Hub.Condition).WithArguments(managedCluster(), "KlusterletDegraded").
			Should(And(HaveField("Reason", "KlusterletApplyFailed"), HaveField("Message", ContainSubstring("log-level"))))
		patch(ctx, s.Managed, klusterlet(), fmt.Sprintf(setLogLevel, "null"))
	})

	It("reports a rollback to the hub without a client certificate", func(ctx SpecContext) {
		Expect(s.Managed.LoadBadImages()).To(Succeed())
		// The short timeout only confirms the first revision sooner. A crash loop needs no timeout.
		const setTimeout = `{"metadata":{"annotations":{"klusterlet.open-cluster-management.io/rollback-timeout":%s}}}`
		patch(ctx, s.Managed, klusterlet(), fmt.Sprintf(setTimeout, `"15s"`))
		Eventually(ctx, s.Managed.Holds(klusterlet(), "RevisionConfirmed", metav1.ConditionTrue)).Should(Succeed())
		patch(ctx, s.Managed, klusterlet(), fmt.Sprintf(setTimeout, "null"))

		patch(ctx, s.Managed, klusterlet(), fmt.Sprintf(`{"spec":{"imagePullSpec":%q}}`, harness.CrashingImage))
		Eventually(ctx, s.Hub.Condition).WithArguments(managedCluster(), "KlusterletDegraded").
			Should(And(HaveField("Reason", "RolledBack"), HaveField("Message", ContainSubstring(harness.CrashingImage))))
		patch(ctx, s.Managed, klusterlet(), `{"spec":{"imagePullSpec":null}}`)
	})

	It("is checked over gRPC, by the operator and from here", func(ctx SpecContext) {
		patch(ctx, s.Managed, klusterlet(), `{"spec":{"registrationConfiguration":{"registrationDriver":{"authType":"grpc"}}}}`)
		s.paste(ctx, s.expectFailure(ctx, "csr", "for approval"))
		expectDegraded(ctx, metav1.ConditionFalse, s.Hub.GRPC)
		s.expectHealthy(ctx)

		work := harness.NewWork(clusterName, "app", harness.NewConfigMap("default", "app", "a"))
		Expect(s.Hub.Client.Create(ctx, work)).To(Succeed())
		Eventually(ctx, s.Hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue)).Should(Succeed())
		Expect(s.plugin(ctx, "", "diff", "--kubeconfig", s.Managed.Kubeconfig)).To(Satisfy(func(c call) bool { return c.code == 0 }))

		s.Hub.StopGRPC()
		expectDegraded(ctx, metav1.ConditionTrue, s.Hub.GRPC)
		s.expectFailure(ctx, "tcp", "refused")
	})
})
