package harness_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// These specs pin what a hub allows an agent. Run with OCM_BIN_DIR, they show that the test hub is no laxer
// and no stricter than the stock one.
var _ = Describe("A hub", Ordered, func() {
	const name = "edge1"
	var hub *harness.Hub
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
	work := harness.NewWork(name, "held", harness.NewConfigMap("default", "held", ""))
	denied := []string{"managedclusters [edge1]: [get list watch]"}
	forWorks := []string{
		"events []: [create patch update]",
		"manifestworks []: [get list patch update watch]",
		"manifestworks/status []: [patch update]",
	}

	// permissions lists what the agent may do in its namespace, beyond what any user may.
	permissions := func(ctx context.Context) ([]string, error) {
		config := rest.CopyConfig(hub.Config)
		config.Impersonate = rest.ImpersonationConfig{UserName: "agent", Groups: []string{"system:open-cluster-management:" + name}}
		review, err := kubernetes.NewForConfigOrDie(config).AuthorizationV1().SelfSubjectRulesReviews().Create(ctx,
			&authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: name}}, metav1.CreateOptions{})
		verbs := map[string]sets.Set[string]{}
		for _, rule := range review.Status.ResourceRules {
			for _, resource := range sets.New(rule.Resources...).Delete("selfsubjectaccessreviews", "selfsubjectrulesreviews", "selfsubjectreviews").UnsortedList() {
				key := fmt.Sprint(resource, " ", rule.ResourceNames)
				verbs[key] = verbs[key].Union(sets.New(rule.Verbs...))
			}
		}
		var lines []string
		for key, set := range verbs {
			lines = append(lines, fmt.Sprint(key, ": ", sets.List(set)))
		}
		return lines, err
	}

	BeforeAll(func(ctx SpecContext) {
		var err error
		hub, err = harness.StartHub(ctx, harness.HubOptions{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(hub.Stop)
	})

	It("lets a bootstrap credential create a cluster, but not accept it", func(ctx SpecContext) {
		bootstrap, err := hub.NewBootstrap(ctx, harness.ManualApprove)
		Expect(err).NotTo(HaveOccurred())
		config, err := clientcmd.RESTConfigFromKubeConfig(bootstrap.Kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		asBootstrap, err := client.New(config, client.Options{Scheme: harness.Scheme()})
		Expect(err).NotTo(HaveOccurred())

		Eventually(ctx, func() error {
			accepted := cluster.DeepCopy()
			accepted.Spec.HubAcceptsClient = true
			return asBootstrap.Create(ctx, accepted, client.DryRunAll)
		}).Should(MatchError(ContainSubstring("managedclusters/accept")))
		Expect(asBootstrap.Create(ctx, cluster)).To(Succeed())
		Expect(asBootstrap.Update(ctx, cluster)).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
		Expect(permissions(ctx)).To(BeEmpty())
	})

	It("gives an accepted cluster its permissions and its lease", func(ctx SpecContext) {
		Expect(hub.SetAccepted(ctx, name, true)).To(Succeed())
		Eventually(ctx, permissions).Should(ConsistOf(append([]string{
			"certificatesigningrequests []: [create get list watch]",
			"managedclusters/clientcertificates []: [renew]",
			"managedclusters [edge1]: [get list update watch]",
			"managedclusters/status [edge1]: [patch update]",
			"leases []: [get list update watch]",
			"managedclusteraddons []: [get list watch]",
			"managedclusteraddons/status []: [patch update]",
		}, forWorks...)))
		Eventually(ctx, func() error {
			return hub.Client.Get(ctx, harness.Key(name, "managed-cluster-lease"), &coordinationv1.Lease{})
		}).Should(Succeed())
	})

	It("leaves a denied cluster its works until they are gone", func(ctx SpecContext) {
		Expect(hub.Client.Create(ctx, work)).To(Succeed())
		Expect(hub.SetAccepted(ctx, name, false)).To(Succeed())
		Eventually(ctx, permissions).Should(ConsistOf(append(denied, forWorks...)))
		Expect(hub.Holds(cluster, clusterv1.ManagedClusterConditionHubAccepted, metav1.ConditionTrue)(ctx)).To(Succeed())

		Expect(hub.Client.Delete(ctx, work)).To(Succeed())
		Eventually(ctx, hub.Holds(cluster, clusterv1.ManagedClusterConditionHubAccepted, metav1.ConditionFalse)).Should(Succeed())
		Eventually(ctx, permissions).Should(ConsistOf(denied))
	})

	It("leaves a deleted cluster nothing", func(ctx SpecContext) {
		Expect(hub.Client.Delete(ctx, cluster)).To(Succeed())
		Eventually(ctx, permissions).Should(BeEmpty())
	})
})
