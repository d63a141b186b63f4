package operator

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("What the operator copies from its namespace", Ordered, func() {
	const labelled, byHand = "copies-addon", "copies-by-hand"
	var k klusterlet

	BeforeAll(func(ctx SpecContext) {
		for _, name := range []string{labelled, byHand} {
			ns := namespace(name)
			ns.Labels = map[string]string{"addon.open-cluster-management.io/namespace": "true"}
			create(ctx, local, ns)
		}
		k = newKlusterlet("copies", operatorv1.InstallModeSingleton).withoutAgents().create(ctx).applied(ctx)
	})

	It("follows the pull secret, and spares one that was made by hand", func(ctx SpecContext) {
		credentials := func(namespace, text string) *corev1.Secret {
			s := secret(namespace, pullSecret)
			s.Type, s.StringData = corev1.SecretTypeDockerConfigJson, map[string]string{corev1.DockerConfigJsonKey: text}
			return s
		}
		hold := func(text string) OmegaMatcher {
			return HaveField("Data", HaveKeyWithValue(corev1.DockerConfigJsonKey, []byte(text)))
		}
		own, source := credentials(byHand, `{"own":1}`), credentials(harness.OperatorNamespace, `{"a":1}`)
		create(ctx, local, own)
		create(ctx, local, source)
		namespaces := []string{k.namespace(), addonNamespace, labelled}
		for _, name := range namespaces {
			Eventually(ctx, read(local, secret(name, pullSecret))).Should(hold(`{"a":1}`))
		}
		edit(ctx, local, source, func() { source.Data[corev1.DockerConfigJsonKey] = []byte(`{"a":2}`) })
		for _, name := range namespaces {
			Eventually(ctx, read(local, secret(name, pullSecret))).Should(hold(`{"a":2}`))
		}
		Expect(local.Client.Delete(ctx, source)).To(Succeed())
		for _, name := range namespaces {
			Eventually(ctx, exists(local, secret(name, pullSecret))).Should(BeFalse())
		}

		beside := credentials(k.namespace(), `{"own":2}`)
		create(ctx, local, beside)
		k.settle(ctx)
		Expect(read(local, beside)(ctx)).To(hold(`{"own":2}`))
		Expect(read(local, own)(ctx)).To(hold(`{"own":1}`))
	})

	It("follows the TLS profile, and refuses one that is not valid", func(ctx SpecContext) {
		profile := &corev1.ConfigMap{ObjectMeta: named(harness.OperatorNamespace, "ocm-tls-profile"), Data: map[string]string{
			"minTLSVersion": "TLSv1.2", "cipherSuites": "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, unknown",
		}}
		mirrored := &corev1.ConfigMap{ObjectMeta: named(labelled, profile.Name)}
		flags := haveArgs("--tls-min-version=VersionTLS12", "--tls-cipher-suites=TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256")
		create(ctx, local, profile)
		Eventually(ctx, k.deployment("agent")).Should(flags)
		Eventually(ctx, read(local, mirrored)).Should(HaveField("Data", profile.Data))

		edit(ctx, local, profile, func() { profile.Data["minTLSVersion"] = "SSLv3" })
		k.refused(ctx, "ConfigMap open-cluster-management/ocm-tls-profile", "SSLv3")
		Expect(k.deployment("agent")(ctx)).To(flags)

		Expect(local.Client.Delete(ctx, profile)).To(Succeed())
		k.applied(ctx)
		Expect(k.deployment("agent")(ctx)).NotTo(flags)
		Eventually(ctx, exists(local, mirrored)).Should(BeFalse())
	})
})
