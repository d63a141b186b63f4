package serving

import (
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"strings"
	"time"

	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/klog/v2"
)

func tlsConfig(ctx context.Context, o Options) (*tls.Config, error) {
	cipherSuites := o.TLSCipherSuites
	_, version, err := TLSVersion(o.TLSMinVersion)
	if err != nil {
		return nil, fmt.Errorf("--tls-min-version is %w", err)
	}
	suites, err := cliflag.TLSCipherSuites(cipherSuites)
	if err != nil {
		return nil, fmt.Errorf("--tls-cipher-suites: %w; use IANA names such as TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", err)
	}
	groups, unknown, err := ParseTLSGroups(o.TLSGroups)
	if err != nil {
		return nil, fmt.Errorf("--tls-groups %w", err)
	}
	if len(unknown) > 0 {
		klog.FromContext(ctx).Info("Skipping unknown TLS groups", "groups", unknown)
	}
	// An RSA key is slow to make and to use, so it is only for suites that allow nothing else.
	needsRSA := len(cipherSuites) > 0 && !slices.ContainsFunc(cipherSuites, func(name string) bool { return strings.Contains(name, "ECDSA") })
	certificate, err := selfSigned(needsRSA)
	if err != nil {
		return nil, fmt.Errorf("making the serving certificate: %w", err)
	}
	return &tls.Config{MinVersion: version, CipherSuites: suites, CurvePreferences: groups, Certificates: []tls.Certificate{certificate}}, nil
}

// TLSVersion returns a version's name as Kubernetes spells it, and its number. It takes OpenSSL's
// spelling too, and "" for TLS 1.2.
func TLSVersion(name string) (string, uint16, error) {
	spelled := cmp.Or(strings.Replace(name, "TLSv1.", "VersionTLS1", 1), "VersionTLS12")
	version, err := cliflag.TLSVersion(spelled)
	if err != nil {
		return "", 0, fmt.Errorf("%q; use VersionTLS10 to VersionTLS13", name)
	}
	return spelled, version, nil
}

func selfSigned(useRSA bool) (tls.Certificate, error) {
	var key crypto.Signer
	var err error
	if useRSA {
		key, err = rsa.GenerateKey(rand.Reader, 2048)
	} else {
		key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	}
	if err != nil {
		return tls.Certificate{}, err
	}
	// The key dies with the process. Fixed dates keep it usable on a machine that boots with a wrong clock.
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "klusterlet"},
		DNSNames:    []string{"localhost"},
		NotBefore:   time.Unix(0, 0),
		NotAfter:    time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
