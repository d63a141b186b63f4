// Package bufserver runs a CloudEvents gRPC service on in-memory connections, which work inside a synctest bubble.
package bufserver

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/test/bufconn"
	"k8s.io/client-go/util/cert"

	"example.com/klusterlet/internal/cloudeventspb"
)

// Address has the host name of the server's certificate.
const Address = "hub:443"

// generateCertificate returns the certificate and its key as PEM. It caches them, since RSA key generation is slow.
// The validity period starts at the first call's time, so all calls must be inside synctest bubbles, or none.
var generateCertificate = sync.OnceValues(func() ([]byte, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("hub", nil, nil)
	return append(certificate, key...), err
})

// Start serves service until t ends, and returns the TLS configuration and dial function for a client.
func Start(t *testing.T, service cloudeventspb.CloudEventServiceServer) (*tls.Config, func(ctx context.Context, network, address string) (net.Conn, error)) {
	certificate, err := generateCertificate()
	if err != nil {
		t.Fatal(err)
	}
	pair, errPair := tls.X509KeyPair(certificate, certificate)
	roots, errRoots := cert.NewPoolFromBytes(certificate)
	if errPair != nil || errRoots != nil {
		t.Fatal(errPair, errRoots)
	}
	listener := bufconn.Listen(1 << 16)
	server := grpc.NewServer(grpc.Creds(credentials.NewServerTLSFromCert(&pair)), grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second}))
	cloudeventspb.RegisterCloudEventServiceServer(server, service)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS13}, func(ctx context.Context, _, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
}
