package operator

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

func csrs(cluster string) func(context.Context) ([]certificatesv1.CertificateSigningRequest, error) {
	return func(ctx context.Context) ([]certificatesv1.CertificateSigningRequest, error) {
		return env.Hub.CSRs(ctx, cluster)
	}
}

// deliver has the hub deliver a ConfigMap, and returns that as it is on the managed cluster.
func deliver(ctx context.Context, managed *harness.Cluster, cluster, name string) *corev1.ConfigMap {
	GinkgoHelper()
	configMap := harness.NewConfigMap("default", name, "delivered")
	work := harness.NewWork(cluster, name, configMap)
	Eventually(ctx, func() error { return env.Hub.Client.Create(ctx, work) }).Should(Succeed())
	Eventually(ctx, env.Hub.Holds(work, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
	return must(read(managed, configMap)(ctx))
}

// joinByHand plays the hub's administrator, who learns each step from the Klusterlet.
func joinByHand(ctx context.Context, k klusterlet) {
	GinkgoHelper()
	Eventually(ctx, csrs(k.Name)).Should(HaveLen(1))
	csr := must(csrs(k.Name)(ctx))[0].Name
	Eventually(ctx, func() (metav1.Condition, error) { return local.Condition(ctx, k.Klusterlet, hubDegraded) }).Should(And(
		HaveField("Status", metav1.ConditionTrue), HaveField("Reason", HavePrefix("BootstrapSecretFunctional,HubKubeConfig")),
		HaveField("Message", HavePrefix("CSR %s is awaiting approval on %s; fix: on the hub, run: kubectl certificate approve %s", csr, env.Hub.Server, csr))))

	By("passing what clusteradm waits for before anyone approves")
	k.await(ctx, "RegistrationDesiredDegraded", metav1.ConditionFalse, "DeploymentsFunctional")
	k.await(ctx, "WorkDesiredDegraded", metav1.ConditionFalse, "DeploymentsFunctional")
	if k.Spec.DeployOption.Mode == operatorv1.InstallModeDefault {
		Expect(k.deployment("work-agent")(ctx)).To(haveReplicas(0))
		k.await(ctx, "Available", metav1.ConditionFalse, "NoAvailablePods", "starts once the cluster has a hub credential")
	}

	Expect(env.Hub.ApproveCSR(ctx, csr)).To(Succeed())
	k.await(ctx, hubDegraded, metav1.ConditionTrue, "BootstrapSecretFunctional,HubKubeConfigUnauthorized",
		"awaiting acceptance", "hubAcceptsClient", "403 Forbidden: the credential may not get certificatesigningrequests")
	Expect(env.Hub.SetAccepted(ctx, k.Name, true)).To(Succeed())
	k.joined(ctx)
}

var _ = Describe("A Klusterlet in Default mode", Ordered, func() {
	var (
		k         klusterlet
		delivered *corev1.ConfigMap
	)

	BeforeAll(func(ctx SpecContext) {
		k = newKlusterlet("life", operatorv1.InstallModeDefault).annotate("rollback-timeout", trialTime)
		restricted := namespace(k.namespace())
		restricted.Labels = map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}
		Expect(local.Client.Create(ctx, restricted)).To(Succeed())
		k.Spec.RegistrationConfiguration.ClusterLabels = map[string]string{"site": "north"}
		k.Spec.RegistrationConfiguration.ClusterAnnotations = map[string]string{
			"agent.open-cluster-management.io/a": "one, \"two\"\n{{ .Three }} $(POD_NAME) $$", "agent.open-cluster-management.io/b": "x=y",
		}
		k.withBootstrap(ctx, harness.ManualApprove).create(ctx)
	})

	It("names each step of a join by hand, with pods that pass restricted Pod Security", func(ctx SpecContext) {
		joinByHand(ctx, k)
		k.await(ctx, "HubRegistered", metav1.ConditionTrue, "Joined", env.Hub.Server, "certificate is valid until")
		delivered = deliver(ctx, local, k.Name, "life")
	})

	It("hands the user's strings to the hub as text", func(ctx SpecContext) {
		cluster := must(read(env.Hub.Cluster, &clusterv1.ManagedCluster{ObjectMeta: named("", k.Name)})(ctx))
		Expect(cluster.Labels).To(HaveKeyWithValue("site", "north"))
		for key, value := range k.Spec.RegistrationConfiguration.ClusterAnnotations {
			Expect(cluster.Annotations).To(HaveKeyWithValue(key, value))
		}
	})

	It("reports generations, related resources, events and metrics", func(ctx SpecContext) {
		k.applied(ctx).await(ctx, "ValidFeatureGates", metav1.ConditionTrue, "FeatureGatesAllValid")
		Expect(k.Status.ObservedGeneration).To(Equal(k.Generation))
		Expect(k.Status.RelatedResources).To(HaveLen(21))
		Expect(k.Status.Generations).To(HaveLen(2))
		for _, entry := range k.Status.Generations {
			Expect(read(local, &appsv1.Deployment{ObjectMeta: named(entry.Namespace, entry.Name)})(ctx)).To(HaveField("Generation", entry.LastGeneration))
		}
		Eventually(ctx, k.events).Should(ContainElements(HavePrefix("Normal DeploymentCreated"), HavePrefix("Normal HubConnectionFunctional")))
		operator := operatorPod(ctx)
		Eventually(ctx, func() (float64, error) {
			return operator.Sample(ctx, `klusterlet_operator_klusterlets{state="available"}`)
		}).Should(Equal(1.0))
		Expect(operator.Sample(ctx, "klusterlet_operator_reconcile_duration_seconds_count")).To(BeNumerically(">", 0))
	})

	It("moves to another namespace with its credential, never running old and new at once", func(ctx SpecContext) {
		from, old := k.namespace(), env.Node.Pods(k.namespace(), "")
		Expect(old).To(HaveLen(2))
		release := holdPod(ctx, old[0].Pod)
		k.edit(ctx, func() { k.Spec.Namespace += "-moved" })
		k.await(ctx, "Applied", metav1.ConditionFalse, "AgentsMoving", from)
		k.settle(ctx)
		Expect(ownedBy(ctx, local, k.Name)).NotTo(ContainElement(HavePrefix("Deployment")))

		release()
		k.applied(ctx).joined(ctx)
		Expect(env.Node.Pods(from, "")).To(BeEmpty())
		Eventually(ctx, stays(local, namespace(from))).Should(BeFalse())
		Expect(exists(local, secret(k.namespace(), bootstrapSecret))(ctx)).To(BeTrue())
		deliver(ctx, local, k.Name, "life-moved")
		Expect(csrs(k.Name)(ctx)).To(HaveLen(1))
		k.confirmed(ctx)
		Expect(k.Status.RelatedResources).To(And(HaveLen(21), Not(ContainElement(HaveField("Namespace", from)))))
	})

	It("changes to Singleton once the old pods are gone, and reports the CSR that this needs", func(ctx SpecContext) {
		release := holdPod(ctx, env.Node.Pods(k.namespace(), "klusterlet-manifestwork-agent")[0].Pod)
		k.edit(ctx, func() { k.Spec.DeployOption.Mode = operatorv1.InstallModeSingleton })
		k.await(ctx, "Applied", metav1.ConditionFalse, "AgentsMoving", "life-work-agent")
		k.settle(ctx)
		Expect(ownedBy(ctx, local, k.Name)).NotTo(ContainElement(HavePrefix("Deployment")))

		release()
		k.await(ctx, "Applied", metav1.ConditionTrue, "KlusterletApplied", "a new CSR")
		Eventually(ctx, csrs(k.Name)).Should(HaveLen(2))
		for _, csr := range must(csrs(k.Name)(ctx)) {
			if len(csr.Status.Conditions) == 0 {
				Eventually(ctx, func() (metav1.Condition, error) { return local.Condition(ctx, k.Klusterlet, "HubRegistered") }).
					Should(HaveField("Message", ContainSubstring(csr.Name)))
				Expect(env.Hub.ApproveCSR(ctx, csr.Name)).To(Succeed())
			}
		}
		deliver(ctx, local, k.Name, "life-single")
		Eventually(ctx, func() (metav1.Condition, error) { return local.Condition(ctx, k.Klusterlet, "Applied") }).
			Should(HaveField("Message", Not(ContainSubstring("CSR"))))
		k.confirmed(ctx)
		Expect(k.Status.RelatedResources).To(HaveLen(19))
		Expect(exists(local, &corev1.ServiceAccount{ObjectMeta: named(k.namespace(), "life-registration-sa")})(ctx)).To(BeFalse())
		Expect(read(local, delivered)(ctx)).To(HaveField("UID", delivered.UID))
	})

	It("is deleted with the hub gone, and leaves the workloads", func(ctx SpecContext) {
		env.Hub.StopAPIServer()
		DeferCleanup(func(ctx SpecContext) { Expect(env.Hub.StartAPIServer(ctx)).To(Succeed()) })
		release := holdPod(ctx, env.Node.Pods(k.namespace(), "")[0].Pod)
		Expect(local.Client.Delete(ctx, k.Klusterlet)).To(Succeed())
		k.await(ctx, "Applied", metav1.ConditionFalse, "KlusterletDeleting", "Waiting for the pods of Deployment "+k.namespace()+"/life-agent")
		ours := func() (works []workv1.AppliedManifestWork) {
			var list workv1.AppliedManifestWorkList
			Expect(local.Client.List(ctx, &list)).To(Succeed())
			for _, work := range list.Items {
				if strings.HasPrefix(work.Spec.ManifestWorkName, "life") {
					works = append(works, work)
				}
			}
			return works
		}
		Expect(ours()).To(HaveEach(HaveField("Finalizers", Not(BeEmpty()))))

		release()
		k.delete(ctx)
		Expect(ours()).To(And(HaveLen(3), HaveEach(HaveField("Finalizers", BeEmpty()))))
		Expect(read(local, delivered)(ctx)).To(HaveField("UID", delivered.UID))
		Expect(ownedBy(ctx, local, k.Name)).To(BeEmpty())
		for _, work := range ours() {
			Expect(local.Client.Delete(ctx, &work)).To(Succeed())
		}
	})
})

// holdPod keeps a pod's object from going, as a slow kubelet would, until the result is called.
func holdPod(ctx context.Context, original *corev1.Pod) (release func()) {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: named(original.Namespace, original.Name)}
	edit(ctx, local, pod, func() { pod.Finalizers = []string{"example.test/hold"} })
	free := func(ctx context.Context) {
		Expect(client.IgnoreNotFound(local.Client.Patch(ctx, pod, client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"finalizers":null}}`))))).To(Succeed())
	}
	DeferCleanup(func(ctx SpecContext) { free(ctx) })
	return func() { free(ctx) }
}

var _ = Describe("An agent that is rolled in the middle of its bootstrap", func() {
	It("has one writer at a time and makes a bounded number of CSRs", func(ctx SpecContext) {
		k := newKlusterlet("rolled", operatorv1.InstallModeSingleton).withBootstrap(ctx, harness.ManualApprove)
		localMark, hubMark := local.MarkAudit(), env.Hub.MarkAudit()
		k.create(ctx)
		k.await(ctx, "HubRegistered", metav1.ConditionFalse, "AwaitingApproval")
		first := must(env.Node.Leader(ctx, k.namespace(), "klusterlet-agent"))

		By("giving the new pod another secret, which reaches the hub under another URL")
		proxy := must(env.Hub.StartTCPProxy())
		DeferCleanup(proxy.Stop)
		k.putSecret(ctx, "second-bootstrap", newBootstrap(ctx, harness.ManualApprove, server(proxy.URL())).Kubeconfig)
		k.edit(ctx, func() { k.Annotations = map[string]string{setting + "bootstrap-secret": "second-bootstrap"} })
		Eventually(ctx, first.Process().Done()).Should(BeClosed())
		Expect(first.Process().ExitCode()).To(BeZero())
		k.await(ctx, "HubRegistered", metav1.ConditionFalse, "AwaitingApproval", proxy.URL())

		Expect(env.Hub.SetAccepted(ctx, k.Name, true)).To(Succeed())
		for _, csr := range must(csrs(k.Name)(ctx)) {
			Expect(env.Hub.ApproveCSR(ctx, csr.Name)).To(Succeed())
		}
		k.joined(ctx)
		Expect(len(must(csrs(k.Name)(ctx)))).To(BeNumerically("<=", 2))
		Expect(read(local, secret(k.namespace(), hubSecret))(ctx)).To(HaveField("Data", HaveKeyWithValue("kubeconfig", ContainSubstring(proxy.URL()))))

		By("finding every write of the old pod, on both clusters, before the first of the new")
		byAgent := func(r harness.Request) bool {
			return r.IsWrite() && strings.HasPrefix(r.Sender(), "rolled-agent-") && r.ObjectRef.Resource != "leases"
		}
		var before, after []harness.Request
		for _, write := range append(must(local.Requests(localMark, byAgent)), must(env.Hub.Requests(hubMark, byAgent))...) {
			if write.Sender() == first.Name {
				before = append(before, write)
			} else {
				after = append(after, write)
			}
		}
		Expect(before).NotTo(BeEmpty())
		Expect(after).NotTo(BeEmpty())
		for _, write := range before {
			Expect(after).To(HaveEach(HaveField("Received", BeTemporally(">", write.Received))), write.String())
		}
	})
})

var _ = Describe("A Klusterlet without a cluster name", func() {
	It("starts the work agent under the name that the registration agent chose", func(ctx SpecContext) {
		k := newKlusterlet("nameless", "")
		k.Spec.ClusterName = ""
		k.withBootstrap(ctx, harness.AutoApprove).create(ctx).joined(ctx)
		name := string(must(read(local, secret(k.namespace(), hubSecret))(ctx)).Data["cluster-name"])
		Expect(name).NotTo(BeEmpty())
		Expect(k.deployment("work-agent")(ctx)).To(haveArgs("--spoke-cluster-name=" + name))
	})
})
