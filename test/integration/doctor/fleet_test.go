package doctor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

func (s *site) fleet(ctx context.Context, args ...string) call {
	GinkgoHelper()
	return s.plugin(ctx, "", append([]string{"fleet", "--kubeconfig", s.Hub.Kubeconfig}, args...)...)
}

func fleetSpecs(site func() *site) {
	It("shows a cluster that is not accepted first, with a fix that works, and only lists", func(ctx SpecContext) {
		s := site()
		Expect(s.Hub.ApplyYAML(ctx, "---\n{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: zeta, labels: {synthetic: a}}, spec: {}}")).To(Succeed())
		// The audit log leaves out administrators.
		user := viewerOn(ctx, s.Hub.Cluster, "fleet", "managedclusters, leases, certificatesigningrequests, manifestworks, managedclusteraddons")
		Eventually(ctx, func() string { return s.fleet(ctx, "--kubeconfig", user).errOut }).Should(BeEmpty())
		mark := s.Hub.MarkAudit()
		all := s.fleet(ctx, "--kubeconfig", user)
		Expect(all.String()).To(MatchRegexp(`^1 NAME .*\nzeta +fail .* not accepted\nedge1 +ok .*\n\nClusters: 2; 1 ok, 0 with warnings, 1 failing. Version \S+ on 1.\n $`))
		Eventually(ctx, func() ([]harness.Request, error) {
			return s.Hub.Requests(mark, func(r harness.Request) bool { return strings.HasPrefix(r.UserAgent, "kubectl-klusterlet/") })
		}).Should(And(HaveEach(HaveField("Verb", "list")), ContainElement(HaveField("ObjectRef.Resource", "managedclusteraddons"))))
		Expect(s.fleet(ctx, "-l", "!synthetic").code).To(BeZero())

		var one struct{ Checks checks }
		Expect(json.Unmarshal([]byte(s.fleet(ctx, "zeta", "-o", "json").out), &one)).To(Succeed())
		s.paste(ctx, one.Checks.get("acceptance"))
		Expect(s.fleet(ctx, "-l", "synthetic", "-o", "wide").out).To(MatchRegexp(`zeta +fail .* never joined +- +its agent has never reported\n`))
		Expect(s.Hub.Client.DeleteAllOf(ctx, &clusterv1.ManagedCluster{}, client.HasLabels{"synthetic"})).To(Succeed())
		Eventually(ctx, func() string { return s.fleet(ctx, "zeta").String() }).Should(HavePrefix("1  error: the hub has no ManagedCluster zeta"))
	})

	It("says what it could not see", func(ctx SpecContext) {
		s := site()
		kubeconfig := viewerOn(ctx, s.Hub.Cluster, "clusters-only", "managedclusters")
		Eventually(ctx, func() string { return s.fleet(ctx, "--kubeconfig", kubeconfig).String() }).Should(And(
			MatchRegexp(`^0 (?s:.*)edge1 +ok +\S+ +True +\? +\? +\? +\? +\? +-\n`), ContainSubstring("Warning: cannot see the works: manifestworks")))
		Expect(s.fleet(ctx, "--kubeconfig", s.Managed.Kubeconfig).String()).To(MatchRegexp("^1  error: .* is no hub"))
	})
}

func (c call) String() string { return fmt.Sprint(c.code, " ", c.out, " ", c.errOut) }
