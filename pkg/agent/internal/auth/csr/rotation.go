package csr

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
)

// rotationSlot holds the pending key of a rotation.
const rotationSlot = "rotation"

// Rotated is the condition of a ManagedCluster or an add-on whose certificate was renewed.
func Rotated(notAfter time.Time) metav1.Condition {
	return metav1.Condition{
		Type: "ClusterCertificateRotated", Status: metav1.ConditionTrue, Reason: "ClientCertificateUpdated",
		Message: "The client certificate is valid until " + notAfter.UTC().Format(time.RFC3339),
	}
}

// NotRotated is the condition of one whose certificate could not be renewed.
func NotRotated(problem string) metav1.Condition {
	return metav1.Condition{
		Type: "ClusterCertificateRotated", Status: metav1.ConditionFalse, Reason: "ClientCertificateUpdateFailed",
		Message: "Cannot get a client certificate: " + problem,
	}
}

// KeepFresh implements auth.Driver. It renews each certificate with the identity that it names.
func (d Driver) KeepFresh(ctx context.Context, r auth.Renewal) {
	var replaced *auth.Credential
	var obtained time.Time
	for {
		woken, current := r.Credential.Changed.Next(), r.Credential.Get()
		wait := task.Forever
		// A credential that is a role has no certificate.
		if leaf := current.Kubeconfig.Certificate(); leaf != nil {
			wait = Recheck(RenewalTime(leaf, obtained), r.Hub.Now())
		}
		// The new certificate arrives by a watch of the secret, a moment after it was saved.
		if replaced != nil && replaced.IssuedAs(current) {
			replaced, wait = nil, task.RequestTimeout
		} else if wait <= 0 {
			d.renew(ctx, r, current)
			replaced, obtained = current, r.Hub.Now()
		}
		if !task.Wait(ctx, wait, woken) {
			return
		}
	}
}

func (d Driver) renew(ctx context.Context, r auth.Renewal, old *auth.Credential) {
	// A bootstrap may bring a certificate first.
	waiting, cancel := task.Until(ctx, &r.Credential.Changed, func() bool { return !r.Credential.Get().IssuedAs(old) })
	defer cancel()

	var repeats logging.Repeats
	failed := func(problem string) {
		if problem != "" {
			repeats.Error(ctx, "", errors.New(problem), "Cannot renew the certificate")
			r.Report(NotRotated(problem))
		}
	}
	certificate, key := d.Certificate(waiting, r.Hub, forAgent(old.Identity, old.Kubeconfig, rotationSlot), func(p auth.Progress) {
		if p.Request != nil {
			r.Pending(p.Request)
		}
		failed(p.Problem())
	})
	r.Pending(nil)

	var renewed *auth.Credential
	saved := false
	if certificate != nil {
		saved = task.Retry(ctx, task.Backoff{First: time.Second, Max: 30 * time.Second}, func(ctx context.Context) (err error) {
			if renewed, err = newCredential(r.Credential.Get().Kubeconfig, certificate, key); err != nil {
				return err
			}
			r.Credential.Renewed(old, renewed)
			return r.Store.Save(ctx, renewed)
		}, func(err error) { failed(err.Error()) })
	}
	if ctx.Err() != nil {
		return
	}
	if err := task.Bounded(ctx, func(ctx context.Context) error { return d.Keys.Forget(ctx, rotationSlot) }); err != nil {
		klog.FromContext(ctx).Error(err, "Cannot drop the key of a finished CSR")
	}
	if saved {
		klog.FromContext(ctx).Info("Renewed the certificate", "expiry", renewed.Expiry)
		r.Report(Rotated(renewed.Expiry))
	} else if current := r.Credential.Get(); !current.IssuedAs(old) {
		// What failed was about a certificate that is gone.
		r.Report(Rotated(current.Expiry))
	}
}
