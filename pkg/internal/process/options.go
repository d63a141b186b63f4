package process

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"example.com/klusterlet/pkg/internal/leader"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/names"
)

const namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// Options are the flags that every in-cluster command takes.
type Options struct {
	Kubeconfig      string
	Namespace       string
	Listen          string
	QPS             float32
	Burst           int
	TLSMinVersion   string
	TLSCipherSuites []string
	TLSGroups       []string
	// HealthPort is used if Listen is empty. 0 means the default.
	HealthPort uint16
	// WatchedFiles is --terminate-on-files.
	WatchedFiles []string
	Election     leader.Options

	flags *pflag.FlagSet
}

// NewOptions returns the defaults.
func NewOptions() *Options {
	return &Options{QPS: 50, Burst: 100, Election: leader.NewOptions()}
}

// AddFlags binds the options, and klog's, to flags.
func (o *Options) AddFlags(fs *pflag.FlagSet) {
	o.flags = fs
	fs.StringVar(&o.Kubeconfig, "kubeconfig", o.Kubeconfig, "Kubeconfig of the cluster that this process runs on. Default: $KUBECONFIG, else the pod's ServiceAccount.")
	fs.StringVar(&o.Namespace, "namespace", o.Namespace, "Namespace that this process runs in. Default: the kubeconfig's, else the pod's.")
	fs.StringVar(&o.Listen, "listen", o.Listen, "Address for /healthz and /metrics, over HTTPS. Default: 0.0.0.0 and --health-port.")
	fs.Float32Var(&o.QPS, "kube-api-qps", o.QPS, "Requests a second to the cluster's API server.")
	fs.IntVar(&o.Burst, "kube-api-burst", o.Burst, "Requests to the cluster's API server that may exceed --kube-api-qps in a burst.")
	fs.StringVar(&o.TLSMinVersion, "tls-min-version", o.TLSMinVersion, "Oldest TLS version on --listen: VersionTLS10 to VersionTLS13. Default: VersionTLS12.")
	fs.StringSliceVar(&o.TLSCipherSuites, "tls-cipher-suites", o.TLSCipherSuites, "IANA names of the cipher suites on --listen, up to TLS 1.2. Default: Go's.")
	fs.StringSliceVar(&o.TLSGroups, "tls-groups", o.TLSGroups, "IANA names or codes of the key exchange groups on --listen. Default: Go's.")
	fs.Uint16Var(&o.HealthPort, "health-port", o.HealthPort, "Port for /healthz and /metrics on all addresses, unless --listen is given. 0 means 8443.")
	fs.StringArrayVar(&o.WatchedFiles, "terminate-on-files", o.WatchedFiles, "A file whose change makes the process reconnect. Despite the name it does not exit. Repeatable.")
	fs.String("config", "", "No effect.")
	_ = fs.MarkDeprecated("config", "the file is not read: use flags") // fails only for an unknown flag
	o.Election.AddFlags(fs)
	logging.AddFlags(fs)
}

// Changed reports whether the user set the named flag.
func (o *Options) Changed(name string) bool {
	return o.flags != nil && o.flags.Changed(name)
}

func (o *Options) listenAddress() string {
	return cmp.Or(o.Listen, fmt.Sprint("0.0.0.0:", cmp.Or(o.HealthPort, names.HealthPort)))
}

func (o *Options) validate() error {
	if o.QPS > 0 && o.Burst < 0 {
		return fmt.Errorf("--kube-api-burst is %d, and must not be negative", o.Burst)
	}
	if o.Election.Enabled() {
		if err := o.Election.Validate(); err != nil {
			return fmt.Errorf("--%s, --%s and --%s: %w", leader.LeaseFlag, leader.RenewDeadlineFlag, leader.RetryFlag, err)
		}
	}
	return nil
}

// Cluster returns the configuration of the cluster that the process runs on, and its namespace
// there, or "" if nothing names one. It never falls back on ~/.kube/config.
func (o *Options) Cluster() (*rest.Config, string, error) {
	config, namespace, err := o.loadConfig()
	if err != nil {
		return nil, "", err
	}
	config.QPS, config.Burst = o.QPS, o.Burst
	return config, cmp.Or(o.Namespace, namespace), nil
}

func (o *Options) loadConfig() (*rest.Config, string, error) {
	mounted, _ := os.ReadFile(namespaceFile) // absent outside a pod
	namespace := strings.TrimSpace(string(mounted))

	if o.Kubeconfig == "" && os.Getenv(clientcmd.RecommendedConfigPathEnvVar) == "" {
		config, err := rest.InClusterConfig()
		if errors.Is(err, rest.ErrNotInCluster) {
			err = errors.New("not running in a pod: name a cluster with --kubeconfig or KUBECONFIG")
		}
		return config, namespace, err
	}

	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = o.Kubeconfig, nil
	source := cmp.Or(o.Kubeconfig, os.Getenv(clientcmd.RecommendedConfigPathEnvVar))
	raw, err := rules.Load()
	if err != nil {
		return nil, "", fmt.Errorf("kubeconfig %s: %w", source, err)
	}
	config, err := clientcmd.NewDefaultClientConfig(*raw, nil).ClientConfig()
	if err != nil {
		return nil, "", fmt.Errorf("kubeconfig %s: %w", source, err)
	}
	if current := raw.Contexts[raw.CurrentContext]; current != nil {
		namespace = cmp.Or(current.Namespace, namespace)
	}
	return config, namespace, nil
}
