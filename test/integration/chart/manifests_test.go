package chart

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("The chart under GitOps", Ordered, func() {
	const template = `helm template klusterlet charts/klusterlet -n open-cluster-management --set-string klusterlet.clusterName="$CLUSTER" ` +
		`--set images.overrides.operatorImage="$IMAGE",bootstrapSecretName=my-hub,images.imageCredentials.secretName=my-pull,metrics.service.enabled=true ` +
		`--set-json 'agent.extraWorkRules=[{"apiGroups":["node.k8s.io"],"resources":["runtimeclasses"],"verbs":["*"]}]'`
	var u *user

	BeforeAll(func(ctx SpecContext) {
		u = newUser(ctx, "helm", "123", harness.AutoApprove)
		u.runs(ctx, "kubectl delete namespace open-cluster-management --ignore-not-found")
	})

	It("joins without hooks, with a bootstrap secret that already exists", func(ctx SpecContext) {
		u.follows(ctx, "installing.md", "With GitOps")
		u.seesItJoin(ctx)
	})

	It("has pods that pass the restricted level and fix no UID", func(ctx SpecContext) {
		// The API server warns of running pods that the new level would refuse.
		Expect(u.runs(ctx, "kubectl label namespace open-cluster-management open-cluster-management-agent "+
			"pod-security.kubernetes.io/enforce=restricted")).NotTo(ContainSubstring("Warning"))
		Expect(u.runs(ctx, "kubectl get pods -A -o yaml")).To(And(ContainSubstring("klusterlet-agent"), Not(MatchRegexp("runAsUser|runAsGroup|fsGroup"))))
	})

	It("keeps the Klusterlet when the uninstall Job is applied like any other object", func(ctx SpecContext) {
		u.runs(ctx, `kubectl -n open-cluster-management create secret generic my-pull --type=kubernetes.io/dockerconfigjson --from-literal=.dockerconfigjson='{"auths":{}}'`)
		u.runs(ctx, template+" | kubectl apply -f -")
		u.runs(ctx, "kubectl -n open-cluster-management wait job/klusterlet-uninstall --for=condition=Complete --timeout=2m")
		Expect(lastJobLog()).To(ContainSubstring("Helm is not uninstalling"))
		klusterlet := newKlusterlet()
		Eventually(ctx, env.Managed.Holds(klusterlet, operatorv1.ConditionKlusterletApplied, metav1.ConditionTrue)).Should(Succeed())
		Expect(klusterlet.DeletionTimestamp).To(BeNil())
	})

	It("gives the agents a pull secret that already exists", func(ctx SpecContext) {
		Eventually(ctx, func(ctx context.Context) (map[string][]byte, error) {
			copied := &corev1.Secret{}
			err := env.Managed.Client.Get(ctx, harness.Key(harness.AgentNamespace, "open-cluster-management-image-pull-credentials"), copied)
			return copied.Data, err
		}).Should(HaveKeyWithValue(corev1.DockerConfigJsonKey, MatchJSON(`{"auths":{}}`)))
	})

	It("lets works use the extra rules", func(ctx SpecContext) {
		work := harness.NewWork(u.cluster.Name, "runtime", &nodev1.RuntimeClass{ObjectMeta: metav1.ObjectMeta{Name: "sandboxed"}, Handler: "sandboxed"})
		Expect(env.Hub.Client.Create(ctx, work)).To(Succeed())
		Eventually(ctx, env.Hub.Holds(work, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
	})

	It("is removed by deleting the Klusterlet first", func(ctx SpecContext) {
		u.follows(ctx, "uninstalling.md", "Without Helm")
		u.follows(ctx, "uninstalling.md", "Remove an operator from plain manifests")
		Expect(u.runs(ctx, "kubectl -n open-cluster-management get lease klusterlet-lock -o jsonpath={.spec.holderIdentity}")).
			To(BeEmpty(), "the operator must have released its lease")
		u.runs(ctx, template+" | kubectl delete --ignore-not-found -f -")
		Eventually(ctx, u.leftovers).Should(BeEmpty())
	})
})

var _ = Describe("The plain manifests", func() {
	It("run the overlay's image for a Klusterlet that names none", func(ctx SpecContext) {
		u := newUser(ctx, "helm", "plain", harness.AutoApprove)
		u.follows(ctx, "installing.md", "With plain manifests")
		u.follows(ctx, "installing.md", "Create the Klusterlet")
		u.seesItJoin(ctx)
		Eventually(ctx, runsImage(firstImage)).Should(Succeed())

		u.follows(ctx, "uninstalling.md", "Without Helm")
		u.follows(ctx, "uninstalling.md", "Remove an operator from plain manifests")
		Eventually(ctx, u.leftovers).Should(BeEmpty())
	})
})
