package operator

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("A hosted Klusterlet", Ordered, func() {
	var k klusterlet
	derived := func(ctx context.Context) (*corev1.Secret, error) {
		return read(local, secret(k.Name, externalSecret+"-work"))(ctx)
	}
	token := func(ctx context.Context) (string, error) {
		s, err := derived(ctx)
		return string(s.Data["token"]), err
	}
	renewsWhenDue := func(ctx context.Context) {
		GinkgoHelper()
		s := must(derived(ctx))
		soon := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
		edit(ctx, local, s, func() { s.Data["expiration"] = []byte(soon) })
		Eventually(ctx, derived).Should(HaveField("Data", HaveKeyWithValue("expiration", Not(BeEquivalentTo(soon)))))
	}

	BeforeAll(func(ctx SpecContext) {
		k = newKlusterlet("hosted", operatorv1.InstallModeHosted).annotate("rollback-timeout", trialTime).create(ctx)
	})

	It("waits for the managed cluster's kubeconfig, then joins and delivers there", func(ctx SpecContext) {
		k.await(ctx, "ReadyToApply", metav1.ConditionFalse, "KlusterletPrepareFailed", "create secret generic external-managed-kubeconfig")
		Expect(exists(local, namespace(k.Name))(ctx)).To(BeTrue())
		k.putSecret(ctx, externalSecret, adminKubeconfig(remote))
		k.withBootstrap(ctx, harness.AutoApprove).await(ctx, "ReadyToApply", metav1.ConditionTrue, "KlusterletPrepared", remote.Server)
		k.joined(ctx)
		deliver(ctx, remote, k.Name, "hosted")
		Expect(k.Status.RelatedResources).To(HaveLen(23))
		Expect(exists(local, namespace(k.Spec.Namespace))(ctx)).To(BeFalse())
		Expect(k.deployment("work-agent")(ctx)).To(And(haveReplicas(1), haveArgs("--leader-election-lease-duration=137s")))
	})

	It("reuses its tokens, also after a restart of the operator", func(ctx SpecContext) {
		k.whole(ctx)
		mark := remote.MarkAudit()
		restartOperator(ctx)
		k.settle(ctx)
		k.settle(ctx)
		Expect(remote.Requests(mark, func(r harness.Request) bool { return r.User.Username == "hosting-admin" })).
			To(And(Not(BeEmpty()), HaveEach(HaveField("IsWrite()", BeFalse()))))
	})

	It("renews a token that is due", func(ctx SpecContext) {
		renewsWhenDue(ctx)
	})

	It("repairs the managed cluster, and renews the token of an account that was made again", func(ctx SpecContext) {
		before := must(token(ctx))
		role := &rbacv1.ClusterRole{ObjectMeta: named("", "open-cluster-management:hosted-work:agent")}
		Expect(remote.Client.Delete(ctx, role)).To(Succeed())
		Expect(remote.Client.Delete(ctx, &corev1.ServiceAccount{ObjectMeta: named(k.Spec.Namespace, "hosted-work-sa")})).To(Succeed())
		Eventually(ctx, exists(remote, role)).Should(BeTrue())
		Eventually(ctx, token).ShouldNot(Equal(before))
		deliver(ctx, remote, k.Name, "hosted-again")
	})

	It("refuses a change to a mode that is not hosted, and still renews the tokens", func(ctx SpecContext) {
		k.edit(ctx, func() { k.Spec.DeployOption.Mode = operatorv1.InstallModeDefault })
		k.refused(ctx, "cannot change between a hosted mode")
		k.await(ctx, "Available", metav1.ConditionTrue, "KlusterletAvailable")
		Expect(exists(local, namespace(k.Spec.Namespace))(ctx)).To(BeFalse())
		renewsWhenDue(ctx)
		k.edit(ctx, func() { k.Spec.DeployOption.Mode = operatorv1.InstallModeHosted })
	})

	It("changes to SingletonHosted, and drops the secrets of the split agents", func(ctx SpecContext) {
		k.edit(ctx, func() { k.Spec.DeployOption.Mode = operatorv1.InstallModeSingletonHosted })
		k.applied(ctx)
		Eventually(ctx, csrs(k.Name)).Should(HaveLen(2))
		deliver(ctx, remote, k.Name, "hosted-single")
		k.confirmed(ctx)
		Expect(exists(local, secret(k.Name, externalSecret+"-work"))(ctx)).To(BeFalse())
		Expect(ownedBy(ctx, remote, k.Name)).NotTo(ContainElement("ServiceAccount hosted-registration-sa"))
	})

	It("cleans up both clusters, and leaves the workloads", func(ctx SpecContext) {
		k.delete(ctx)
		Expect(ownedBy(ctx, local, k.Name)).To(BeEmpty())
		Expect(ownedBy(ctx, remote, k.Name)).To(BeEmpty())
		Expect(stays(remote, harness.NewConfigMap("default", "hosted", ""))(ctx)).To(BeTrue())
	})
})

