package remote

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	certutil "k8s.io/client-go/util/cert"

	"example.com/klusterlet/pkg/internal/names"
)

// classifyStatus explains an answer of the server.
func (k *Kubeconfig) classifyStatus(err *apierrors.StatusError) *Failure {
	code := int(err.ErrStatus.Code)
	answer := strings.TrimSpace(fmt.Sprintf("%d %s", code, http.StatusText(code)))
	switch {
	case code == http.StatusUnauthorized:
		return k.unauthenticated(answer)
	case code == http.StatusTooManyRequests:
		return k.failure(StepServer, "the server is busy, and answers "+answer,
			"none here, as the request is repeated when the server allows; if it lasts, check the server's load and its API Priority and Fairness settings")
	case apierrors.IsUnexpectedServerError(err) && code < http.StatusInternalServerError:
		// The body is some other server's page, and is not repeated.
		return k.failure(StepServer, fmt.Sprintf("the server answered %s, and not as a Kubernetes API server does", answer), fixServerURL)
	case code == http.StatusForbidden && strings.Contains(err.Error(), `"system:anonymous"`):
		return k.unauthenticated(answer + " for system:anonymous")
	case code == http.StatusForbidden:
		return k.failure(StepPermission, answer+": "+err.Error(), k.permissionFix())
	case code >= http.StatusInternalServerError:
		cause := "the server answered " + answer
		if !apierrors.IsUnexpectedServerError(err) && strings.Contains(err.Error(), "webhook") {
			cause += ": " + steady(err.Error())
		}
		return k.failure(StepServer, cause, "check the health of the API server and of its admission webhooks")
	}
	return k.failure(StepServer, fmt.Sprintf("the server answered %s: %s", answer, steady(err.Error())),
		"check that the server is an Open Cluster Management hub, and correct what its answer names")
}

func (k *Kubeconfig) unauthenticated(answer string) *Failure {
	const fixToken = "put a new token in the kubeconfig; on a hub, get one with: clusteradm get token"
	cert := k.Certificate()
	switch {
	case !k.EKS.IsZero():
		return k.failure(StepAuthentication, fmt.Sprintf("%s: the hub rejects the token of role %s for EKS cluster %s", answer, k.EKS.Role, k.EKS.Cluster),
			"check that hubClusterArn names this hub, and that the hub accepts the cluster: it makes the role's access entry then")
	case cert == nil && k.Token == "":
		return k.failure(StepAuthentication, answer+": the kubeconfig has no token and no client certificate", fixToken)
	case cert == nil:
		if expiry := k.TokenExpiry(); !expiry.IsZero() && time.Now().After(expiry) {
			return k.failure(StepAuthentication, fmt.Sprintf("%s: the token expired at %s", answer, timestamp(expiry)), fixToken)
		}
		return k.failure(StepAuthentication, answer+": the server rejects the token, which is revoked, cut short or from another cluster", fixToken)
	}
	fix := "put a valid client certificate in the kubeconfig"
	if k.agentCluster() != "" {
		fix = "put a working bootstrap kubeconfig in the bootstrap secret, so that the agent can ask for a new certificate"
	}
	if time.Now().After(cert.NotAfter) {
		return k.failure(StepAuthentication, fmt.Sprintf("%s: the client certificate expired at %s", answer, timestamp(cert.NotAfter)), fix)
	}
	return k.failure(StepAuthentication, fmt.Sprintf("%s: the server does not trust the client certificate issued by %q, or a load balancer ends TLS before it",
		answer, cert.Issuer), fix)
}

func (k *Kubeconfig) permissionFix() string {
	if !k.EKS.IsZero() {
		return "the hub grants this to accepted clusters; on the hub, check the ManagedCluster's hubAcceptsClient"
	}
	if cluster := k.agentCluster(); cluster != "" {
		return "the hub grants this to accepted clusters; on the hub, run: " + AcceptCommand(cluster)
	}
	return "grant that to the kubeconfig's user; on a hub, bind the ClusterRole open-cluster-management:bootstrap to it"
}

// AcceptCommand is the command that makes a hub accept a cluster.
func AcceptCommand(cluster string) string {
	return fmt.Sprintf(`kubectl patch managedcluster %s --type merge -p '{"spec":{"hubAcceptsClient":true}}'`, cluster)
}

// agentCluster returns the cluster that the client certificate was issued to, if it is an agent's.
func (k *Kubeconfig) agentCluster() string {
	cert := k.Certificate()
	if cert == nil {
		return ""
	}
	cluster, _, isAgent := names.ParseAgentUser(cert.Subject.CommonName)
	if !isAgent || len(validation.IsDNS1123Label(cluster)) > 0 {
		return ""
	}
	return cluster
}

// Certificate returns the client certificate, or nil if there is none.
func (k *Kubeconfig) Certificate() *x509.Certificate {
	chain, err := certutil.ParseCertsPEM(k.CertData)
	if err != nil {
		return nil
	}
	return chain[0]
}

// User returns who the credential says that it is, or "" if it does not say.
func (k *Kubeconfig) User() string {
	if cert := k.Certificate(); cert != nil {
		return cert.Subject.CommonName
	}
	if subject := ClaimsOf(k.Token).Subject; strings.HasPrefix(subject, "system:serviceaccount:") {
		return subject
	}
	return ""
}

// TokenExpiry returns when the token says that it expires, or the zero time if it does not say.
func (k *Kubeconfig) TokenExpiry() time.Time {
	if expiry := ClaimsOf(k.Token).Expiry; expiry != 0 {
		return time.Unix(expiry, 0)
	}
	return time.Time{}
}

// Claims is what a token says of itself. The times are Unix seconds.
type Claims struct {
	Subject    string `json:"sub"`
	Issued     int64  `json:"iat"`
	Expiry     int64  `json:"exp"`
	Kubernetes struct {
		ServiceAccount struct {
			UID string `json:"uid"`
		} `json:"serviceaccount"`
	} `json:"kubernetes.io"`
}

// ClaimsOf reads a JWT without verifying it. Any other token has no claims.
func ClaimsOf(token string) Claims {
	var c Claims
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, err := base64.RawURLEncoding.DecodeString(parts[1])
		if err != nil || json.Unmarshal(payload, &c) != nil {
			return Claims{}
		}
	}
	return c
}
