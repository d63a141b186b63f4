package operator

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

func port(address string) string {
	GinkgoHelper()
	return must(url.Parse(address)).Port()
}

func proxyURL(address string) harness.ClusterEdit {
	return func(c *clientcmdapi.Cluster) { c.ProxyURL = address }
}

// byName is the hub's URL under a name that is in its certificate and that no resolver knows.
func byName() string {
	GinkgoHelper()
	return "https://" + env.Hub.DNSName + ":" + port(env.Hub.Server)
}

var _ = Describe("The hub check", Ordered, func() {
	const works = "BootstrapSecretFunctional,HubKubeConfigSecretMissing"
	var k klusterlet
	bootstrap := func(ctx context.Context, edits ...harness.ClusterEdit) *harness.Bootstrap {
		GinkgoHelper()
		b := newBootstrap(ctx, harness.ManualApprove, edits...)
		k.putSecret(ctx, bootstrapSecret, b.Kubeconfig)
		return b
	}
	fails := func(ctx context.Context, reason string, texts ...string) string {
		GinkgoHelper()
		return k.await(ctx, hubDegraded, metav1.ConditionTrue, reason+",HubKubeConfigSecretMissing", append(texts, "fix: ")...).Message
	}

	BeforeAll(func(ctx SpecContext) {
		k = newKlusterlet("check", operatorv1.InstallModeSingleton).withoutAgents().create(ctx).applied(ctx)
	})

	It("names a missing secret", func(ctx SpecContext) {
		fails(ctx, "BootstrapSecretMissing", "create secret generic bootstrap-hub-kubeconfig")
	})

	It("says DNS for an unknown name, and passes with a host alias, leaving its own pod alone", func(ctx SpecContext) {
		operator := operatorPod(ctx)
		bootstrap(ctx, server(byName()))
		fails(ctx, "BootstrapSecretError", byName(), "DNS")

		k.edit(ctx, func() {
			k.Spec.HubApiServerHostAlias = &operatorv1.HubApiServerHostAlias{Hostname: env.Hub.DNSName, IP: "127.0.0.1"}
		})
		k.await(ctx, hubDegraded, metav1.ConditionTrue, works, "works with "+byName())
		Expect(k.deployment("agent")(ctx)).To(HaveField("Spec.Template.Spec.HostAliases",
			ConsistOf(And(HaveField("IP", "127.0.0.1"), HaveField("Hostnames", ConsistOf(env.Hub.DNSName))))))
		Expect(operatorPod(ctx)).To(BeIdenticalTo(operator))
	})

	It("verifies the host name behind an alias, or tls-server-name", func(ctx SpecContext) {
		other := strings.Replace(byName(), env.Hub.DNSName, "other.invalid", 1)
		k.edit(ctx, func() { k.Spec.HubApiServerHostAlias.Hostname = "other.invalid" })
		bootstrap(ctx, server(other))
		fails(ctx, "BootstrapSecretError", other, "TLS", env.Hub.DNSName)
		bootstrap(ctx, server(other), func(c *clientcmdapi.Cluster) { c.TLSServerName = env.Hub.DNSName })
		k.await(ctx, hubDegraded, metav1.ConditionTrue, works, "works with "+other)
	})

	It("names the issuer of a certificate that it does not trust", func(ctx SpecContext) {
		bootstrap(ctx, func(c *clientcmdapi.Cluster) { c.CertificateAuthorityData = local.ServingCA.CertPEM })
		fails(ctx, "BootstrapSecretError", env.Hub.Server, "TLS", "issue")
	})

	It("keeps trying a hub that refuses connections", func(ctx SpecContext) {
		proxy := must(env.Hub.StartTCPProxy())
		DeferCleanup(proxy.Stop)
		Expect(proxy.SetMode(harness.Refuse)).To(Succeed())
		bootstrap(ctx, server(proxy.URL()))
		fails(ctx, "BootstrapSecretError", proxy.URL(), "TCP")
		Expect(proxy.SetMode(harness.Forward)).To(Succeed())
		k.await(ctx, hubDegraded, metav1.ConditionTrue, works)
	})

	It("goes through the kubeconfig's or the Klusterlet's proxy, and shows no credential", func(ctx SpecContext) {
		proxy := must(env.Hub.StartHTTPProxy(url.UserPassword("site", "right-password")))
		DeferCleanup(proxy.Stop)
		b := bootstrap(ctx, server(byName()), proxyURL("http://site:wrong-password@"+proxy.Address))
		Expect(fails(ctx, "BootstrapSecretError", "Proxy", proxy.Address)).NotTo(Or(ContainSubstring("wrong-password"), ContainSubstring(b.Token)))
		bootstrap(ctx, server(byName()), proxyURL("http://site:right-password@"+proxy.Address))
		k.await(ctx, hubDegraded, metav1.ConditionTrue, works)

		bootstrap(ctx, server(byName()))
		fails(ctx, "BootstrapSecretError", "DNS")
		k.edit(ctx, func() {
			k.Annotations = map[string]string{setting + "https-proxy": "http://site:right-password@" + proxy.Address}
		})
		k.await(ctx, hubDegraded, metav1.ConditionTrue, works)
		k.edit(ctx, func() { k.Annotations = nil })

		for _, text := range append(must(k.events(ctx)), operatorPod(ctx).Logs()) {
			Expect(text).NotTo(Or(ContainSubstring("-password"), ContainSubstring(b.Token)))
		}
	})

	It("tells 401 from 403", func(ctx SpecContext) {
		k.putSecret(ctx, bootstrapSecret, must(env.Hub.KubeconfigFor(clientcmdapi.AuthInfo{Token: "not-a-known-token"})))
		Expect(fails(ctx, "BootstrapSecretError", "401")).NotTo(ContainSubstring("not-a-known-token"))
		pair := must(env.Hub.ClientCA.IssueClient("nobody"))
		k.putSecret(ctx, bootstrapSecret, must(env.Hub.KubeconfigFor(clientcmdapi.AuthInfo{ClientCertificateData: pair.Cert, ClientKeyData: pair.Key})))
		fails(ctx, "BootstrapSecretUnauthorized", "403", "may not create managedclusters")
	})

	It("runs no program and reads no file that a kubeconfig names", func(ctx SpecContext) {
		dir := GinkgoT().TempDir()
		marker, tokenFile := filepath.Join(dir, "ran"), filepath.Join(dir, "token")
		k.putSecret(ctx, bootstrapSecret, execKubeconfig(marker))
		fails(ctx, "BootstrapSecretError", "exec plugin", "touch")
		Expect(marker).NotTo(BeAnExistingFile())

		token := newBootstrap(ctx, harness.ManualApprove).Token
		Expect(os.WriteFile(tokenFile, []byte(token), 0o600)).To(Succeed())
		k.putSecret(ctx, bootstrapSecret, must(env.Hub.KubeconfigFor(clientcmdapi.AuthInfo{TokenFile: tokenFile})))
		fails(ctx, "BootstrapSecretError", `no key "token"`)
		s := secret(k.namespace(), bootstrapSecret)
		edit(ctx, local, s, func() { s.Data["token"] = []byte(token) })
		k.await(ctx, hubDegraded, metav1.ConditionTrue, works)
	})

	It("is not held up by another Klusterlet's silent hub", func(ctx SpecContext) {
		proxy := must(env.Hub.StartTCPProxy())
		DeferCleanup(proxy.Stop)
		Expect(proxy.SetMode(harness.Silent)).To(Succeed())
		hung := newKlusterlet("check-hung", operatorv1.InstallModeSingleton).withoutAgents()
		hung.putSecret(ctx, bootstrapSecret, newBootstrap(ctx, harness.ManualApprove, server(proxy.URL())).Kubeconfig)
		hung.create(ctx).applied(ctx)

		Expect(local.Client.Delete(ctx, secret(k.namespace(), bootstrapSecret))).To(Succeed())
		k.await(ctx, hubDegraded, metav1.ConditionTrue, "BootstrapSecretMissing,HubKubeConfigSecretMissing")
		Expect(read(local, hung.Klusterlet)(ctx)).To(HaveField("Status.Conditions", Not(ContainElement(
			HaveField("Message", ContainSubstring(proxy.URL()))))), "the check that began first is still waiting")
		hung.await(ctx, hubDegraded, metav1.ConditionTrue, "BootstrapSecretError,HubKubeConfigSecretMissing", proxy.URL())
	})

	It("covers each of several secrets, and says which it may not read", func(ctx SpecContext) {
		k.putSecret(ctx, "hub-a", newBootstrap(ctx, harness.ManualApprove, server(byName())).Kubeconfig)
		k.putSecret(ctx, "hub-b", newBootstrap(ctx, harness.ManualApprove).Kubeconfig)
		k.edit(ctx, func() {
			k.withGate("MultipleHubs").Spec.RegistrationConfiguration.BootstrapKubeConfigs = operatorv1.BootstrapKubeConfigs{
				Type:         operatorv1.LocalSecrets,
				LocalSecrets: &operatorv1.LocalSecretsConfig{KubeConfigSecrets: []operatorv1.KubeConfigSecret{{Name: "hub-a"}, {Name: "hub-b"}}},
			}
		})
		k.applied(ctx)
		fails(ctx, "BootstrapSecretError", "hub-a cannot be checked: the operator may not read it")

		create(ctx, local, &rbacv1.Role{ObjectMeta: named(k.namespace(), "hubs"), Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"secrets"}, ResourceNames: []string{"hub-a", "hub-b"}, Verbs: []string{"get", "list", "watch"},
		}}})
		create(ctx, local, &rbacv1.RoleBinding{
			ObjectMeta: named(k.namespace(), "hubs"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "hubs"},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: operatorUser}},
		})
		// The authorizer takes a moment, and after a refusal the operator waits for a minute.
		Eventually(ctx, func() (bool, error) {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               operatorUser,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: k.namespace(), Verb: "get", Resource: "secrets", Name: "hub-a"},
			}}
			err := local.Client.Create(ctx, review)
			return review.Status.Allowed, err
		}).Should(BeTrue())
		k.settle(ctx)
		k.await(ctx, hubDegraded, metav1.ConditionTrue, works, "hub-a: "+byName()+" failed at the DNS step", "hub-b works")

		By("still checking the others while the current hub works")
		k.putSecret(ctx, hubSecret, adminKubeconfig(env.Hub.Cluster))
		k.await(ctx, hubDegraded, metav1.ConditionFalse, "HubConnectionFunctional", "hub-a: "+byName(), "hub-b works")
		k.putSecret(ctx, "hub-a", newBootstrap(ctx, harness.ManualApprove).Kubeconfig)
		k.await(ctx, hubDegraded, metav1.ConditionFalse, "HubConnectionFunctional", "hub-a works")
	})
})

// execKubeconfig has a credential plugin that would create the marker file.
func execKubeconfig(marker string) []byte {
	GinkgoHelper()
	return must(env.Hub.KubeconfigFor(clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1beta1", Command: "touch", Args: []string{marker},
	}}))
}

var _ = Describe("The awsirsa driver", func() {
	It("is applied with another image, and its hub check is reported as not made", func(ctx SpecContext) {
		k := newKlusterlet("aws", operatorv1.InstallModeSingleton).withoutAgents()
		k.Spec.RegistrationConfiguration.RegistrationDriver = operatorv1.RegistrationDriver{AuthType: "awsirsa", AwsIrsa: &operatorv1.AwsIrsa{
			HubClusterArn: "arn:aws:eks:us-west-2:123456789012:cluster/hub", ManagedClusterArn: "arn:aws:eks:us-west-2:210987654321:cluster/edge",
		}}
		marker := filepath.Join(GinkgoT().TempDir(), "ran")
		k.putSecret(ctx, hubSecret, execKubeconfig(marker))
		k.create(ctx).applied(ctx).await(ctx, hubDegraded, metav1.ConditionUnknown, "HubConnectionNotChecked", "exec plugin")
		Expect(marker).NotTo(BeAnExistingFile())
	})
})
