package csr

import (
	"cmp"
	"context"
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/task"
)

// signingTime is how long an approved request may go unissued before that is worth a report.
const signingTime = 3 * time.Second

// Request describes a certificate.
type Request struct {
	// Slot names the private key among the pending ones.
	Slot string
	// RetryKey, when it changes, ends the wait after a request that came to nothing.
	RetryKey string

	NamePrefix string
	Labels     map[string]string
	Signer     string
	Subject    pkix.Name
	DNSNames   []string
}

// explain says what a request waits for, and the fix.
func explain(request *agentstate.CSR) string {
	after := fmt.Sprintf("%.0f minutes", retryAfter.Minutes())
	if request.Status == agentstate.CSRApproved {
		after += fmt.Sprintf(" to %.0f hours", signerPatience.Max.Hours())
	}
	retry := "a new request follows after " + after + ", or at once if this one is deleted on the hub"
	switch request.Status {
	case agentstate.CSRPending:
		return fmt.Sprintf("CSR %[1]s awaits approval; fix: on the hub, kubectl certificate approve %[1]s", request.Name)
	case agentstate.CSRApproved:
		return fmt.Sprintf("CSR %s is approved, but no certificate has been issued; fix: check that the hub runs a signer for it; %s", request.Name, retry)
	case agentstate.CSRDenied:
		return fmt.Sprintf("CSR %s was denied; %s", request.Name, retry)
	}
	return fmt.Sprintf("CSR %s failed, or its certificate is unusable; %s", request.Name, retry)
}

// Certificate returns a certificate and its key, however long that takes, or nil once ctx is done.
// Forget the slot once they are saved.
func (d Driver) Certificate(ctx context.Context, cluster hub.Cluster, request Request, observe func(auth.Progress)) ([]byte, []byte) {
	// This paces a hub that deletes each request.
	between, unissued := task.Backoff{First: time.Second, Max: retryAfter}, 0
	for spent := false; ; {
		var name string
		var held pending
		submitted := task.Retry(ctx, task.Backoff{First: 500 * time.Millisecond, Max: 30 * time.Second}, func(ctx context.Context) (err error) {
			if held, err = d.Keys.get(ctx, request.Slot, request.RetryKey, spent); err != nil {
				return err
			}
			spent = false
			name, err = d.submit(ctx, cluster, request, held.key)
			return err
		}, func(err error) { observe(auth.Progress{Err: err}) })
		if !submitted {
			return nil, nil
		}
		began := time.Now()
		certificate, unsigned := await(ctx, cluster, name, held.key, held.retryKey != request.RetryKey, unissued, observe)
		if certificate != nil {
			return certificate, held.key
		}
		unissued++
		if !unsigned {
			unissued = 0
		}
		// A request that stood for long was pace enough, and must not slow the answer to a deletion.
		if time.Since(began) >= retryAfter/2 {
			between.Reset()
		}
		spent = true
		task.Wait(ctx, between.Step(), nil)
		if ctx.Err() != nil {
			return nil, nil
		}
	}
}

// submit names the request after its key and content. To submit it again, after a lost reply or a
// restart, therefore makes no second request.
func (d Driver) submit(ctx context.Context, cluster hub.Cluster, request Request, keyPEM []byte) (string, error) {
	key, err := keyutil.ParsePrivateKeyPEM(keyPEM)
	if err != nil {
		return "", err
	}
	public, err := x509.MarshalPKIXPublicKey(key.(crypto.Signer).Public())
	if err != nil {
		return "", err
	}
	body, err := cert.MakeCSR(key, &request.Subject, request.DNSNames, nil)
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Append(public, request.Signer, request.Subject))
	object := &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprintf("%s%x", request.NamePrefix, digest[:5]), GenerateName: request.NamePrefix, Labels: request.Labels,
		},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request: body, SignerName: request.Signer,
			Usages: []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth},
		},
	}
	if d.ExpirationSeconds != 0 {
		object.Spec.ExpirationSeconds = &d.ExpirationSeconds
	}
	err = cluster.CreateCSR(ctx, object)
	if apierrors.IsAlreadyExists(err) {
		return object.Name, nil
	}
	if err == nil {
		klog.FromContext(ctx).Info("Requested a certificate", "csr", object.Name)
	}
	return object.Name, err
}

// await returns the certificate, or nil when it is time for another request. unsigned means that
// this one was approved, and its time ran out.
func await(ctx context.Context, cluster hub.Cluster, name string, key []byte, newRetryKey bool, unissued int, observe func(auth.Progress)) (certificate []byte, unsigned bool) {
	var changed task.Signal
	requests := cluster.WatchCSR(name, changed.Fire)
	defer task.Start(ctx, requests.Run)()
	var approvalSeen time.Time
	for {
		woken, again := changed.Next(), task.Forever
		state := requests.Status()
		request, _ := requests.Get("", name)
		switch {
		case state.Err != nil:
			observe(auth.Progress{Err: state.Err})
		case state.Synced && request == nil:
			return nil, false
		case state.Synced:
			v := judge(request, key, unissued, cluster.Now())
			if v.issued {
				return request.Status.Certificate, false
			}
			if !v.retryAt.IsZero() {
				again = Recheck(v.retryAt, cluster.Now())
			}
			refused := v.status == agentstate.CSRDenied || v.status == agentstate.CSRFailed
			if again <= 0 || newRetryKey && refused {
				return nil, v.status == agentstate.CSRApproved
			}
			if v.status == agentstate.CSRApproved {
				approvalSeen = cmp.Or(approvalSeen, time.Now())
				if left := signingTime - time.Since(approvalSeen); left > 0 {
					v.status, again = agentstate.CSRPending, left
				}
			}
			stands := &agentstate.CSR{Name: name, Created: request.CreationTimestamp, Status: v.status}
			observe(auth.Progress{Request: &auth.Request{Name: name, CSR: stands, Message: explain(stands), Refused: refused}})
		}
		if !task.Wait(ctx, again, woken) {
			return nil, false
		}
	}
}
