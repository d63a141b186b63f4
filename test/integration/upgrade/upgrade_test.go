// Package upgrade_test upgrades each release to the working tree, and rolls it back.
package upgrade_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

func TestUpgrade(t *testing.T) {
	suite.Run(t, "Upgrade", 90*time.Second, 100*time.Millisecond)
}

var _ = Describe("A cluster that runs", func() {
	for _, commit := range releases {
		Context(commit[:7], Ordered, func() {
			var release version
			BeforeAll(func(ctx SpecContext) { release = buildRelease(ctx, commit) })

			DescribeTable("keeps its credentials and workloads through an upgrade and a rollback", func(ctx SpecContext, mode operatorv1.InstallMode) {
				next := workingTree()
				c := startCluster(ctx, mode, release, next)

				By("joining and delivering with the release")
				c.install(ctx, release, harness.AutoApprove)
				c.awaitRegistered(ctx)
				Expect(c.Hub.EnableAddon(ctx, clusterName, addOnName, "default")).To(Succeed())
				pods := c.awaitRollout(ctx, release)
				c.expectRegistration(ctx, pods)
				c.deliver(ctx, pods, "released")

				By("upgrading to the working tree")
				before := c.snapshot(ctx)
				c.upgrade(ctx, next)
				c.expectServedBy(ctx, next, "upgraded")
				c.expectUntouched(ctx, before)

				By("rolling back, with what both have delivered")
				before = c.snapshot(ctx)
				Expect(c.Managed.Helm(ctx, "rollback", "klusterlet")).Error().To(Succeed())
				c.expectServedBy(ctx, release, "rolled-back")
				c.expectUntouched(ctx, before)
				crd := &apiextensionsv1.CustomResourceDefinition{}
				Expect(c.Managed.Client.Get(ctx, harness.Key("", "klusterlets."+operatorv1.GroupName), crd)).To(Succeed())
				Expect(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties).To(HaveKey("agentConfiguration"))

				Expect(c.Node.AllPods()).To(HaveEach(WithTransform((*harness.LocalPod).Restarts, BeZero())))
			},
				Entry("in Singleton mode", operatorv1.InstallModeSingleton),
				Entry("in Default mode", operatorv1.InstallModeDefault),
			)

			// In Default mode the agent's name is random, so the CSR needs the stored state as well as the stored key.
			It("keeps a CSR that awaits approval through an upgrade", func(ctx SpecContext) {
				next := workingTree()
				c := startCluster(ctx, operatorv1.InstallModeDefault, release, next)
				c.install(ctx, release, harness.ManualApprove)
				request := c.expectOneCSR(ctx, c.awaitPod(ctx, release, harness.AgentNamespace, "klusterlet-registration-agent"))

				c.upgrade(ctx, next)
				c.awaitOperator(ctx, next)
				c.expectOneCSR(ctx, c.awaitPod(ctx, next, harness.AgentNamespace, "klusterlet-registration-agent"))

				Expect(c.Hub.ApproveCSR(ctx, request)).To(Succeed())
				Expect(c.Hub.SetAccepted(ctx, clusterName, true)).To(Succeed())
				c.awaitRegistered(ctx)
				Expect(c.Hub.CSRs(ctx, clusterName)).To(HaveLen(1))
			})
		})
	}
})
