package harness

import (
	"context"
	"crypto"
	"crypto/x509"
	"fmt"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness/internal/testhub"
)

// Approval says what the hub does about a cluster that comes with a bootstrap credential.
type Approval string

const (
	// AutoApprove approves its CSRs, and accepts the cluster once.
	AutoApprove Approval = testhub.AutoAccountPrefix
	// ManualApprove leaves both to ApproveCSR and SetAccepted.
	ManualApprove Approval = "manual-"
)

// Bootstrap is a bootstrap credential, with only the stock bootstrap role.
type Bootstrap struct {
	Token      string
	Kubeconfig []byte
	hub        *Hub
	account    *corev1.ServiceAccount
}

// NewBootstrap makes a bootstrap credential of its own, so that it can be revoked alone.
func (h *Hub) NewBootstrap(ctx context.Context, approval Approval, edits ...ClusterEdit) (_ *Bootstrap, err error) {
	b := &Bootstrap{hub: h, account: &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{Namespace: testhub.Namespace, GenerateName: string(approval)},
	}}
	if err := h.Client.Create(ctx, b.account); err != nil {
		return nil, err
	}
	if b.Token, err = h.token(ctx, b.account.Namespace, b.account.Name, nil); err != nil {
		return nil, err
	}
	b.Kubeconfig, err = h.KubeconfigFor(clientcmdapi.AuthInfo{Token: b.Token}, edits...)
	return b, err
}

// Revoke kills the token. An API server that saw it lately still takes it for up to 10 s.
func (b *Bootstrap) Revoke(ctx context.Context) error { return b.hub.Client.Delete(ctx, b.account) }

// CSRs lists the cluster's own certificate signing requests, without those of its add-ons.
func (h *Hub) CSRs(ctx context.Context, cluster string) ([]certificatesv1.CertificateSigningRequest, error) {
	list, err := h.Kube.CertificatesV1().CertificateSigningRequests().List(ctx, metav1.ListOptions{
		LabelSelector: fmt.Sprintf("%s=%s,!%s", clusterv1.ClusterNameLabelKey, cluster, addonv1beta1.AddonLabelKey),
	})
	return list.Items, err
}

// ApproveCSR approves the named request. The signer then issues it.
func (h *Hub) ApproveCSR(ctx context.Context, name string) error {
	return testhub.Decide(ctx, h.Client, name, certificatesv1.CertificateApproved)
}

// DenyCSR denies the named request.
func (h *Hub) DenyCSR(ctx context.Context, name string) error {
	return testhub.Decide(ctx, h.Client, name, certificatesv1.CertificateDenied)
}

// SetAccepted sets a cluster's hubAcceptsClient.
func (h *Hub) SetAccepted(ctx context.Context, cluster string, accepted bool) error {
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"hubAcceptsClient":%t}}`, accepted))
	return h.Client.Patch(ctx, &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: cluster}}, patch)
}

// SetCertificateLife sets how long the certificates that a cluster and its add-ons get from now on
// will last. Zero goes back to what the request asks for, or a year.
func (h *Hub) SetCertificateLife(cluster string, life time.Duration) { h.signer.SetLife(cluster, life) }

// RotateSigner has a cluster's certificates signed by a new intermediate authority. The old ones stay good.
func (h *Hub) RotateSigner(cluster string) error {
	next, err := NewAuthority("rotated-signer")
	if err != nil {
		return err
	}
	chain, err := h.ClientCA.Sign(next.cert, next.key.Public())
	h.signer.Rotate(cluster, func(template *x509.Certificate, key crypto.PublicKey) ([]byte, error) {
		leaf, err := next.Sign(template, key)
		return append(leaf, chain...), err
	})
	return err
}

// HoldSigning leaves a cluster's approved requests unissued, or lets them go again.
func (h *Hub) HoldSigning(cluster string, hold bool) { h.signer.Hold(cluster, hold) }

// EnableAddon creates a v1beta1 add-on and fills its status as its manager would. Without
// registrations it gets the default kubeClient one. The hub approves and signs all add-on CSRs.
func (h *Hub) EnableAddon(ctx context.Context, cluster, name, installNamespace string, registrations ...addonv1beta1.RegistrationConfig) error {
	addon := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: name}}
	if err := h.Client.Create(ctx, addon); err != nil {
		return err
	}
	if len(registrations) == 0 {
		group := fmt.Sprintf("system:open-cluster-management:cluster:%s:addon:%s", cluster, name)
		subject := addonv1beta1.BaseSubject{User: group + ":agent:" + name, Groups: []string{group}}
		registrations = []addonv1beta1.RegistrationConfig{{
			Type:       addonv1beta1.KubeClient,
			KubeClient: &addonv1beta1.KubeClientConfig{Subject: addonv1beta1.KubeClientSubject{BaseSubject: subject}},
		}}
	}
	patch := client.MergeFrom(addon.DeepCopy())
	addon.Status.Namespace, addon.Status.Registrations = installNamespace, registrations
	return h.Client.Status().Patch(ctx, addon, patch)
}
