package operator

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("A Klusterlet that joins by gRPC", func() {
	// The server goes by a name that no resolver knows.
	newByName := func(ctx context.Context, name string) klusterlet {
		GinkgoHelper()
		k := newKlusterlet(name, operatorv1.InstallModeSingleton)
		k.Spec.RegistrationConfiguration.RegistrationDriver.AuthType = operatorv1.GRPCAuthType
		bootstrap := secret(k.namespace(), bootstrapSecret)
		bootstrap.Data = harness.GRPCSecret(newBootstrap(ctx, harness.AutoApprove, server("https://"+env.Hub.DNSName+":"+port("https://"+env.Hub.GRPC))).Kubeconfig)
		Expect(client.IgnoreAlreadyExists(local.Client.Create(ctx, namespace(k.namespace())))).To(Succeed())
		Expect(local.Client.Create(ctx, bootstrap)).To(Succeed())
		return k
	}

	It("is checked through its host alias", func(ctx SpecContext) {
		k := newByName(ctx, "grpc-alias").withoutAgents().create(ctx)
		k.await(ctx, hubDegraded, metav1.ConditionTrue, "BootstrapSecretError,HubKubeConfigSecretMissing", "DNS")
		k.edit(ctx, func() {
			k.Spec.HubApiServerHostAlias = &operatorv1.HubApiServerHostAlias{Hostname: env.Hub.DNSName, IP: "127.0.0.1"}
		})
		k.await(ctx, hubDegraded, metav1.ConditionTrue, "BootstrapSecretFunctional,HubKubeConfigSecretMissing")
		Expect(k.deployment("agent")(ctx)).To(HaveField("Spec.Template.Spec.HostAliases", ConsistOf(HaveField("Hostnames", ConsistOf(env.Hub.DNSName)))))
	})

	It("has a bad proxy held, and a bad image undone", func(ctx SpecContext) {
		uplink := must(env.Hub.StartGRPCProxy(nil))
		DeferCleanup(uplink.Stop)
		k := newByName(ctx, "grpc-change").annotate("rollback-timeout", trialTime).annotate("https-proxy", uplink.URL()).create(ctx)
		k.joined(ctx)
		k.confirmed(ctx)

		dead := must(env.Hub.StartGRPCProxy(nil))
		dead.Stop()
		k.edit(ctx, func() { k.annotate("https-proxy", dead.URL()) })
		k.await(ctx, "Applied", metav1.ConditionFalse, "ChangeHeld", "https-proxy", "Proxy step")
		deliver(ctx, local, k.Name, "grpc-held")

		image := harness.ProductRepository + ":mute"
		local.LoadImage(image, must(harness.MuteBinary()))
		k.edit(ctx, func() { k.annotate("https-proxy", uplink.URL()).Spec.ImagePullSpec = image })
		k.rolledBack(ctx, "image "+image, "did not reach the hub")
		deliver(ctx, local, k.Name, "grpc-undone")
	})
})
