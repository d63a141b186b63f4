package operator

import (
	"context"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const versionAnnotation = "operator.open-cluster-management.io/version"

func crd(name string) *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{ObjectMeta: named("", name)}
}

// ownedBy names the objects with a Klusterlet's label that are not on their way out.
func ownedBy(ctx context.Context, c *harness.Cluster, name string) []string {
	GinkgoHelper()
	var names []string
	for version, kinds := range map[schema.GroupVersion][]string{
		corev1.SchemeGroupVersion:       {"Namespace", "ServiceAccount"},
		appsv1.SchemeGroupVersion:       {"Deployment"},
		networkingv1.SchemeGroupVersion: {"NetworkPolicy"},
		rbacv1.SchemeGroupVersion:       {"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"},
	} {
		for _, kind := range kinds {
			list := &metav1.PartialObjectMetadataList{}
			list.SetGroupVersionKind(version.WithKind(kind + "List"))
			Expect(c.Client.List(ctx, list, client.MatchingLabels{ownerLabel: name})).To(Succeed())
			for _, item := range list.Items {
				if item.DeletionTimestamp == nil {
					names = append(names, kind+" "+item.Name)
				}
			}
		}
	}
	return names
}

// restartOperator ends the operator's process, which the node starts again.
func restartOperator(ctx context.Context) {
	GinkgoHelper()
	process := operatorPod(ctx).Process()
	Expect(process.Signal(syscall.SIGTERM)).To(Succeed())
	Expect(process.ExitCode()).To(BeZero())
	operatorPod(ctx)
}

