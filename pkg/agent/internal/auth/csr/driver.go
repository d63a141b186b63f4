// Package csr gets client certificates from a hub, with one pending request for each purpose. It is
// the auth.Driver of a stock hub, and add-ons get theirs from it too.
package csr

import (
	"context"
	"crypto/sha256"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

const (
	// bootstrapSlot holds the pending keys of all bootstraps, one for each hub.
	bootstrapSlot = "bootstrap"
	// forgetTimeout bounds the one request that outlives the cancellation of a bootstrap.
	forgetTimeout = 10 * time.Second
)

// Driver is an auth.Driver.
type Driver struct {
	Keys *Keys
	// ExpirationSeconds is left to the signer if 0.
	ExpirationSeconds int32
}

// Decode implements auth.Driver.
func (Driver) Decode(data map[string][]byte) (*auth.Credential, error) {
	if len(data[corev1.TLSCertKey]) == 0 {
		return nil, nil
	}
	settings, err := remote.LoadSettings(data)
	if err == nil && !settings.EKS.IsZero() {
		return nil, nil // The reference implementation leaves the last driver's keys behind.
	}
	if len(data[names.KeyGRPCConfig]) > 0 {
		settings, err = remote.LoadGRPC(data)
	}
	if err != nil {
		return nil, err
	}
	return newCredential(settings, data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
}

// Obtain implements auth.Driver.
func (d Driver) Obtain(ctx context.Context, b auth.Bootstrap) error {
	server := sha256.Sum256([]byte(b.Kubeconfig.Server))
	request := forAgent(b.Identity, b.Kubeconfig, fmt.Sprintf("%s.%x", bootstrapSlot, server[:4]))
	request.RetryKey = b.RetryKey
	certificate, key := d.Certificate(ctx, b.Hub, request, b.Observe)
	if certificate == nil {
		return nil
	}
	issued, err := newCredential(b.Kubeconfig, certificate, key)
	if err != nil {
		return err
	}
	saved := b.Save(issued)
	if !saved {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), forgetTimeout)
	defer cancel()
	if err := d.Keys.Forget(ctx, bootstrapSlot); err != nil {
		klog.FromContext(ctx).Error(err, "Cannot drop the key of a finished CSR")
	}
	return nil
}

// forAgent describes the certificate of a cluster's agent, for the server of k.
func forAgent(identity auth.Identity, k *remote.Kubeconfig, slot string) Request {
	group, signer := names.SubjectPrefix+identity.Cluster, certificatesv1.KubeAPIServerClientSignerName
	if k.API != nil {
		signer = operatorv1.GRPCAuthSigner
	}
	return Request{
		Slot: slot, NamePrefix: identity.Cluster + "-", Labels: map[string]string{clusterv1.ClusterNameLabelKey: identity.Cluster},
		Signer:  signer,
		Subject: pkix.Name{CommonName: group + ":" + identity.Agent, Organization: []string{group, names.SubjectPrefix + "managed-clusters"}},
	}
}

// newCredential combines connection settings with a certificate and its key.
func newCredential(settings *remote.Kubeconfig, certificate, key []byte) (*auth.Credential, error) {
	leaf, err := Leaf(certificate, key)
	if err != nil {
		return nil, err
	}
	cluster, agent, isAgent := names.ParseAgentUser(leaf.Subject.CommonName)
	if !isAgent {
		return nil, fmt.Errorf("the certificate is for %q, which is not a cluster's agent", leaf.Subject.CommonName)
	}
	k := *settings
	k.Token, k.CertData, k.KeyData = "", certificate, key
	return &auth.Credential{
		Identity: auth.Identity{Cluster: cluster, Agent: agent}, Kubeconfig: &k, Expiry: leaf.NotAfter,
		Issuer: fmt.Sprintf("%.8x", sha256.Sum256(slices.Concat(leaf.RawIssuer, leaf.AuthorityKeyId))),
		Proof:  map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}, User: User(),
	}, nil
}

// User is the user of a kubeconfig that has a certificate beside it.
func User() *clientcmdapi.AuthInfo {
	return &clientcmdapi.AuthInfo{ClientCertificate: corev1.TLSCertKey, ClientKey: corev1.TLSPrivateKeyKey}
}
