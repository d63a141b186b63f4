package harness

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/test/harness/internal/grpcserver"
	"example.com/klusterlet/test/harness/internal/testhub"
)

// GRPCUser is who the gRPC server is to the hub's API server.
const GRPCUser = "open-cluster-management:grpc-server"

// OverGRPC reports whether TEST_TRANSPORT asks for the specs to reach their hubs by gRPC.
func OverGRPC() bool { return os.Getenv("TEST_TRANSPORT") == "grpc" }

// grpcAddresses maps each hub's API server to its gRPC server.
var grpcAddresses sync.Map

// GRPCAddress returns the gRPC server of the hub with that API server, or else the URL's own host and port.
func GRPCAddress(server string) string {
	if address, found := grpcAddresses.Load(server); found {
		return address.(string)
	}
	return strings.TrimPrefix(server, "https://")
}

// GRPCSecret is the bootstrap secret that does by gRPC what a kubeconfig does by the Kubernetes API.
func GRPCSecret(kubeconfig []byte) map[string][]byte {
	data := map[string][]byte{"kubeconfig": kubeconfig, "config.yaml": kubeconfig}
	if config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig); err == nil {
		data["config.yaml"], _ = yaml.Marshal(struct { // Strings always encode.
			URL   string `json:"url"`
			Token string `json:"token,omitempty"`
			CA    []byte `json:"caData,omitempty"`
			Cert  []byte `json:"clientCertData,omitempty"`
			Key   []byte `json:"clientKeyData,omitempty"`
		}{GRPCAddress(config.Host), config.BearerToken, config.CAData, config.CertData, config.KeyData})
	}
	return data
}

// BootstrapSecret is a bootstrap secret's data for the transport under test.
func BootstrapSecret(kubeconfig []byte) map[string][]byte {
	if OverGRPC() {
		return GRPCSecret(kubeconfig)
	}
	return map[string][]byte{"kubeconfig": kubeconfig}
}

// prepareGRPC gives the server its port and its credential.
func (h *Hub) prepareGRPC() error {
	port, errPort := ReservePort()
	pair, errPair := h.ClientCA.IssueClient(GRPCUser, "system:masters")
	kubeconfig, err := h.KubeconfigFor(clientcmdapi.AuthInfo{ClientCertificateData: pair.Cert, ClientKeyData: pair.Key},
		func(c *clientcmdapi.Cluster) { c.CertificateAuthorityData = h.Config.CAData })
	h.GRPC = net.JoinHostPort(h.options.Address, fmt.Sprint(port))
	grpcAddresses.Store(h.Server, h.GRPC)
	if OverGRPC() {
		h.agentAddress = h.GRPC
	}
	return errors.Join(errPort, errPair, err, os.WriteFile(h.Path("grpc.kubeconfig"), kubeconfig, 0o600))
}

// StopGRPC kills the hub's gRPC server.
func (h *Hub) StopGRPC() {
	if h.stopGRPC != nil {
		h.stopGRPC()
		h.stopGRPC = nil
	}
}

// StartGRPC starts the gRPC server again, with the API server's certificate.
func (h *Hub) StartGRPC(ctx context.Context) error {
	h.StopGRPC()
	if stock := stockGRPCServer(); stock != "" {
		return h.startStockGRPC(ctx, stock)
	}
	serving := &tls.Config{ClientAuth: tls.VerifyClientCertIfGiven, ClientCAs: x509.NewCertPool(), GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(h.Path("serving.pem"), h.Path("serving.pem"))
		return &pair, err
	}}
	serving.ClientCAs.AppendCertsFromPEM(h.ClientCA.CertPEM)
	api, err := clientcmd.BuildConfigFromFlags("", h.Path("grpc.kubeconfig"))
	if err == nil {
		h.stopGRPC, err = grpcserver.Start(h.GRPC, serving, api)
	}
	return err
}

// stockGRPCServer is empty unless the program is there, and its port, which it opens on all addresses, stays private.
var stockGRPCServer = sync.OnceValue(func() string {
	path := filepath.Join(ReferenceBinDir(), "server")
	if _, err := os.Stat(path); err != nil || ReferenceBinDir() == "" {
		return ""
	}
	devices, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(devices, func(d net.Interface) bool { return d.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		log.Print("Using the stand-in gRPC server: the stock one runs only in a network namespace with nothing but loopback")
		return ""
	}
	return path
})

func (h *Hub) startStockGRPC(ctx context.Context, program string) error {
	_, port, _ := net.SplitHostPort(h.GRPC)
	settings := fmt.Appendf(nil, "{tls_cert_file: %[1]q, tls_key_file: %[1]q, client_ca_file: %q, server_bind_port: %q}", h.Path("serving.pem"), h.Path("client-ca.crt"), port)
	health, err := ReservePort()
	err = errors.Join(err, os.WriteFile(h.Path("grpc.yaml"), settings, 0o600))
	if err != nil {
		return err
	}
	cmd := exec.Command(program, "grpc", "--kubeconfig="+h.Path("grpc.kubeconfig"), "--namespace="+testhub.Namespace,
		fmt.Sprint("--listen=127.0.0.1:", health), "--server-config="+h.Path("grpc.yaml"), "--kube-api-qps=1000", "--kube-api-burst=2000")
	cmd.Env = []string{"TMPDIR=" + h.Dir}
	process, err := StartProcess(cmd, h.Path("grpc-server.log"))
	if err != nil {
		return err
	}
	h.stopGRPC = process.Kill
	return process.Await(ctx, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", h.GRPC)
		if err == nil {
			err = conn.Close()
		}
		return err
	})
}
