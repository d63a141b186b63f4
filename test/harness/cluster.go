package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ClusterOptions are the choices for a control plane. The zero value is fine.
type ClusterOptions struct {
	Name string
	// Address is the IP that the API server listens on and advertises. The default is 127.0.0.1.
	Address string
	// DNSNames go into the serving certificate, beside localhost and NAME.klusterlet.test.
	DNSNames []string
	// AllControllers runs all of kube-controller-manager, as a cluster with a kubelet needs.
	// Otherwise only what the specs rely on runs, which saves much CPU.
	AllControllers bool
	// APIServerArgs are appended to the API server's arguments.
	APIServerArgs []string
}

// Cluster is a control plane: etcd, kube-apiserver and kube-controller-manager.
type Cluster struct {
	Name string
	// Dir holds the cluster's keys, data and logs.
	Dir string
	// Server is the API server's URL.
	Server string
	// DNSName is in the serving certificate, but no resolver knows it.
	DNSName string
	// Kubeconfig is the path of an administrator's kubeconfig, which Config, Client and Kube use too.
	Kubeconfig string
	Config     *rest.Config
	Client     client.WithWatch
	Kube       kubernetes.Interface
	// ClientCA signs client certificates, and ServingCA the API server's.
	// NextServingCA is for a rotation: the administrator trusts it from the start.
	ClientCA, ServingCA, NextServingCA *Authority

	options                      ClusterOptions
	port, etcdPort, etcdPeerPort int
	etcd, apiServer, controllers *Process
	// agentAddress is where proxies lead, if not to the API server. aws is the STS of the cluster's pods.
	agentAddress string
	aws          *AWS
	// images maps the images of LoadImage to their binaries.
	images sync.Map
}

// StartCluster starts a control plane and waits until it serves.
func StartCluster(ctx context.Context, options ClusterOptions) (*Cluster, error) {
	options.Name = cmp.Or(options.Name, "cluster")
	options.Address = cmp.Or(options.Address, "127.0.0.1")
	dir, err := os.MkdirTemp("", "klusterlet-"+options.Name+"-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Name: options.Name, Dir: dir, DNSName: options.Name + ".klusterlet.test", options: options}
	if err = c.prepare(); err == nil {
		err = c.startAll(ctx)
	}
	if err != nil {
		c.Stop()
		return nil, fmt.Errorf("starting cluster %s: %w", c.Name, err)
	}
	return c, nil
}

// Stop ends the control plane and removes its files.
func (c *Cluster) Stop() {
	c.stopAll()
	if os.Getenv("KEEP_TEST_FILES") == "" {
		_ = os.RemoveAll(c.Dir) // It is under the temporary directory anyway.
	}
}

// Path is a file in the cluster's folder: ca.crt (both serving CAs), client-ca.crt, admin.crt,
// admin.key, audit.log, or a component's log.
func (c *Cluster) Path(name string) string { return filepath.Join(c.Dir, name) }

// ServeCertificateFrom gives the API server a serving certificate from ca. A running server
// picks it up by itself after a moment, for new connections.
func (c *Cluster) ServeCertificateFrom(ca *Authority) error {
	hosts := []string{c.DNSName, "localhost", "kubernetes.default.svc", "127.0.0.1", "::1", "10.96.0.1", c.options.Address}
	pair, err := ca.IssueServer(append(hosts, c.options.DNSNames...)...)
	if err != nil {
		return err
	}
	// One file for both, so that the server never reads half of a pair.
	if err := os.WriteFile(c.Path("serving.new"), slices.Concat(pair.Cert, pair.Key), 0o600); err != nil {
		return err
	}
	return os.Rename(c.Path("serving.new"), c.Path("serving.pem"))
}

// prepare picks the ports, writes the keys and makes the administrator's clients.
func (c *Cluster) prepare() (err error) {
	for _, port := range []*int{&c.port, &c.etcdPort, &c.etcdPeerPort} {
		if *port, err = ReservePort(); err != nil {
			return err
		}
	}
	c.Server = "https://" + net.JoinHostPort(c.options.Address, strconv.Itoa(c.port))
	for name, ca := range map[string]**Authority{"client": &c.ClientCA, "serving": &c.ServingCA, "next-serving": &c.NextServingCA} {
		if *ca, err = NewAuthority(c.Name + "-" + name + "-ca"); err != nil {
			return err
		}
	}
	admin, adminErr := c.ClientCA.IssueClient("admin", "system:masters")
	_, accountKey, keyErr := newKey()
	if err := errors.Join(adminErr, keyErr, c.ServeCertificateFrom(c.ServingCA)); err != nil {
		return err
	}
	bothCAs := slices.Concat(c.ServingCA.CertPEM, c.NextServingCA.CertPEM)
	kubeconfig, err := c.KubeconfigFor(
		clientcmdapi.AuthInfo{ClientCertificateData: admin.Cert, ClientKeyData: admin.Key},
		func(cluster *clientcmdapi.Cluster) { cluster.CertificateAuthorityData = bothCAs })
	if err != nil {
		return err
	}
	for name, data := range map[string][]byte{
		"ca.crt": bothCAs, "client-ca.crt": c.ClientCA.CertPEM, "client-ca.key": c.ClientCA.KeyPEM,
		"admin.crt": admin.Cert, "admin.key": admin.Key, "admin.kubeconfig": kubeconfig,
		"service-account.key": accountKey, "audit-policy.yaml": []byte(auditPolicy),
	} {
		if err := os.WriteFile(c.Path(name), data, 0o600); err != nil {
			return err
		}
	}
	return c.connect(c.Path("admin.kubeconfig"))
}

// Connect gives the clients of a cluster that is already running. Only its API can be used:
// it has no authorities, audit log or processes.
func Connect(name, kubeconfig string) (*Cluster, error) {
	c := &Cluster{Name: name}
	return c, c.connect(kubeconfig)
}

func (c *Cluster) connect(kubeconfig string) (err error) {
	c.Kubeconfig = kubeconfig
	if c.Config, err = clientcmd.BuildConfigFromFlags("", kubeconfig); err != nil {
		return err
	}
	c.Server = c.Config.Host
	c.Config.QPS = -1
	c.Config.WarningHandler = rest.NoWarnings{}
	if c.Kube, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: Scheme()})
	return err
}