var _ = Describe("Hosted Klusterlets", func() {
	hosted := func(ctx context.Context, name string, kubeconfig []byte) klusterlet {
		GinkgoHelper()
		k := newKlusterlet(name, operatorv1.InstallModeSingletonHosted).withoutAgents()
		k.putSecret(ctx, externalSecret, kubeconfig)
		return k.create(ctx)
	}
	// giveUp checks that deletion names what blocks it, and then lets its patience run out.
	giveUp := func(ctx context.Context, k klusterlet, cause string) {
		GinkgoHelper()
		const since = "operator.open-cluster-management.io/managed-resources-eviction-timestamp"
		Expect(local.Client.Delete(ctx, k.Klusterlet)).To(Succeed())
		k.await(ctx, "Applied", metav1.ConditionFalse, "KlusterletDeleting", "will be left as it is at", cause)
		Expect(k.Annotations).To(HaveKey(since))
		future := time.Now().AddDate(5, 0, 0).UTC().Format(time.RFC3339)
		k.edit(ctx, func() { k.Annotations[since] = future })
		Eventually(ctx, read(local, k.Klusterlet)).Should(HaveField("Annotations", HaveKeyWithValue(since, Not(Equal(future)))), "a wrong clock's stamp")
		k.edit(ctx, func() { k.Annotations[since] = time.Now().Add(-5 * time.Minute).UTC().Format(time.RFC3339) })
		k.delete(ctx)
		Expect(ownedBy(ctx, local, k.Name)).To(BeEmpty())
		Eventually(ctx, k.events).Should(ContainElement(HavePrefix("Warning ManagedClusterLeft")))
	}

	It("pass the proxy and TLS settings on, and never skip verification for want of a CA", func(ctx SpecContext) {
		proxy := must(remote.StartHTTPProxy(nil))
		DeferCleanup(proxy.Stop)
		k := hosted(ctx, "hosted-proxy", adminKubeconfig(remote, server("https://managed.invalid"), proxyURL(proxy.URL()),
			func(c *clientcmdapi.Cluster) { c.TLSServerName = remote.DNSName })).applied(ctx)
		agents := func() *clientcmdapi.Cluster {
			return must(clientcmd.Load(must(read(local, secret(k.Name, externalSecret+"-agent"))(ctx)).Data["kubeconfig"])).Clusters["cluster"]
		}
		Expect(agents()).To(And(HaveField("ProxyURL", proxy.URL()), HaveField("TLSServerName", remote.DNSName),
			HaveField("CertificateAuthorityData", Not(BeEmpty())), HaveField("InsecureSkipTLSVerify", false)))

		k.putSecret(ctx, externalSecret, adminKubeconfig(remote, func(c *clientcmdapi.Cluster) { c.CertificateAuthorityData = nil }))
		k.await(ctx, "Applied", metav1.ConditionFalse, "CRDApplyFailed", remote.Server, "TLS")
		Expect(agents().InsecureSkipTLSVerify).To(BeFalse())
		Expect(operatorPod(ctx).Sample(ctx, "klusterlet_operator_reconcile_errors_total")).To(BeNumerically(">", 0))
		giveUp(ctx, k, "TLS")
	})

	It("are not held up by one whose managed cluster is silent", func(ctx SpecContext) {
		proxy := must(remote.StartTCPProxy())
		DeferCleanup(proxy.Stop)
		Expect(proxy.SetMode(harness.Silent)).To(Succeed())
		silent := hosted(ctx, "hosted-silent", adminKubeconfig(remote, server(proxy.URL())))
		Eventually(ctx, read(local, silent.Klusterlet)).Should(HaveField("Finalizers", HaveLen(2)))
		hosted(ctx, "hosted-a", adminKubeconfig(remote)).applied(ctx)

		Expect(proxy.SetMode(harness.Refuse)).To(Succeed())
		silent.await(ctx, "Applied", metav1.ConditionFalse, "CRDApplyFailed", proxy.URL(), "TCP")
		giveUp(ctx, silent, "TCP")
	})

	It("say so when a managed cluster goes away after all was applied, and when it is back", func(ctx SpecContext) {
		proxy := must(remote.StartTCPProxy())
		DeferCleanup(proxy.Stop)
		k := hosted(ctx, "hosted-lost", adminKubeconfig(remote, server(proxy.URL()))).applied(ctx)
		k.settle(ctx)
		k.settle(ctx)

		Expect(proxy.SetMode(harness.Refuse)).To(Succeed())
		k.await(ctx, "Applied", metav1.ConditionFalse, "ManagedClusterResourceApplyFailed", proxy.URL(), "TCP")
		Expect(proxy.SetMode(harness.Forward)).To(Succeed())
		k.applied(ctx)
	})

	It("can be deleted when the kubeconfig is gone or rejected", func(ctx SpecContext) {
		gone := hosted(ctx, "hosted-gone", adminKubeconfig(remote)).applied(ctx)
		Expect(local.Client.Delete(ctx, secret(gone.Name, externalSecret))).To(Succeed())
		gone.await(ctx, "ReadyToApply", metav1.ConditionFalse, "KlusterletPrepareFailed")
		giveUp(ctx, gone, "external-managed-kubeconfig does not exist")

		rejected := hosted(ctx, "hosted-rejected", must(remote.KubeconfigFor(clientcmdapi.AuthInfo{Token: "not-a-known-token"})))
		rejected.await(ctx, "Applied", metav1.ConditionFalse, "CRDApplyFailed", "401")
		giveUp(ctx, rejected, "401")
	})

	It("share a managed cluster's namespaces until the last goes, and leave another operator's pull secret", func(ctx SpecContext) {
		var both []klusterlet
		for _, name := range []string{"hosted-first", "hosted-second"} {
			k := newKlusterlet(name, operatorv1.InstallModeSingletonHosted).withoutAgents()
			k.Spec.Namespace = "open-cluster-management-both"
			k.putSecret(ctx, externalSecret, adminKubeconfig(remote))
			both = append(both, k.create(ctx).applied(ctx))
		}
		Eventually(ctx, stays(remote, namespace(addonNamespace))).Should(BeTrue())
		theirs := secret(addonNamespace, pullSecret)
		theirs.Labels, theirs.Annotations = map[string]string{ownerLabel: "klusterlet"}, map[string]string{setting + "copied-by": "operator"}
		create(ctx, remote, theirs)
		both[0].settle(ctx)

		both[0].delete(ctx)
		Expect(stays(remote, namespace("open-cluster-management-both"))(ctx)).To(BeTrue())
		Expect(stays(remote, theirs)(ctx)).To(BeTrue())
		both[1].delete(ctx)
		Expect(stays(remote, namespace("open-cluster-management-both"))(ctx)).To(BeFalse())
	})

	It("never delete the namespace of their Helm release, where its uninstall runs", func(ctx SpecContext) {
		k := hosted(ctx, "hosted-release", adminKubeconfig(remote)).applied(ctx)
		k.edit(ctx, func() { metav1.SetMetaDataAnnotation(&k.ObjectMeta, "meta.helm.sh/release-namespace", k.Name) })
		k.delete(ctx)
		Expect(stays(local, namespace(k.Name))(ctx)).To(BeTrue())
		Expect(ownedBy(ctx, local, k.Name)).To(BeEmpty())
	})

	It("never delete the operator's own namespace", func(ctx SpecContext) {
		k := newKlusterlet(harness.OperatorNamespace, operatorv1.InstallModeSingletonHosted).withoutAgents()
		k.Spec.Namespace = "open-cluster-management-beside"
		k.putSecret(ctx, externalSecret, adminKubeconfig(remote))
		k.create(ctx).applied(ctx).delete(ctx)
		Expect(read(local, namespace(harness.OperatorNamespace))(ctx)).To(And(
			HaveField("DeletionTimestamp", BeNil()), HaveField("Labels", Not(HaveKey(ownerLabel)))))
		Expect(ownedBy(ctx, local, k.Name)).To(BeEmpty())
	})
})
