package addon

import (
	"context"
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/auth/csr"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
)

// renew gets a credential and saves it. The old one stays in the secret until then.
func (i *issuer) renew(ctx context.Context, agent *auth.Credential, account string) (saved bool, err error) {
	var issued map[string][]byte
	if i.signer == "" {
		issued, err = i.requestToken(ctx, account)
	} else {
		issued = i.requestCertificate(ctx, agent)
	}
	if issued == nil {
		return false, err
	}
	mutateSecret, err := i.secretMutator(i.config.Credential.Get())
	if err != nil {
		return false, err
	}
	if err := i.write(ctx, mutateSecret, issued); err != nil {
		return false, err
	}
	i.obtained = i.config.Hub.Now()
	klog.FromContext(ctx).Info("Saved an add-on's credential", "secret", i.secret.key())
	if i.requesting {
		err = i.forgetKey(ctx)
	}
	return true, err
}

func (i *issuer) keySlot() string {
	return fmt.Sprintf("addon.%.8x", sha256.Sum256(fmt.Append(nil, i.secret)))
}

// forgetKey leaves i.requesting set if it fails, so that run retries it when an uninstall has cancelled ctx.
// A reinstalled add-on would otherwise reuse the key, and get the previous install's certificate.
func (i *issuer) forgetKey(ctx context.Context) error {
	err := task.Bounded(ctx, func(ctx context.Context) error { return i.config.Certificates.Keys.Forget(ctx, i.keySlot()) })
	i.requesting = err != nil
	return err
}

// requestCertificate returns nil when the agent's connection settings change first, so that the secret
// can follow them while the CSR waits. The next call resumes that CSR.
func (i *issuer) requestCertificate(ctx context.Context, agent *auth.Credential) map[string][]byte {
	ctx, cancel := task.Until(ctx, &i.config.Credential.Changed, func() bool { return !auth.SameSettings(agent.Kubeconfig, i.config.Credential.Get().Kubeconfig) })
	defer cancel()
	i.requesting = true
	certificate, key := i.config.Certificates.Certificate(ctx, i.config.Hub, csr.Request{
		Slot: i.keySlot(), NamePrefix: fmt.Sprintf("addon-%s-%s-", i.config.Cluster, i.addOn),
		Labels: map[string]string{clusterv1.ClusterNameLabelKey: i.config.Cluster, addonv1beta1.AddonLabelKey: i.addOn},
		Signer: i.signer, Subject: i.subject, DNSNames: []string{i.addOn + ".addon.open-cluster-management.io"},
	}, func(p auth.Progress) {
		if problem := p.Problem(); problem != "" {
			i.failed(problem)
		}
	})
	if certificate == nil {
		return nil
	}
	return map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}
}

func (i *issuer) requestToken(ctx context.Context, account string) (map[string][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
	defer cancel()
	token, err := i.config.Hub.RequestToken(ctx, accountName(i.addOn), i.config.TokenExpirationSeconds)
	if err != nil {
		return nil, err
	}
	issued := map[string][]byte{names.KeyToken: []byte(token)}
	// As an error this backs off. Saved, the token would be due again at once.
	if due, _ := tokenDue(&secret{Data: issued}, account); due.IsZero() {
		return nil, fmt.Errorf("ServiceAccount %s on the hub is not the one that condition TokenInfrastructureReady names", accountName(i.addOn))
	}
	return issued, nil
}

func (i *issuer) failed(problem string) { i.report(i.failure(problem)) }

func (i *issuer) waiting(reason, message string) {
	i.report(metav1.Condition{Type: i.failure("").Type, Status: metav1.ConditionFalse, Reason: reason, Message: message})
}

func (i *issuer) failure(problem string) metav1.Condition {
	if i.signer != "" {
		return csr.NotRotated(problem)
	}
	return metav1.Condition{Type: "TokenRefreshed", Status: metav1.ConditionFalse, Reason: "TokenCreationFailed", Message: "Cannot get a token: " + problem}
}