var _ = Describe("The objects of a Klusterlet", Ordered, func() {
	var k klusterlet

	BeforeAll(func(ctx SpecContext) {
		k = newKlusterlet("objects", operatorv1.InstallModeSingleton).withoutAgents().withGate("NetworkPolicies")
		k.Labels = map[string]string{"team": "edge", "cost": "7"}
		k.Spec.RegistrationConfiguration.ClusterAnnotations = map[string]string{
			"agent.open-cluster-management.io/a": "1", "agent.open-cluster-management.io/b": "2",
		}
		k.create(ctx).applied(ctx)
	})

	It("are repaired after an edit, keeping what others added", func(ctx SpecContext) {
		deployment := &appsv1.Deployment{ObjectMeta: named(k.namespace(), "objects-agent")}
		edit(ctx, local, deployment, func() {
			deployment.Spec.Template.Spec.Containers[0].Env = append(deployment.Spec.Template.Spec.Containers[0].Env, corev1.EnvVar{Name: "EXTRA"})
			deployment.Spec.Template.Annotations["kubectl.kubernetes.io/restartedAt"] = "2026-01-01T00:00:00Z"
			deployment.Spec.Replicas = new(int32(0))
		})
		role := &rbacv1.ClusterRole{ObjectMeta: named("", "open-cluster-management:objects-work:agent")}
		edit(ctx, local, role, func() { role.Rules, role.Labels = nil, map[string]string{"theirs": "kept"} })
		aggregate := &rbacv1.ClusterRole{ObjectMeta: named("", "open-cluster-management:objects-work:aggregate")}
		edit(ctx, local, aggregate, func() { aggregate.AggregationRule = nil })
		account := &corev1.ServiceAccount{ObjectMeta: named(k.namespace(), "objects-work-sa")}
		edit(ctx, local, account, func() { account.ImagePullSecrets = []corev1.LocalObjectReference{{Name: "theirs"}} })
		claims := crd("clusterclaims.cluster.open-cluster-management.io")
		edit(ctx, local, claims, func() {
			claims.Spec.Names.ShortNames, claims.Annotations["theirs"], claims.Labels["theirs"] = []string{"edited"}, "kept", "kept"
		})

		Eventually(ctx, read(local, deployment)).Should(And(haveReplicas(1),
			HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Env", Not(ContainElement(HaveField("Name", "EXTRA")))))),
			HaveField("Spec.Template.Annotations", HaveKey("kubectl.kubernetes.io/restartedAt"))))
		Eventually(ctx, read(local, role)).Should(And(HaveField("Rules", Not(BeEmpty())), HaveField("Labels", And(HaveKey("theirs"), HaveKey(ownerLabel)))))
		Eventually(ctx, read(local, aggregate)).Should(HaveField("AggregationRule", Not(BeNil())))
		Eventually(ctx, read(local, account)).Should(HaveField("ImagePullSecrets", ConsistOf(HaveField("Name", "theirs"), HaveField("Name", pullSecret))))
		Eventually(ctx, read(local, claims)).Should(And(HaveField("Spec.Names.ShortNames", BeEmpty()),
			HaveField("Labels", HaveKey("theirs")), HaveField("Annotations", And(HaveKey("theirs"), HaveKeyWithValue(versionAnnotation, "1.4.0")))))
		Eventually(ctx, k.events).Should(ContainElement("Normal ClusterRoleUpdated: Updated ClusterRole " + role.Name))
	})

	It("are made again after a deletion", func(ctx SpecContext) {
		for _, obj := range []client.Object{
			&appsv1.Deployment{ObjectMeta: named(k.namespace(), "objects-agent")},
			&corev1.ServiceAccount{ObjectMeta: named(k.namespace(), "objects-work-sa")},
			&rbacv1.ClusterRoleBinding{ObjectMeta: named("", "open-cluster-management:objects-work:execution-admin")},
			&rbacv1.Role{ObjectMeta: named("kube-system", "open-cluster-management:management:objects:extension-apiserver")},
			&networkingv1.NetworkPolicy{ObjectMeta: named(k.namespace(), "default-deny-all")},
			crd("clusterclaims.cluster.open-cluster-management.io"),
		} {
			Expect(exists(local, obj)(ctx)).To(BeTrue())
			uid := obj.GetUID()
			Expect(local.Client.Delete(ctx, obj)).To(Succeed())
			Eventually(ctx, func(g Gomega) {
				g.Expect(exists(local, obj)(ctx)).To(BeTrue())
				g.Expect(obj.GetUID()).NotTo(Equal(uid))
			}).Should(Succeed())
		}
	})

	It("are replaced where a field that cannot change is wrong", func(ctx SpecContext) {
		binding := must(read(local, &rbacv1.ClusterRoleBinding{ObjectMeta: named("", "open-cluster-management:objects-work:agent")})(ctx))
		wrong := &rbacv1.ClusterRoleBinding{ObjectMeta: named("", binding.Name), RoleRef: binding.RoleRef}
		wrong.RoleRef.Name = "view"
		whilePaused(ctx, func() {
			Expect(local.Client.Delete(ctx, binding)).To(Succeed())
			Expect(local.Client.Create(ctx, wrong)).To(Succeed())
		})
		Eventually(ctx, read(local, binding)).Should(And(HaveField("RoleRef", binding.RoleRef), HaveField("Subjects", binding.Subjects)))
	})

	It("open the ports of the hub, its proxy and this cluster in the NetworkPolicies", func(ctx SpecContext) {
		k.putSecret(ctx, bootstrapSecret, newBootstrap(ctx, harness.ManualApprove, server("https://hub.invalid:7443"), proxyURL("http://proxy.invalid:3128")).Kubeconfig)
		Eventually(ctx, func() (ports []string) {
			for _, rule := range must(read(local, &networkingv1.NetworkPolicy{ObjectMeta: named(k.namespace(), "allow-dns-and-api")})(ctx)).Spec.Egress {
				for _, port := range rule.Ports {
					ports = append(ports, port.Port.String())
				}
			}
			return ports
		}).Should(ContainElements("53", "6443", "7443", "3128", port(local.Server)))
		Expect(local.Client.Delete(ctx, secret(k.namespace(), bootstrapSecret))).To(Succeed())
		k.await(ctx, hubDegraded, metav1.ConditionTrue, "BootstrapSecretMissing,HubKubeConfigSecretMissing")
	})

	It("are not written once settled, not even after a restart of the operator", func(ctx SpecContext) {
		k.whole(ctx)
		k.settle(ctx)
		generation := must(k.deployment("agent")(ctx)).Generation
		mark := local.MarkAudit()
		restartOperator(ctx)
		operator := operatorPod(ctx)
		// The first pass starts the hub check, whose result starts the second.
		Eventually(ctx, func() (float64, error) {
			return operator.Sample(ctx, "klusterlet_operator_reconcile_duration_seconds_count")
		}).Should(BeNumerically(">=", 2))
		Expect(operatorWrites(mark, "events")).To(BeEmpty())

		for range 5 {
			k.settle(ctx)
		}
		Expect(operatorWrites(mark, "events", "klusterlets")).To(HaveEach(HaveField("ObjectRef.Name", k.Name+"-revisions")), "only the edited spec is stored")
		Expect(k.deployment("agent")(ctx)).To(HaveField("Generation", generation))
	})

	It("lose a label and the policies that are no longer wanted, but not a user's look-alike", func(ctx SpecContext) {
		role := &rbacv1.ClusterRole{ObjectMeta: named("", "open-cluster-management:objects-work:agent")}
		Expect(read(local, role)(ctx)).To(HaveField("Labels", HaveKeyWithValue("cost", "7")))
		copied := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "objects-copied", Labels: map[string]string{ownerLabel: k.Name}}}
		create(ctx, local, copied)

		k.edit(ctx, func() {
			delete(k.Labels, "cost")
			k.Spec.RegistrationConfiguration.FeatureGates = []operatorv1.FeatureGate{{Feature: "NoSuchGate"}}
		})
		k.applied(ctx).await(ctx, "ValidFeatureGates", metav1.ConditionFalse, "InvalidFeatureGatesExisting", "NoSuchGate")
		Expect(read(local, role)(ctx)).To(HaveField("Labels", And(Not(HaveKey("cost")), HaveKey("team"), HaveKey("theirs"))))
		Expect(ownedBy(ctx, local, k.Name)).To(And(Not(ContainElement(HavePrefix("NetworkPolicy"))), ContainElement("ClusterRole objects-copied")))
		Expect(k.Status.RelatedResources).NotTo(ContainElement(HaveField("Resource", "networkpolicies")))
	})

	It("leave a CRD of a later API alone, and update one of an earlier", func(ctx SpecContext) {
		claims := crd("clusterclaims.cluster.open-cluster-management.io")
		edit(ctx, local, claims, func() {
			claims.Spec.Names.ShortNames, claims.Annotations[versionAnnotation] = []string{"later"}, "1.10.0"
		})
		k.settle(ctx)
		Expect(read(local, claims)(ctx)).To(HaveField("Spec.Names.ShortNames", ConsistOf("later")))
		edit(ctx, local, claims, func() { claims.Annotations[versionAnnotation] = "1.3.0" })
		Eventually(ctx, read(local, claims)).Should(And(
			HaveField("Spec.Names.ShortNames", BeEmpty()), HaveField("Annotations", HaveKeyWithValue(versionAnnotation, "1.4.0"))))
	})

	It("stay shared until the last Klusterlet goes", func(ctx SpecContext) {
		Eventually(ctx, stays(local, namespace(addonNamespace))).Should(BeTrue())
		claims := crd("clusterclaims.cluster.open-cluster-management.io")
		other := newKlusterlet("objects-other", operatorv1.InstallModeDefault).withoutAgents().withGate("ClusterProperty").create(ctx).applied(ctx)
		k.delete(ctx)
		Expect(stays(local, namespace(k.namespace()))(ctx)).To(BeFalse())
		Expect(stays(local, namespace(addonNamespace))(ctx)).To(BeTrue())
		Expect(read(local, claims)(ctx)).To(HaveField("Annotations", HaveKey(versionAnnotation)))

		other.delete(ctx)
		Expect(stays(local, namespace(addonNamespace))(ctx)).To(BeFalse())
		for _, definition := range []*apiextensionsv1.CustomResourceDefinition{claims, crd("clusterproperties.about.k8s.io")} {
			Expect(read(local, definition)(ctx)).To(HaveField("Annotations", Not(HaveKey(versionAnnotation))))
		}
	})
})

// whilePaused makes several changes that the operator sees only together.
func whilePaused(ctx context.Context, changes func()) {
	GinkgoHelper()
	process := operatorPod(ctx).Process()
	Expect(process.Signal(syscall.SIGSTOP)).To(Succeed())
	defer func() { Expect(process.Signal(syscall.SIGCONT)).To(Succeed()) }()
	changes()
}
