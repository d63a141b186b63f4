package doctor_test

import (
	"context"
	"encoding/base64"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"example.com/klusterlet/test/harness"
)

// fault is a way to get a bootstrap kubeconfig wrong, with the check that must then fail.
type fault struct {
	name, check, cause string
	// kubeconfig spoils one for the token.
	kubeconfig func(ctx context.Context, s *site, token string) []byte
}

func edited(edit func(*site, *clientcmdapi.Cluster)) func(context.Context, *site, string) []byte {
	return func(_ context.Context, s *site, token string) []byte {
		return kubeconfigFor(s.Hub.Cluster, token, func(c *clientcmdapi.Cluster) { edit(s, c) })
	}
}

func (s *site) byName(c *clientcmdapi.Cluster) {
	c.Server = strings.Replace(c.Server, "127.0.0.1", s.Hub.DNSName, 1)
}

func (s *site) closedURL() string {
	GinkgoHelper()
	proxy, err := s.Hub.StartTCPProxy()
	Expect(err).NotTo(HaveOccurred())
	proxy.Stop()
	return proxy.URL()
}

func (s *site) proxyURL(user *url.Userinfo) string {
	GinkgoHelper()
	proxy, err := s.Hub.StartHTTPProxy(user)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(proxy.Stop)
	return "http://" + proxy.Address
}

// strangerOn is a kubeconfig of an account that has no role.
func strangerOn(ctx context.Context, c *harness.Cluster) []byte {
	GinkgoHelper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "stranger-"}}
	Expect(c.Client.Create(ctx, account)).To(Succeed())
	kubeconfig, err := c.ServiceAccountKubeconfig(ctx, account.Namespace, account.Name)
	Expect(err).NotTo(HaveOccurred())
	return kubeconfig
}

var faults = []fault{
	{"encoded twice", "bootstrap", "base64-encoded once too often", func(_ context.Context, s *site, token string) []byte {
		return []byte(base64.StdEncoding.EncodeToString(kubeconfigFor(s.Hub.Cluster, token)))
	}},
	{"for a name that no resolver knows", "dns", `klusterlet\.test does not resolve`, edited((*site).byName)},
	{"for a closed port", "tcp", "connection refused", edited(func(s *site, c *clientcmdapi.Cluster) { c.Server = s.closedURL() })},
	{"with the wrong proxy password", "proxy", "407", edited(func(s *site, c *clientcmdapi.Cluster) {
		c.ProxyURL = strings.Replace(s.proxyURL(url.UserPassword("edge", "another")), "://", "://edge:"+proxyPassword+"@", 1)
	})},
	{"with another cluster's CA", "tls", `not signed by the kubeconfig's CA: it was issued by ".*hub.*" for .*127\.0\.0\.1`,
		edited(func(s *site, c *clientcmdapi.Cluster) { c.CertificateAuthorityData = s.Managed.ServingCA.CertPEM })},
	{"with a token that is cut short", "authentication", "401", func(_ context.Context, s *site, token string) []byte {
		return kubeconfigFor(s.Hub.Cluster, token[:len(token)-8])
	}},
	{"of an account without the bootstrap role", "permissions", "403.* managedclusters", func(ctx context.Context, s *site, _ string) []byte {
		return strangerOn(ctx, s.Hub.Cluster)
	}},
	{"of the managed cluster itself", "api", "a Kubernetes cluster, but no hub", func(ctx context.Context, s *site, _ string) []byte {
		return strangerOn(ctx, s.Managed)
	}},
}
