package addon

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/auth/csr"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

// fromHub reports whether the credential in s came from the agent's present hub. A secret that the
// reference implementation wrote has no annotations, and at most a kubeconfig to tell by.
func fromHub(s *secret, agent *auth.Credential, inUse *auth.InUse) bool {
	if server, ok := s.Annotations[annotationHub]; ok {
		return server == agent.Kubeconfig.APIServer().Server && inUse.SameHub(s.Annotations[annotationIssuer], agent)
	}
	settings, err := remote.LoadSettings(s.Data)
	return err == nil && settings.Server == agent.Kubeconfig.APIServer().Server
}

// certificateDue returns when to replace the certificate in s, and when that expires. Both are zero
// if s has none that r can use.
func certificateDue(s *secret, r registration, obtained time.Time) (due, expiry time.Time) {
	leaf, err := csr.Leaf(s.Data[corev1.TLSCertKey], s.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return due, expiry
	}
	same := func(a, b []string) bool { return sets.New(a...).Equal(sets.New(b...)) }
	asked := leaf.Subject.CommonName == r.subject.CommonName &&
		same(leaf.Subject.Organization, r.subject.Organization) && same(leaf.Subject.OrganizationalUnit, r.subject.OrganizationalUnit)
	// A signer may rewrite the subject. To ask again for what it has just answered would never end.
	if !asked && obtained.IsZero() {
		return due, expiry
	}
	return csr.RenewalTime(leaf, obtained), leaf.NotAfter
}

// tokenDue is certificateDue for a token, which must be that of the ServiceAccount with the given UID.
func tokenDue(s *secret, account string) (due, expiry time.Time) {
	claims := remote.ClaimsOf(string(s.Data[names.KeyToken]))
	if uid := claims.Kubernetes.ServiceAccount.UID; uid == "" || uid != account {
		return due, expiry
	}
	return time.Unix(claims.Expiry-(claims.Expiry-claims.Issued)/5, 0), time.Unix(claims.Expiry, 0)
}

// accountUID finds the ServiceAccount's UID in the message of TokenInfrastructureReady.
func accountUID(message string) string {
	_, rest, _ := strings.Cut(message, "UID: ")
	uid, _, closed := strings.Cut(rest, ")")
	if !closed {
		return ""
	}
	return uid
}
