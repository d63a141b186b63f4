package registration_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// viewer is the add-on of these specs.
func (s *site) viewer() *addonv1beta1.ManagedClusterAddOn {
	return &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "viewer"}}
}

func (s *site) addOnCSRs() (int, error) {
	list, err := hubA.Kube.CertificatesV1().CertificateSigningRequests().List(s.ctx, metav1.ListOptions{
		LabelSelector: "open-cluster-management.io/addon-name=viewer,open-cluster-management.io/cluster-name=" + s.name,
	})
	return len(list.Items), err
}

func mergePatch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

func (s *site) expectGone(secret func() (map[string][]byte, error)) {
	s.Eventually(func() error { _, err := secret(); return err }).Should(beNotFound())
}

func (s *site) renewViewerLease(at *metav1.MicroTime) {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "viewer"}}
	s.must(client.IgnoreAlreadyExists(env.Managed.Client.Create(s.ctx, lease.DeepCopy())))
	s.must(env.Managed.Client.Get(s.ctx, client.ObjectKeyFromObject(lease), lease))
	lease.Spec.RenewTime = at
	s.must(env.Managed.Client.Update(s.ctx, lease))
}

func TestAddOns(t *testing.T) {
	t.Parallel()
	kubeClient := addonv1beta1.RegistrationConfig{Type: addonv1beta1.KubeClient}
	customSigner := addonv1beta1.RegistrationConfig{Type: addonv1beta1.CustomSigner, CustomSigner: &addonv1beta1.CustomSignerConfig{
		SignerName: "example.test/signer",
		Subject:    addonv1beta1.Subject{BaseSubject: addonv1beta1.BaseSubject{User: "custom", Groups: []string{"group"}}, OrganizationUnits: []string{"unit"}},
	}}

	sideBySide(t, "addons", "get certificates, keep them until they are replaced, and lose them only when they are gone", func(s *site) {
		s.join(hubA)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", "addons-one", kubeClient, customSigner))
		s.expectCondition(hubA, s.viewer(), "Available", metav1.ConditionUnknown)
		s.Expect(env.Managed.Client.Get(s.ctx, harness.Key("", "addons-one"), &corev1.Namespace{})).To(beNotFound())
		s.ensureNamespace(env.Managed, "addons-one")
		first, signed := s.secretIn(env.Managed, "addons-one", "viewer-hub-kubeconfig"), s.secretIn(env.Managed, "addons-one", "viewer-example.test-signer-client-cert")
		s.Eventually(first).Should(And(HaveKeyWithValue("cluster-name", []byte(s.name)),
			WithTransform(s.whoIs, Equal("system:open-cluster-management:cluster:addons:addon:viewer:agent:viewer"))))
		s.Eventually(signed).Should(And(Not(HaveKey("kubeconfig")), WithTransform(s.certificateIn, And(
			HaveField("Subject.CommonName", "custom"), HaveField("Subject.OrganizationalUnit", ConsistOf("unit")),
			HaveField("DNSNames", ConsistOf("viewer.addon.open-cluster-management.io"))))))
		viewer := s.viewer()
		s.expectCondition(hubA, viewer, "ClusterCertificateRotated", metav1.ConditionTrue)
		s.must(hubA.Client.Get(s.ctx, client.ObjectKeyFromObject(viewer), viewer))
		if !hubA.NoAddonDrivers {
			s.Expect(viewer.Status.Registrations[0].KubeClient.Driver).To(Equal("csr"))
		}

		hubA.SetCertificateLife(s.name, 6*time.Second)
		s.must(env.Managed.Kube.CoreV1().Secrets("addons-one").Delete(s.ctx, "viewer-hub-kubeconfig", metav1.DeleteOptions{}))
		s.Eventually(first).Should(HaveKey("tls.crt"))
		hubA.SetCertificateLife(s.name, 0)
		s.Eventually(first).Should(WithTransform(s.certificateIn, HaveField("NotAfter", BeTemporally(">", time.Now().Add(time.Hour)))))

		hubA.HoldSigning(s.name, true)
		s.ensureNamespace(env.Managed, "addons-two")
		s.must(hubA.Client.Status().Patch(s.ctx, viewer, mergePatch(`{"status":{"namespace":"addons-two"}}`)))
		s.Consistently(first).Should(HaveKey("tls.crt"))
		hubA.HoldSigning(s.name, false)
		s.expectGone(first)
		s.expectGone(signed)
		second := s.secretIn(env.Managed, "addons-two", "viewer-hub-kubeconfig")
		s.Expect(second()).To(HaveKey("tls.crt"))

		// Pre-delete hooks use the secret.
		s.must(hubA.Client.Patch(s.ctx, viewer, mergePatch(`{"metadata":{"finalizers":["example.test/hook"]}}`)))
		s.must(hubA.Client.Delete(s.ctx, viewer))
		s.Consistently(second).Should(HaveKey("tls.crt"))
		s.uninstall()
		s.must(hubA.Client.Patch(s.ctx, viewer, mergePatch(`{"metadata":{"finalizers":null}}`)))
		s.install()
		if harness.OverGRPC() {
			// An empty answer is no list.
			s.Consistently(second).Should(HaveKey("tls.crt"))
			s.must(hubA.EnableAddon(s.ctx, s.name, "other", s.namespace))
		}
		s.expectGone(second)
	})

	sideBySide(t, "contested", "do not flood the hub with CSRs when something keeps deleting their secret", func(s *site) {
		s.join(hubA)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		s.Eventually(func() (metav1.Condition, error) {
			s.must(client.IgnoreNotFound(env.Managed.Kube.CoreV1().Secrets(s.namespace).Delete(s.ctx, "viewer-hub-kubeconfig", metav1.DeleteOptions{})))
			return hubA.Condition(s.ctx, s.viewer(), "ClusterCertificateRotated")
		}).Should(HaveField("Message", ContainSubstring("another writer")))
		s.Consistently(s.addOnCSRs).Should(BeNumerically("<=", 8))
	})

	sideBySide(t, "reinstalled", "get their credentials after each of twelve reinstalls", func(s *site) {
		s.join(hubA)
		for range 12 {
			s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace, kubeClient, customSigner))
			secretNames := []string{"viewer-hub-kubeconfig", "viewer-example.test-signer-client-cert"}
			for _, name := range secretNames {
				s.Eventually(s.secretIn(env.Managed, s.namespace, name)).Should(HaveKey("tls.crt"))
			}
			s.must(hubA.Client.Delete(s.ctx, s.viewer()))
			for _, name := range secretNames {
				s.expectGone(s.secretIn(env.Managed, s.namespace, name))
			}
		}
		s.Expect(s.addOnCSRs()).To(Equal(24))
	})

	sideBySide(t, "subject-changes", "are rate limited while their subject keeps changing, until they are reinstalled", func(s *site) {
		s.join(hubA)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace, customSigner))
		changeCount := 0
		changeSubject := func() {
			changeCount++
			s.must(hubA.Client.Status().Patch(s.ctx, s.viewer(), mergePatch(`{"status":{"registrations":[
				{"type":"customSigner","customSigner":{"signerName":"example.test/signer","subject":{"user":"user-%d"}}}]}}`, changeCount)))
		}
		// A change cancels the request for the previous subject, so each waits for that CSR. On a slow server there would be none.
		const burst = 8
		for range burst {
			s.Eventually(s.addOnCSRs).Should(Equal(changeCount + 1))
			changeSubject()
		}
		s.Eventually(s.viewerCondition("ClusterCertificateRotated")).Should(HaveField("Message", ContainSubstring("registrations keep changing")))
		s.Consistently(func() (int, error) {
			changeSubject()
			return s.addOnCSRs()
		}).Should(Equal(burst))

		s.must(hubA.Client.Delete(s.ctx, s.viewer()))
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace, kubeClient))
		s.Eventually(s.secretIn(env.Managed, s.namespace, "viewer-hub-kubeconfig")).Should(HaveKey("tls.crt"))
	})

	sideBySide(t, "stuck", "get a new CA while their CSR waits, and leave no key behind", func(s *site) {
		b := s.join(hubA)
		hubA.SetCertificateLife(s.name, 10*time.Second)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		secret, keys := s.secretIn(env.Managed, s.namespace, "viewer-hub-kubeconfig"), s.secretIn(env.Managed, s.namespace, "klusterlet-pending-keys")
		s.Eventually(secret).Should(HaveKey("tls.crt"))
		hubA.HoldSigning(s.name, true)
		s.Eventually(s.addOnCSRs).Should(BeNumerically(">", 1))
		s.Expect(keys()).NotTo(BeEmpty())
		bundle := slices.Concat(hubA.NextServingCA.CertPEM, hubA.ServingCA.CertPEM)
		s.setBootstrap(s.kubeconfig(hubA, b.Token, trusting(bundle)))
		s.Eventually(secret).Should(WithTransform(s.clusterIn, HaveField("CertificateAuthorityData", bundle)))
		s.must(hubA.Client.Delete(s.ctx, s.viewer()))
		s.expectGone(keys)
	})

	sideBySide(t, "health", "are available while their lease is renewed", func(s *site) {
		s.join(hubA)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		expect := func(reason string) {
			s.Eventually(hubA.Condition).WithArguments(s.ctx, s.viewer(), "Available").Should(HaveField("Reason", reason))
		}
		expect("ManagedClusterAddOnLeaseNotFound")
		s.renewViewerLease(nil)
		expect("ManagedClusterAddOnLeaseUpdateStopped")
		s.renewViewerLease(new(metav1.NowMicro()))
		expect("ManagedClusterAddOnLeaseUpdated")
		s.renewViewerLease(new(metav1.NewMicroTime(time.Now().Add(2*time.Second - 5*time.Minute))))
		expect("ManagedClusterAddOnLeaseUpdateStopped")

		s.must(hubA.Client.Status().Patch(s.ctx, s.viewer(), mergePatch(`{"status":{"healthCheck":{"mode":"Customized"},"conditions":[
			{"type":"Available","status":"True","reason":"ProbeAvailable","message":"","lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`)))
		s.Consistently(hubA.Condition).WithArguments(s.ctx, s.viewer(), "Available").Should(HaveField("Reason", "ProbeAvailable"))
	})

	sideBySide(t, "tokens", "get a token for the ServiceAccount that the hub names", func(s *site) {
		if hubA.NoAddonDrivers {
			s.t.Skip("this hub has no tokens for add-ons")
		}
		s.klusterlet.Spec.RegistrationConfiguration.AddOnKubeClientRegistrationDriver = &operatorv1.AddOnRegistrationDriver{AuthType: "token"}
		b := s.join(hubA)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		const user = "system:serviceaccount:tokens:viewer-agent"
		viewer := s.viewer()
		s.Eventually(func() ([]addonv1beta1.RegistrationConfig, error) {
			err := hubA.Client.Get(s.ctx, client.ObjectKeyFromObject(viewer), viewer)
			return viewer.Status.Registrations, err
		}).Should(ConsistOf(And(HaveField("KubeClient.Driver", "token"), HaveField("KubeClient.Subject.BaseSubject", addonv1beta1.BaseSubject{User: user}))))

		// This is the add-on manager's part.
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "viewer-agent"}}
		provide := func() {
			created := account.DeepCopy()
			s.must(hubA.Client.Create(s.ctx, created))
			s.must(hubA.Client.Status().Patch(s.ctx, viewer, mergePatch(`{"status":{"conditions":[{"type":"TokenInfrastructureReady","status":"True",
				"reason":"Ready","message":"ServiceAccount tokens/viewer-agent (UID: %s) is ready","lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`, created.UID)))
		}
		provide()
		s.Eventually(hubA.Condition).WithArguments(s.ctx, s.viewer(), "TokenRefreshed").Should(HaveField("Reason", "TokenCreationFailed"))
		s.must(hubA.ApplyYAML(s.ctx, `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: tokens, name: viewer-token-role}
rules: [{apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [viewer-agent], verbs: [create]}, {apiGroups: [""], resources: [serviceaccounts/token], verbs: [subscribe]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: tokens, name: viewer-token-role}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: viewer-token-role}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:open-cluster-management:tokens"}]
`))
		secret := s.secretIn(env.Managed, s.namespace, "viewer-hub-kubeconfig")
		s.Eventually(secret).Should(And(Not(HaveKey("tls.crt")), WithTransform(s.whoIs, Equal(user))))
		s.expectCondition(hubA, s.viewer(), "TokenRefreshed", metav1.ConditionTrue)
		before, err := secret()
		s.must(err)
		s.secrets = append(s.secrets, string(before["token"]))

		bundle := slices.Concat(hubA.NextServingCA.CertPEM, hubA.ServingCA.CertPEM)
		s.setBootstrap(s.kubeconfig(hubA, b.Token, trusting(bundle)))
		s.Eventually(secret).Should(And(WithTransform(s.clusterIn, HaveField("CertificateAuthorityData", bundle)), HaveKeyWithValue("token", before["token"])))

		s.must(hubA.Client.Delete(s.ctx, account))
		provide()
		s.Eventually(secret).Should(And(Not(HaveKeyWithValue("token", before["token"])), WithTransform(s.whoIs, Equal(user))))
	})

	sideBySide(t, "reset", "do not fight a manager that keeps resetting the token's subject", func(s *site) {
		s.klusterlet.Spec.RegistrationConfiguration.AddOnKubeClientRegistrationDriver = &operatorv1.AddOnRegistrationDriver{AuthType: "token"}
		s.join(hubA)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		setUser := func(user string) {
			s.must(hubA.Client.Status().Patch(s.ctx, s.viewer(), mergePatch(`{"status":{"registrations":[{"type":"kubeClient","kubeClient":{"subject":{"user":%q}}}]}}`, user)))
		}
		status := func() (addonv1beta1.ManagedClusterAddOnStatus, error) {
			viewer := s.viewer()
			err := hubA.Client.Get(s.ctx, client.ObjectKeyFromObject(viewer), viewer)
			return viewer.Status, err
		}
		reported := HaveField("Conditions", ContainElement(And(HaveField("Type", "TokenRefreshed"), HaveField("Reason", "SubjectContested"))))
		s.Eventually(func() (addonv1beta1.ManagedClusterAddOnStatus, error) {
			setUser("other")
			return status()
		}).Should(reported)
		s.Consistently(status).Should(And(reported, HaveField("Registrations", ConsistOf(HaveField("KubeClient.Subject.User", "other")))))

		setUser("system:serviceaccount:reset:viewer-agent")
		s.Eventually(status).ShouldNot(reported)
	})

	sideBySide(t, "hosting", "that are hosted have their secret and lease on the hosting cluster", func(s *site) {
		s.namespace = s.name
		s.setBootstrap(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig)
		s.installHosted(oldHub, operatorv1.InstallModeSingletonHosted)
		s.expectJoined(hubA)
		s.ensureNamespace(oldHub.Cluster, s.namespace)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		onManaged := s.secretIn(oldHub.Cluster, s.namespace, "viewer-hub-kubeconfig")
		s.Eventually(onManaged).Should(HaveKey("tls.crt"))

		s.renewViewerLease(new(metav1.NowMicro()))
		s.must(hubA.Client.Patch(s.ctx, s.viewer(), mergePatch(`{"metadata":{"annotations":{%q:"host"}}}`, addonv1beta1.HostingClusterNameAnnotationKey)))
		s.Eventually(s.secretIn(env.Managed, s.namespace, "viewer-hub-kubeconfig")).Should(HaveKey("tls.crt"))
		s.expectGone(onManaged)
		s.expectCondition(hubA, s.viewer(), "Available", metav1.ConditionTrue)
	})

	overKube(t, "alpha", "work on a hub that serves them only as v1alpha1", func(s *site) {
		s.join(oldHub)
		viewer := &addonv1alpha1.ManagedClusterAddOn{ObjectMeta: s.viewer().ObjectMeta, Spec: addonv1alpha1.ManagedClusterAddOnSpec{InstallNamespace: s.namespace}} //nolint:staticcheck // Hubs that serve only v1alpha1 use this field.
		s.must(oldHub.Client.Create(s.ctx, viewer))
		s.must(oldHub.Client.Status().Patch(s.ctx, viewer, mergePatch(`{"status":{"registrations":[
			{"signerName":"kubernetes.io/kube-apiserver-client","subject":{"user":"viewer","groups":["viewers"]}},
			{"signerName":"example.test/signer","subject":{"user":"custom","organizationUnit":["unit"]}}]}}`)))
		s.Eventually(s.secretIn(env.Managed, s.namespace, "viewer-hub-kubeconfig")).Should(WithTransform(s.whoIs, Equal("viewer")))
		s.Eventually(s.secretIn(env.Managed, s.namespace, "viewer-example.test-signer-client-cert")).
			Should(WithTransform(s.certificateIn, HaveField("Subject.OrganizationalUnit", ConsistOf("unit"))))
		s.renewViewerLease(new(metav1.NowMicro()))
		s.expectCondition(oldHub, viewer, "Available", metav1.ConditionTrue)
		s.must(oldHub.Client.Get(s.ctx, client.ObjectKeyFromObject(viewer), viewer))
		s.Expect(viewer.Status.KubeClientDriver).To(Equal("csr"))
	})
}
