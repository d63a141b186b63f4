package doctor_test

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
)

// viewer returns the kubeconfig file of an account that may get and list the resources, and no more.
func (s *site) viewer(ctx context.Context, name, resources string) string {
	GinkgoHelper()
	return viewerOn(ctx, s.Managed, name, resources)
}

func viewerOn(ctx context.Context, c *harness.Cluster, name, resources string) string {
	GinkgoHelper()
	Expect(c.ApplyYAML(ctx, fmt.Sprintf(`
apiVersion: v1
kind: ServiceAccount
metadata: {name: %[1]s, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s}
rules: [{apiGroups: ["*"], resources: [%[2]s], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: ServiceAccount, name: %[1]s, namespace: default}]
`, name, resources))).To(Succeed())
	kubeconfig, err := c.ServiceAccountKubeconfig(ctx, "default", name)
	Expect(err).NotTo(HaveOccurred())
	return tempFile(kubeconfig)
}

func accessSpecs(site func() *site) {
	const resources = "klusterlets, deployments, pods, leases, configmaps"

	It("only reads, on both clusters", func(ctx SpecContext) {
		s := site()
		kubeconfig := s.viewer(ctx, "reader", resources+", secrets")
		for _, c := range []*harness.Cluster{s.Managed, s.Hub.Cluster} {
			mark := c.MarkAudit()
			Expect(s.expectHealthy(ctx, "--kubeconfig", kubeconfig).get("heartbeat").Source).To(Equal("workstation"))
			var requests []harness.Request
			Eventually(ctx, func() (_ []harness.Request, err error) {
				requests, err = c.Requests(mark, func(r harness.Request) bool { return strings.HasPrefix(r.UserAgent, "kubectl-klusterlet/") })
				return requests, err
			}).Should(ContainElement(HaveField("ObjectRef.Resource", "leases")))
			// An access review is a question, and is not stored.
			Expect(requests).To(HaveEach(Or(HaveField("Verb", BeElementOf("get", "list")), HaveField("ObjectRef.Resource", "selfsubjectaccessreviews"))))
		}
	})

	It("goes by the agent's word for a user who may not read secrets", func(ctx SpecContext) {
		s := site()
		kubeconfig := s.viewer(ctx, "no-secrets", resources)
		s.expectWarning(ctx, "bootstrap", "cannot read secret.*forbidden", "--kubeconfig", kubeconfig)
		Expect(s.examine(ctx, "--kubeconfig", kubeconfig).with("ok")).To(And(
			HaveEach(HaveField("Source", "cluster")), ContainElements(HaveField("ID", "certificate"), HaveField("ID", "heartbeat"))))
	})

	It("completes the names of Klusterlets", func(ctx SpecContext) {
		s := site()
		Expect(s.plugin(ctx, "", "__complete", "doctor", "--kubeconfig", s.Managed.Kubeconfig, "").out).To(HavePrefix("klusterlet\n"))
	})
}
