package operator

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// aboutAPI is the ClusterProperty CRD as its own project may install it.
const aboutAPI = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterproperties.about.k8s.io, annotations: {api-approved.kubernetes.io: "unapproved, for a test"}}
spec:
  group: about.k8s.io
  scope: Cluster
  names: {kind: ClusterProperty, plural: clusterproperties}
  versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
---
apiVersion: about.k8s.io/v1beta1
kind: ClusterProperty
metadata: {name: region.example.test}
spec: {value: north}`

func mayReadSecrets(ctx SpecContext, k klusterlet, namespace string) bool {
	GinkgoHelper()
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               "system:serviceaccount:" + k.namespace() + ":" + k.Name + "-work-sa",
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "get", Resource: "secrets", Namespace: namespace},
	}}
	Expect(local.Client.Create(ctx, review)).To(Succeed())
	return review.Status.Allowed
}

var _ = Describe("As a guest of the cluster, the operator", func() {
	It("leaves the About API's CRD as it is, and writes nothing in kube-system", func(ctx SpecContext) {
		properties := crd("clusterproperties.about.k8s.io")
		remove := func(ctx SpecContext) {
			Expect(client.IgnoreNotFound(local.Client.Delete(ctx, properties))).To(Succeed())
			Eventually(ctx, exists(local, crd(properties.Name))).Should(BeFalse())
		}
		remove(ctx)
		DeferCleanup(remove)
		Expect(local.ApplyYAML(ctx, aboutAPI)).To(Succeed())

		mark := local.MarkAudit()
		k := newKlusterlet("guest", operatorv1.InstallModeSingleton).withGate("ClusterProperty").withBootstrap(ctx, harness.AutoApprove).create(ctx).applied(ctx)
		k.joined(ctx)
		Eventually(ctx, read(env.Hub.Cluster, &clusterv1.ManagedCluster{ObjectMeta: named("", k.Name)})).
			Should(HaveField("Status.ClusterClaims", ContainElement(HaveField("Value", "north"))))
		Expect(operatorWrites(mark)).NotTo(ContainElement(Or(HaveField("ObjectRef.Namespace", "kube-system"), HaveField("ObjectRef.Name", properties.Name))))
	})

	It("takes away the rights for add-ons with their gate", func(ctx SpecContext) {
		// The rights would stay for as long as the change may be undone.
		k := newKlusterlet("no-addons", operatorv1.InstallModeDefault).annotate("rollback", "false").withBootstrap(ctx, harness.AutoApprove)
		k.create(ctx).joined(ctx)
		Expect(ownedBy(ctx, local, k.Name)).To(ContainElement(HaveSuffix("addon-management")))
		k.edit(ctx, func() {
			k.Spec.RegistrationConfiguration.FeatureGates = []operatorv1.FeatureGate{{Feature: "AddonManagement", Mode: operatorv1.FeatureGateModeTypeDisable}}
		})
		Eventually(ctx, ownedBy).WithArguments(local, k.Name).ShouldNot(ContainElement(HaveSuffix("addon-management")))
		deliver(ctx, local, k.Name, "no-addons")
	})

	It("can confine a hosted agent to its namespace, where its add-ons still register", func(ctx SpecContext) {
		k := newKlusterlet("confined", operatorv1.InstallModeSingletonHosted).annotate("confine-hosted-addons", "true").withBootstrap(ctx, harness.AutoApprove)
		k.putSecret(ctx, externalSecret, adminKubeconfig(remote))
		k.create(ctx).joined(ctx)
		Expect(mayReadSecrets(ctx, k, k.namespace())).To(BeTrue())
		Expect(mayReadSecrets(ctx, k, "default")).To(BeFalse())

		host := func(name, namespace string) *addonv1beta1.ManagedClusterAddOn {
			Expect(env.Hub.EnableAddon(ctx, k.Name, name, namespace)).To(Succeed())
			addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: named(k.Name, name)}
			edit(ctx, env.Hub.Cluster, addOn, func() { addOn.Annotations = map[string]string{addonv1beta1.HostingClusterNameAnnotationKey: "host"} })
			return addOn
		}
		host("inside", k.namespace())
		Eventually(ctx, exists(local, secret(k.namespace(), "inside-hub-kubeconfig"))).Should(BeTrue())
		outside := host("outside", "default")
		for _, condition := range []string{"ClusterCertificateRotated", "Available"} {
			Eventually(ctx, func() (metav1.Condition, error) { return env.Hub.Condition(ctx, outside, condition) }).
				Should(HaveField("Message", ContainSubstring("confined to namespace "+k.namespace())))
		}
	})

	It("says that a watch keeps failing, until it works", func(ctx SpecContext) {
		proxy, err := env.Hub.StartTLSProxy(harness.HTTP1)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(proxy.Stop)
		proxy.Intercept(func(call harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if strings.HasSuffix(call.URL.Path, "/managedclusteraddons") {
				return call.Fail(http.StatusInternalServerError), nil
			}
			return send()
		})
		k := newKlusterlet("blind", operatorv1.InstallModeSingleton)
		k.putSecret(ctx, bootstrapSecret, newBootstrap(ctx, harness.AutoApprove, server(proxy.URL())).Kubeconfig)
		k.create(ctx).await(ctx, "WatchDegraded", metav1.ConditionTrue, "WatchFailing", "ManagedClusterAddOns")
		proxy.Intercept(nil)
		Eventually(ctx, read(local, k.Klusterlet)).ShouldNot(HaveField("Status.Conditions", ContainElement(HaveField("Type", "WatchDegraded"))))
	})

	It("passes on a duration of zero, but no log level that prints Secrets", func(ctx SpecContext) {
		k := newKlusterlet("no-grace", operatorv1.InstallModeSingleton).annotate("log-level", "8").withBootstrap(ctx, harness.AutoApprove)
		k.Spec.WorkConfiguration = &operatorv1.WorkAgentConfiguration{AppliedManifestWorkEvictionGracePeriod: &metav1.Duration{}, StatusSyncInterval: &metav1.Duration{}}
		k.create(ctx).joined(ctx)
		Expect(k.deployment("agent")(ctx)).To(haveArgs("--appliedmanifestwork-eviction-grace-period=0s", "--status-sync-interval=0s", "--v=7"))
		deliver(ctx, local, k.Name, "no-grace")
	})

	It("syncs a label's new value to the add-on namespace, and no tool's tracking label to anything", func(ctx SpecContext) {
		k := newKlusterlet("labels", operatorv1.InstallModeSingleton).withoutAgents()
		k.Labels = map[string]string{"team": "a", "cost": "7", "app.kubernetes.io/instance": "site", "argocd.argoproj.io/instance": "site"}
		k.create(ctx).whole(ctx)
		k.edit(ctx, func() {
			k.Labels["team"] = "b"
			delete(k.Labels, "cost")
		})
		for _, name := range []string{addonNamespace, k.namespace()} {
			Eventually(ctx, read(local, namespace(name))).Should(HaveField("Labels", And(
				HaveKeyWithValue("team", "b"), Not(HaveKey("cost")), Not(HaveKey(HaveSuffix("/instance"))))))
		}
	})
})
