package testhub

import (
	"context"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"sync"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Signer issues approved requests, for any signer name. It stands in for kube-controller-manager,
// which issues nothing shorter than ten minutes.
type Signer struct {
	Client client.Client
	Sign   SignFunc

	lives, held, rotated sync.Map
}

// SignFunc returns a certificate in PEM.
type SignFunc func(*x509.Certificate, crypto.PublicKey) ([]byte, error)

// Rotate gives a cluster another signer.
func (s *Signer) Rotate(cluster string, sign SignFunc) { s.rotated.Store(cluster, sign) }

// SetLife sets how long a cluster's certificates last. Zero means as requested.
func (s *Signer) SetLife(cluster string, life time.Duration) { s.lives.Store(cluster, life) }

// Hold stops or resumes signing for a cluster.
func (s *Signer) Hold(cluster string, hold bool) { s.held.Store(cluster, hold) }

func (s *Signer) reconcile(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
	csr := &certificatesv1.CertificateSigningRequest{}
	if err := s.Client.Get(ctx, key, csr); err != nil {
		return 0, client.IgnoreNotFound(err)
	}
	if decision(csr) != certificatesv1.CertificateApproved || len(csr.Status.Certificate) > 0 {
		return 0, nil
	}
	cluster := csr.Labels[clusterv1.ClusterNameLabelKey]
	if held, _ := s.held.Load(cluster); held == true {
		return recheck, nil
	}
	request, err := parseRequest(csr)
	if err != nil {
		return 0, err
	}
	life := 365 * 24 * time.Hour
	if set, ok := s.lives.Load(cluster); ok && set.(time.Duration) != 0 {
		life = set.(time.Duration)
	} else if seconds := csr.Spec.ExpirationSeconds; seconds != nil {
		life = time.Duration(*seconds) * time.Second
	}
	sign, _ := s.rotated.LoadOrStore(cluster, s.Sign)
	csr.Status.Certificate, err = sign.(SignFunc)(&x509.Certificate{
		RawSubject: request.RawSubject, DNSNames: request.DNSNames,
		NotBefore: time.Now().Add(-time.Second), NotAfter: time.Now().Add(life),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, request.PublicKey)
	if err != nil {
		return 0, err
	}
	return 0, s.Client.Status().Update(ctx, csr)
}

func parseRequest(csr *certificatesv1.CertificateSigningRequest) (*x509.CertificateRequest, error) {
	block, _ := pem.Decode(csr.Spec.Request)
	if block == nil {
		return nil, errors.New("the request is not PEM")
	}
	return x509.ParseCertificateRequest(block.Bytes)
}
