package doctor_test

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
)

// diff gives the plugin a file, unless that is empty.
func (s *site) diff(ctx context.Context, file string, args ...string) call {
	GinkgoHelper()
	if file != "" {
		args = append(args, "-f", "-")
	}
	return s.plugin(ctx, file, append([]string{"diff", "--kubeconfig", s.Managed.Kubeconfig}, args...)...)
}

func workFile(manifests ...string) string {
	return fmt.Sprintf("---\n{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {name: shop, namespace: %s}, spec: {workload: {manifests: [%s]}}}",
		clusterName, strings.Join(manifests, ", "))
}

func diffSpecs(site func() *site) {
	const (
		settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}, data: {colour: "%s"}}`
		key      = `{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: default}, stringData: {key: %s}}`
		account  = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: old, namespace: default}}`
	)

	It("shows what a work would do, with no Secret's value and no write", func(ctx SpecContext) {
		s := site()
		s.secrets = append(s.secrets, "hunter", "aHVudGVy")
		first := workFile(fmt.Sprintf(settings, "blue"), fmt.Sprintf(key, "hunter1"), account)
		Expect(s.diff(ctx, first)).To(Equal(call{code: 1, out: "work shop\n  create    ServiceAccount default/old\n  create    ConfigMap default/settings\n  create    Secret default/key\n"}))
		Expect(s.Hub.ApplyYAML(ctx, first)).To(Succeed())
		work := harness.NewWork(clusterName, "shop")
		Eventually(ctx, s.Hub.Holds(work, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, func() call { return s.diff(ctx, "") }).Should(Equal(call{}))
		Expect(s.diff(ctx, first)).To(Equal(call{}))

		// The audit log leaves out administrators. This user may do no more than read, and be the agent.
		user := s.viewer(ctx, "rehearser", "klusterlets, secrets")
		Eventually(ctx, func() string { return s.diff(ctx, first, "--kubeconfig", user).errOut }).Should(HavePrefix("Warning: you may not impersonate"))
		patch(ctx, s.Managed, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "rehearser"}},
			`{"rules":[{"apiGroups":["*"],"resources":["klusterlets","secrets","serviceaccounts"],"verbs":["get","list","impersonate"]}]}`)
		Eventually(ctx, func() call { return s.diff(ctx, first, "--kubeconfig", user) }).Should(Equal(call{}))
		mark := s.Managed.MarkAudit()
		result := s.diff(ctx, workFile(fmt.Sprintf(settings, `\e[31mred\u009b`), fmt.Sprintf(key, "hunter2"),
			`{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`, `{apiVersion: v1, kind: ConfigMap, metadata: {name: new, namespace: shop}}`,
			`{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: beyond}, handler: a}`), "--kubeconfig", user)
		Expect(result.code).To(Equal(2))
		Expect(result.out).To(MatchRegexp(`^work shop
  create    Namespace shop
  change    ConfigMap default/settings
      .data.colour: "blue" -> "\\u001b\[31mred "
  change    Secret default/key
      .data.key: \*\*\* -> \*\*\*
  create    ConfigMap shop/new
      not tried, since it needs Namespace shop
  REFUSED   RuntimeClass beyond
      the work agent lacks the rule .*
  delete    ServiceAccount default/old
$`))
		Eventually(ctx, func() ([]harness.Request, error) {
			return s.Managed.Requests(mark, func(r harness.Request) bool {
				return strings.Contains(r.UserAgent, "kubectl-klusterlet/") && r.IsWrite()
			})
		}).Should(And(ContainElement(HaveField("Verb", "delete")), HaveEach(Or(HaveField("Verb", "delete"), HaveField("RequestURI", ContainSubstring("dryRun=All"))))))
		Expect(s.diff(ctx, first)).To(Equal(call{}), "the delete must have been a dry run too")

		By("going by the stored copies where the hub is out of reach")
		k := klusterlet()
		patch(ctx, s.Managed, k, `{"spec":{"hubApiServerHostAlias":{"hostname":"127.0.0.1","ip":"127.0.0.2"}}}`)
		Expect(s.diff(ctx, first)).To(WithTransform(call.String, MatchRegexp(`^0  Warning: going by the agent's stored copies.*connection refused`)))
		Expect(s.diff(ctx, "")).To(WithTransform(call.String, HavePrefix("2  error: the hub's works cannot be read")))
		patch(ctx, s.Managed, k, `{"spec":{"hubApiServerHostAlias":null}}`)
		remove(ctx, s.Hub.Cluster, work)
	})

	DescribeTable("refuses a file", func(ctx SpecContext, file, cause string) {
		Expect(site().diff(ctx, file)).To(WithTransform(call.String, And(HavePrefix("2  error: "), ContainSubstring(cause))))
	},
		Entry("without a work", "---\n"+account, "no ManifestWork in it"),
		Entry("with an unknown field", strings.Replace(workFile(account), "workload", "workloads", 1), `unknown field "spec.workloads"`),
		Entry("with a work twice", workFile(account)+"\n"+workFile(account), "two ManifestWorks named shop"),
	)
}
