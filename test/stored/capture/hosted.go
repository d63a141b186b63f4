package main

import (
	"context"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"example.com/klusterlet/test/harness"
)

// joinHosted runs the agents of a second cluster, with short certificates and the hub's CA in a file.
// The second hub's API server serves as that cluster.
func (c capture) joinHosted(ctx context.Context) {
	hub, hosting := c.env.Hub, c.env.Managed
	hub.SetCertificateLife("edge2", 30*time.Second)
	bootstrap, err := hub.NewBootstrap(ctx, harness.AutoApprove, func(cluster *clientcmdapi.Cluster) {
		cluster.CertificateAuthority, cluster.CertificateAuthorityData = "ca.crt", nil
	})
	c.must(err)
	admin, err := os.ReadFile(c.env.Hubs[1].Kubeconfig)
	c.must(err)
	c.must(hosting.Client.Create(ctx, object("v1 Namespace", "hosted")))
	for name, data := range map[string]map[string][]byte{
		"bootstrap-hub-kubeconfig":    {"kubeconfig": bootstrap.Kubeconfig, "ca.crt": hub.ServingCA.CertPEM},
		"external-managed-kubeconfig": {"kubeconfig": admin},
	} {
		c.must(hosting.Client.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "hosted", Name: name}, Data: data}))
	}
	hosted := object(klusterlet, "hosted")
	hosted.Object["spec"] = map[string]any{
		"clusterName": "edge2", "namespace": "open-cluster-management-edge2", "deployOption": map[string]any{"mode": "SingletonHosted"},
	}
	c.must(hosting.Client.Create(ctx, hosted))

	c.await(ctx, hub.Cluster, object(managedCluster, "edge2"), "ManagedClusterJoined")
	c.save(ctx, "hub-secret-ca-file", hosting, object(secret, "hosted/hub-kubeconfig-secret"))
	c.save(ctx, "hosted-token", hosting, object(secret, "hosted/external-managed-kubeconfig-agent"))
	c.save(ctx, "operator-copy-hosted", c.env.Hubs[1].Cluster, object(secret, "open-cluster-management-agent-addon/open-cluster-management-image-pull-credentials"))

	c.must(hub.EnableAddon(ctx, "edge2", "viewer", "hosted"))
	c.must(hub.Client.Patch(ctx, object(addOn, "edge2/viewer"),
		mergePatch(`{"metadata":{"annotations":{"addon.open-cluster-management.io/hosting-cluster-name":"edge1"}}}`)))
	c.save(ctx, "addon-secret-hosted", hosting, object(secret, "hosted/viewer-hub-kubeconfig"), "tls.crt")
	hub.HoldSigning("edge2", true)
}

// rotateHosted waits for the renewals that the hub leaves unsigned.
func (c capture) rotateHosted(ctx context.Context) {
	hub, hosting := c.env.Hub, c.env.Managed
	c.must(hosting.Client.Delete(ctx, object(secret, "hosted/viewer-hub-kubeconfig")))
	const cluster, ofAddOn = "open-cluster-management.io/cluster-name=edge2,", "open-cluster-management.io/addon-name"
	c.save(ctx, "csr-addon", hub.Cluster, c.unissued(ctx, hub, cluster+ofAddOn))
	c.save(ctx, "csr-rotation", hub.Cluster, c.unissued(ctx, hub, cluster+"!"+ofAddOn))
	c.save(ctx, "pending-keys-renewals", hosting, object(secret, "hosted/klusterlet-pending-keys"), "rotation.key", "addon.")
}

// deleteHosted deletes the Klusterlet while its managed cluster is down.
func (c capture) deleteHosted(ctx context.Context) {
	c.env.Hubs[1].StopAPIServer()
	hosted := object(klusterlet, "hosted")
	c.must(c.env.Managed.Client.Delete(ctx, hosted))
	c.save(ctx, "klusterlet-hosted-deleting", c.env.Managed, hosted, "managed-resources-eviction-timestamp")
}
