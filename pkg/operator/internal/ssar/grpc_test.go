package ssar

import (
	"testing"

	. "github.com/onsi/gomega"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/test/harness"
)

func TestBootstrapCheckOverGRPC(t *testing.T) {
	g := NewWithT(t)
	hub, err := harness.StartHub(t.Context(), harness.HubOptions{GRPC: true})
	g.Expect(err).NotTo(HaveOccurred())
	defer hub.Stop()
	checkCertificate := func(clusterName, group string) string {
		pair, err := hub.ClientCA.IssueClient("system:open-cluster-management:edge1:agent", group)
		g.Expect(err).NotTo(HaveOccurred())
		kubeconfig, err := hub.KubeconfigFor(clientcmdapi.AuthInfo{ClientCertificateData: pair.Cert, ClientKeyData: pair.Key})
		g.Expect(err).NotTo(HaveOccurred())
		target := Target{ClusterName: clusterName, Driver: operatorv1.GRPCAuthType}
		result := target.checkBootstrapSecret(t.Context(), Secret{Name: "bootstrap", Exists: true, Data: harness.GRPCSecret(kubeconfig)})
		t.Log(result.message)
		return result.reason
	}
	const bootstrapGroup = "system:serviceaccounts:open-cluster-management-hub"

	g.Expect(checkCertificate("edge1", bootstrapGroup)).To(Equal(names.ReasonBootstrapFunctional))
	g.Expect(checkCertificate("edge2", bootstrapGroup)).To(Equal(names.ReasonBootstrapUnauthorized), "certificate of another cluster")
	g.Expect(checkCertificate("edge1", "unbound")).To(Equal(names.ReasonBootstrapUnauthorized), "RBAC denial")

	hub.StopAPIServer()
	g.Expect(checkCertificate("edge1", bootstrapGroup)).To(Equal(names.ReasonBootstrapError), "failed access review")
}
