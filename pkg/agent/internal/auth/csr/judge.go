package csr

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/task"
)

// retryAfter is how long a request that came to nothing stands before the next is made.
const retryAfter = 5 * time.Minute

// signerPatience is the wait for a signer. Nobody clears away the requests that it leaves unissued,
// so each one in a row stands twice as long as the last.
var signerPatience = task.Backoff{First: retryAfter, Max: 64 * retryAfter}

// outcome is what has become of a request.
type outcome struct {
	issued bool
	status string
	// retryAt is zero while a person may still approve the request.
	retryAt time.Time
}

// judge is told how many requests in a row before this one were approved and never issued.
func judge(request *certificatesv1.CertificateSigningRequest, key []byte, unissued int, now time.Time) outcome {
	v := outcome{status: agentstate.CSRPending}
	patience := retryAfter
	if len(request.Status.Certificate) == 0 {
		patience = signerPatience.Delay(unissued)
	}
	for _, condition := range request.Status.Conditions {
		if condition.Status == corev1.ConditionFalse {
			continue
		}
		decided := condition.LastUpdateTime.Time
		if decided.IsZero() {
			decided = request.CreationTimestamp.Time
		}
		switch condition.Type {
		case certificatesv1.CertificateDenied:
			return outcome{status: agentstate.CSRDenied, retryAt: decided.Add(retryAfter)}
		case certificatesv1.CertificateFailed:
			return outcome{status: agentstate.CSRFailed, retryAt: decided.Add(retryAfter)}
		case certificatesv1.CertificateApproved:
			v = outcome{status: agentstate.CSRApproved, retryAt: decided.Add(patience)}
		}
	}
	if v.status == agentstate.CSRApproved && len(request.Status.Certificate) > 0 {
		if leaf, err := Leaf(request.Status.Certificate, key); err == nil && now.Before(leaf.NotAfter) {
			return outcome{issued: true}
		}
		v.status = agentstate.CSRFailed
	}
	return v
}

// RenewalTime is when a certificate has 20 to 25 % of its life left. The certificate itself decides
// where in that range, so a fleet is spread out and a restart changes nothing.
//
// obtained is when this process got the certificate, or zero. A signer whose own certificate is
// about to expire issues ones that are due at once: those are used for half of what they have left.
func RenewalTime(leaf *x509.Certificate, obtained time.Time) time.Time {
	left := 0.20 + 0.05*float64(sha256.Sum256(leaf.Raw)[0])/255
	due := leaf.NotAfter.Add(-time.Duration(left * float64(leaf.NotAfter.Sub(leaf.NotBefore))))
	if obtained.IsZero() {
		return due
	}
	if earliest := obtained.Add(max(leaf.NotAfter.Sub(obtained)/2, time.Second)); earliest.After(due) {
		return earliest
	}
	return due
}

// Recheck bounds a wait for a time on the hub's clock, since a timer notices neither a clock that
// is set nor a machine that was suspended.
func Recheck(due, now time.Time) time.Duration { return min(due.Sub(now), time.Minute) }

// Leaf parses a certificate, and checks that key is its key.
func Leaf(certificate, key []byte) (*x509.Certificate, error) {
	pair, err := tls.X509KeyPair(certificate, key)
	return pair.Leaf, err
}
