// Package auth is the agent's credential for a hub, the secret that holds it, and the Driver that
// gets one. The secret's format is the reference implementation's, so that either agent can take
// over from the other.
package auth

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

// Identity names an agent.
type Identity struct{ Cluster, Agent string }

// Credential is what a hub issued to the agent, and the way to that hub. It is never changed.
type Credential struct {
	Identity Identity
	// Kubeconfig is what to dial with.
	Kubeconfig *remote.Kubeconfig
	// Expiry is zero if the credential has none.
	Expiry time.Time
	// Issuer is the signer. Unless a renewal changed it, another means a hub that was built anew under the same URL.
	Issuer string
	// Proof is the Driver's own keys of the hub secret, and User the kubeconfig's entry that uses them.
	Proof map[string][]byte
	User  *clientcmdapi.AuthInfo
}

// ForRole returns the credential that is an IAM role. Its user runs aws-cli, for the reference
// implementation's sake: this agent only reads the arguments.
func ForRole(identity Identity, settings *remote.Kubeconfig, login eks.Login) *Credential {
	k := *settings.APIServer()
	k.Token, k.CertData, k.KeyData, k.EKS = "", nil, nil, login
	return &Credential{Identity: identity, Kubeconfig: &k, User: &clientcmdapi.AuthInfo{
		Exec: &clientcmdapi.ExecConfig{APIVersion: "client.authentication.k8s.io/v1beta1", Command: eks.Command, Args: login.Args()},
	}}
}

// Via returns the same credential with the connection settings of another kubeconfig.
func (c *Credential) Via(settings *remote.Kubeconfig) *Credential {
	moved, own, k := *c, c.Kubeconfig, *settings
	// A renamed entry asks for a bootstrap, which taking the name here would call off.
	k.ClusterName, k.Token, k.CertData, k.KeyData, k.EKS = own.ClusterName, own.Token, own.CertData, own.KeyData, own.EKS
	moved.Kubeconfig = &k
	return &moved
}

// Encode returns the keys of a hub secret that is mounted at directory.
func (c *Credential) Encode(directory string) (data map[string][]byte, err error) {
	data = map[string][]byte{names.KeyClusterName: []byte(c.Identity.Cluster), names.KeyAgentName: []byte(c.Identity.Agent)}
	maps.Copy(data, c.Proof)
	if c.Kubeconfig.API != nil {
		if data[names.KeyGRPCConfig], err = c.Kubeconfig.GRPCConfig(directory); err != nil {
			return nil, err
		}
	}
	cluster, api := c.cluster(), c.Kubeconfig.APIServer()
	// The reference implementation bootstraps again unless it finds the CA in the same form as in
	// the bootstrap kubeconfig. So a reference to a file stays one, and the file comes along.
	if key := caKey(api); key != "" {
		cluster.CertificateAuthority, cluster.CertificateAuthorityData = api.CAFile, nil
		if len(api.CAData) > 0 {
			data[key] = api.CAData
		}
	}
	data[names.KeyKubeconfig], err = c.write(cluster, c.User)
	return data, err
}

// KubeconfigFor returns a kubeconfig for another user of the same hub, with the CA inline.
func (c *Credential) KubeconfigFor(user *clientcmdapi.AuthInfo) ([]byte, error) {
	return c.write(c.cluster(), user)
}

func (c *Credential) cluster() *clientcmdapi.Cluster {
	k := c.Kubeconfig.APIServer()
	return &clientcmdapi.Cluster{
		Server: k.Server, CertificateAuthorityData: k.CAData, ProxyURL: k.ProxyURL,
		TLSServerName: k.TLSServerName, InsecureSkipTLSVerify: k.Insecure,
	}
}

func (c *Credential) write(cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) ([]byte, error) {
	const contextName, userName = "default-context", "default-auth"
	entry := c.Kubeconfig.ClusterName
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{entry: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{userName: user},
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: entry, AuthInfo: userName, Namespace: "configuration"}},
		CurrentContext: contextName,
	})
}

// caKey is the secret key for the CA file that k refers to, or "" if the CA has to be inline.
func caKey(k *remote.Kubeconfig) string {
	key := path.Base(k.CAFile)
	taken := []string{names.KeyKubeconfig, names.KeyGRPCConfig, corev1.TLSCertKey, corev1.TLSPrivateKeyKey, names.KeyClusterName, names.KeyAgentName}
	if slices.Contains(taken, key) || len(validation.IsConfigMapKey(key)) > 0 {
		return ""
	}
	return key
}

// SameSettings reports whether two kubeconfigs reach the same server in the same way.
func SameSettings(a, b *remote.Kubeconfig) bool {
	return sameServer(a, b) && sameServer(a.APIServer(), b.APIServer())
}

func sameServer(a, b *remote.Kubeconfig) bool {
	return a.Server == b.Server && bytes.Equal(a.CAData, b.CAData) && a.ProxyURL == b.ProxyURL &&
		a.TLSServerName == b.TLSServerName && a.Insecure == b.Insecure
}

// IssuedAs reports whether c and other are the same but for their connection settings.
func (c *Credential) IssuedAs(other *Credential) bool {
	return c.Identity == other.Identity && c.Kubeconfig.EKS == other.Kubeconfig.EKS && maps.EqualFunc(c.Proof, other.Proof, bytes.Equal)
}

// Equal reports whether c and other, either of which may be nil, are the same.
func (c *Credential) Equal(other *Credential) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.IssuedAs(other) && SameSettings(c.Kubeconfig, other.Kubeconfig) && c.Kubeconfig.ClusterName == other.Kubeconfig.ClusterName
}
