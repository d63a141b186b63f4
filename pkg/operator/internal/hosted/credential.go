package hosted

import (
	"bytes"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/operator/internal/cluster"
)

const (
	tokenLife = 8640 * time.Hour
	// lifeAnnotation holds the life that a token was given, which an API server may cut to hours.
	lifeAnnotation = names.Prefix + "token-life"
)

// The keys of an agent's secret, beside its kubeconfig and token.
const (
	keyExpiration = "expiration"
	keyNamespace  = names.KeyAccountNamespace
	keyName       = "serviceaccount_name"
	keyUID        = "serviceaccount_uid"
)

// Account is an agent's ServiceAccount on the managed cluster.
type Account struct {
	Namespace, Name string
	UID             types.UID
}

// AccountOf returns the account that an agent's secret was made for.
func AccountOf(secret *corev1.Secret) Account {
	return Account{Namespace: string(secret.Data[keyNamespace]), Name: string(secret.Data[keyName]), UID: types.UID(secret.Data[keyUID])}
}

// Due returns when the token in an agent's secret must be replaced: with a fifth of its life left.
// That is the zero time for a secret that is nil, or that was made for another account.
func Due(secret *corev1.Secret, account Account, now time.Time) time.Time {
	if secret == nil || len(secret.Data[names.KeyToken]) == 0 || string(secret.Data[keyUID]) != string(account.UID) {
		return time.Time{}
	}
	if len(secret.Data[keyExpiration]) == 0 {
		// The reference implementation reuses legacy tokens, which never expire.
		return now.Add(tokenLife)
	}
	expiration, err := time.Parse(time.RFC3339, string(secret.Data[keyExpiration]))
	if err != nil {
		return time.Time{}
	}
	life, err := time.ParseDuration(secret.Annotations[lifeAnnotation])
	if err != nil {
		life = tokenLife
	}
	return expiration.Add(-life / 5)
}

// Credential returns the secret with which an agent reaches the managed cluster, without name or
// labels. It keeps the token in current, which may be nil, until that is due.
func (c *Connection) Credential(ctx context.Context, current *corev1.Secret, account Account, now time.Time) (*corev1.Secret, error) {
	kubeconfig, err := agentKubeconfig(c.Kubeconfig)
	if err != nil {
		return nil, err
	}
	secret := &corev1.Secret{Type: corev1.SecretTypeOpaque, Data: map[string][]byte{
		names.KeyKubeconfig: kubeconfig, keyNamespace: []byte(account.Namespace), keyName: []byte(account.Name), keyUID: []byte(account.UID),
	}}
	if now.Before(Due(current, account, now)) {
		secret.Data[names.KeyToken] = bytes.Clone(current.Data[names.KeyToken])
		if expiration := current.Data[keyExpiration]; len(expiration) > 0 {
			secret.Data[keyExpiration] = bytes.Clone(expiration)
		}
		if life := current.Annotations[lifeAnnotation]; life != "" {
			secret.Annotations = map[string]string{lifeAnnotation: life}
		}
		return secret, nil
	}

	ctx, cancel := context.WithTimeout(ctx, cluster.Timeout)
	defer cancel()
	token, err := c.Cluster.Core.CreateToken(ctx, account.Namespace, account.Name, int64(tokenLife.Seconds()))
	if err != nil {
		return nil, fmt.Errorf("requesting a token for ServiceAccount %s/%s: %w", account.Namespace, account.Name, err)
	}
	expiration := token.Status.ExpirationTimestamp.UTC()
	life := expiration.Sub(now).Round(time.Minute)
	if life <= 0 {
		// Stored, it would be due at once, and again at every pass.
		return nil, fmt.Errorf("a new token for ServiceAccount %s/%s has already expired by this cluster's clock; correct the clock of either cluster",
			account.Namespace, account.Name)
	}
	secret.Data[names.KeyToken], secret.Data[keyExpiration] = []byte(token.Status.Token), []byte(expiration.Format(time.RFC3339))
	secret.Annotations = map[string]string{lifeAnnotation: life.String()}
	return secret, nil
}

// agentKubeconfig trusts what the administrator's kubeconfig trusts: with no CA, the system's roots.
// Its names are the reference implementation's, which then has no cause to rewrite it.
func agentKubeconfig(admin *remote.Kubeconfig) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"cluster": {
			Server: admin.Server, CertificateAuthorityData: admin.CAData, TLSServerName: admin.TLSServerName,
			InsecureSkipTLSVerify: admin.Insecure, ProxyURL: admin.ProxyURL,
		}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"user": {TokenFile: names.ManagedConfigDir + "/" + names.KeyToken}},
		Contexts:       map[string]*clientcmdapi.Context{"context": {Cluster: "cluster", AuthInfo: "user"}},
		CurrentContext: "context",
	})
}
