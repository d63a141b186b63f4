package harness

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"
)

// ClusterEdit changes the cluster entry of a kubeconfig: its server, CA or proxy, say.
type ClusterEdit func(*clientcmdapi.Cluster)

// KubeconfigFor is a kubeconfig for this cluster with the given credential.
func (c *Cluster) KubeconfigFor(user clientcmdapi.AuthInfo, edits ...ClusterEdit) ([]byte, error) {
	cluster := &clientcmdapi.Cluster{Server: c.Server, CertificateAuthorityData: c.ServingCA.CertPEM}
	for _, edit := range edits {
		edit(cluster)
	}
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{c.Name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"user": &user},
		Contexts:       map[string]*clientcmdapi.Context{c.Name: {Cluster: c.Name, AuthInfo: "user"}},
		CurrentContext: c.Name,
	})
}

// ServiceAccountKubeconfig is a kubeconfig with a token of an existing ServiceAccount.
func (c *Cluster) ServiceAccountKubeconfig(ctx context.Context, namespace, name string) ([]byte, error) {
	token, err := c.token(ctx, namespace, name, nil)
	if err != nil {
		return nil, err
	}
	return c.KubeconfigFor(clientcmdapi.AuthInfo{Token: token})
}

func (c *Cluster) token(ctx context.Context, namespace, account string, boundTo *authenticationv1.BoundObjectReference) (string, error) {
	request, err := c.Kube.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, account, &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: ptr.To(int64(certificateLife.Seconds())), BoundObjectRef: boundTo},
	}, metav1.CreateOptions{})
	return request.Status.Token, err
}
