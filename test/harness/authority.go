package harness

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"

	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	certificateLife = 365 * 24 * time.Hour
	// serverValidity reaches into the past and the future, so that a process with a wrong clock still trusts its own cluster.
	serverValidity = 10 * certificateLife
)

// Authority is a certificate authority.
type Authority struct {
	CertPEM, KeyPEM []byte
	cert            *x509.Certificate
	key             crypto.Signer
}

// KeyPair is a certificate with its key, in PEM.
type KeyPair struct{ Cert, Key []byte }

// NewAuthority makes a self-signed authority.
func NewAuthority(name string) (*Authority, error) {
	key, keyPEM, err := newKey()
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-serverValidity), NotAfter: time.Now().Add(serverValidity),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	certPEM, err := certutil.EncodeCertificates(cert)
	return &Authority{CertPEM: certPEM, KeyPEM: keyPEM, cert: cert, key: key}, err
}

// Sign issues the template for a public key. The certificate is in PEM.
func (a *Authority) Sign(template *x509.Certificate, key crypto.PublicKey) ([]byte, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, a.cert, key, a.key)
	return pem.EncodeToMemory(&pem.Block{Type: certutil.CertificateBlockType, Bytes: der}), err
}

// Issue makes a key and signs the template for it. Without an end, the certificate is good for a year.
func (a *Authority) Issue(template x509.Certificate) (KeyPair, error) {
	key, keyPEM, err := newKey()
	if err != nil {
		return KeyPair{}, err
	}
	if template.NotAfter.IsZero() {
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(certificateLife)
	}
	template.KeyUsage = x509.KeyUsageDigitalSignature
	cert, err := a.Sign(&template, key.Public())
	return KeyPair{Cert: cert, Key: keyPEM}, err
}

// IssueClient makes a client certificate.
func (a *Authority) IssueClient(user string, groups ...string) (KeyPair, error) {
	return a.Issue(x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

// IssueServer makes a serving certificate for host names and IP addresses.
func (a *Authority) IssueServer(hosts ...string) (KeyPair, error) {
	template := x509.Certificate{
		Subject:   pkix.Name{CommonName: hosts[0]},
		NotBefore: time.Now().Add(-serverValidity), NotAfter: time.Now().Add(serverValidity),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return a.Issue(template)
}

func newKey() (*ecdsa.PrivateKey, []byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	return key, keyPEM, err
}
