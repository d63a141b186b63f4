// Package remote loads a kubeconfig that a user supplied, connects with it, and names the step at which
// a connection fails. The operator, the agents and the plugin share it, so they agree on all three.
package remote

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/textfile"
)

// The keys of a secret that may lie beside its kubeconfig.
const (
	keyCert = "tls.crt"
	keyKey  = "tls.key"
	keyCA   = "ca.crt"
)

// ErrExecPlugin marks a kubeconfig whose credential comes from a program.
var ErrExecPlugin = errors.New("exec plugins are not run")

// ErrFileReference marks a kubeconfig that names a file which is not there.
var ErrFileReference = errors.New("a file that the kubeconfig names is missing")

// Kubeconfig is the chosen context of a kubeconfig, with everything that it refers to inlined.
type Kubeconfig struct {
	// Server is kept byte for byte, because the work agent names its AppliedManifestWorks after a hash of it.
	Server string
	// ClusterName is the name of the kubeconfig's cluster entry.
	ClusterName string
	// CAFile is certificate-authority as written, if CAData came from it.
	CAFile        string
	CAData        []byte
	ProxyURL      string
	TLSServerName string
	Insecure      bool

	Token    string
	CertData []byte
	KeyData  []byte
	// EKS, unless it is zero, stands in for those three: DialOptions.EKS makes the tokens.
	EKS eks.Login

	// API is set if Server is a hub's gRPC server, and has the settings of that hub's API server.
	API *Kubeconfig
}

// APIServer returns the settings of the hub's API server, whatever the agent itself connects to.
func (k *Kubeconfig) APIServer() *Kubeconfig { return cmp.Or(k.API, k) }

// String leaves the credentials out, so that a Kubeconfig is safe in a log line.
func (k Kubeconfig) String() string { return "kubeconfig for " + k.Server }

// Load reads the key "kubeconfig" of a secret's data. File references resolve to other keys by
// their base name; tls.crt, tls.key and ca.crt stand in for what the kubeconfig leaves out. It
// never reads a file or runs a program, and its errors hold no credential.
func Load(data map[string][]byte) (*Kubeconfig, error) {
	raw, ok := data[names.KeyKubeconfig]
	if !ok {
		found := "no keys"
		if len(data) > 0 {
			found = "only " + quoteNames(slices.Sorted(maps.Keys(data)))
		}
		return nil, invalid("create the secret with --from-file=kubeconfig=FILE",
			"the secret has no key %q: it has %s", names.KeyKubeconfig, found)
	}
	return load(raw, siblings{standIns: data, read: readKey(data)})
}

// LoadBootstrap is Load for the bootstrap secret of a registration driver.
func LoadBootstrap(driver string, data map[string][]byte) (*Kubeconfig, error) {
	if driver == operatorv1.GRPCAuthType {
		return LoadGRPC(data)
	}
	return Load(data)
}

// LoadHubSecret is Load for what any registration driver has stored.
func LoadHubSecret(data map[string][]byte) (*Kubeconfig, error) {
	if k, err := LoadSettings(data); err == nil && !k.EKS.IsZero() {
		return k, nil
	}
	if len(data[names.KeyGRPCConfig]) > 0 {
		return LoadGRPC(data)
	}
	return Load(data)
}

// LoadSettings is Load for the connection settings and EKS alone, in a secret whose credential the
// caller reads itself. A CA that is missing or unusable is left empty, and is no error: the credential
// is still good, and the bootstrap kubeconfig has the CA.
func LoadSettings(data map[string][]byte) (*Kubeconfig, error) {
	k, cluster, user, err := loadServer(data[names.KeyKubeconfig])
	if err != nil {
		return nil, err
	}
	if user.Exec != nil {
		k.EKS = eks.ParseCommand(user.Exec.Command, user.Exec.Args)
	}
	if err := k.loadCA(cluster, siblings{read: readKey(data)}); err != nil {
		k.Insecure = false
	}
	return k, nil
}

func readKey(data map[string][]byte) func(ref string) ([]byte, error) {
	return func(ref string) ([]byte, error) {
		key := ref[strings.LastIndexAny(ref, `/\`)+1:]
		if value, ok := data[key]; ok {
			return value, nil
		}
		return nil, fmt.Errorf("the secret has no key %q", key)
	}
}

// LoadFile reads a kubeconfig file. Relative references resolve beside it.
func LoadFile(path string) (*Kubeconfig, error) {
	raw, err := textfile.ReadFile(path)
	if err != nil {
		return nil, &loadError{cause: err.Error(), fix: "give the path of a kubeconfig file", is: err}
	}
	return load(raw, beside(path))
}

func beside(path string) siblings {
	return siblings{read: func(ref string) ([]byte, error) {
		if !filepath.IsAbs(ref) {
			ref = filepath.Join(filepath.Dir(path), ref)
		}
		return textfile.ReadFile(ref)
	}}
}

func load(raw []byte, s siblings) (*Kubeconfig, error) {
	k, cluster, user, err := loadServer(raw)
	if err != nil {
		return nil, err
	}
	if err := k.loadCA(cluster, s); err != nil {
		return nil, err
	}
	if err := k.loadCredential(user, s); err != nil {
		return nil, err
	}
	return k, nil
}

// loadServer reads what refers to no other file, and returns the entries that hold the rest.
func loadServer(raw []byte) (*Kubeconfig, clusterEntry, userEntry, error) {
	doc, err := parse(raw)
	if err != nil {
		return nil, clusterEntry{}, userEntry{}, err
	}
	cluster, user, errChoice := doc.choose()
	k := &Kubeconfig{
		Server:        cluster.Cluster.Server,
		ClusterName:   cluster.Name,
		ProxyURL:      strings.TrimSpace(cluster.Cluster.ProxyURL),
		TLSServerName: strings.TrimSpace(cluster.Cluster.TLSServerName),
		Insecure:      cluster.Cluster.Insecure,
	}
	_, errServer := k.URL()
	_, errProxy := k.proxyURL()
	return k, cluster.Cluster, user, cmp.Or(errChoice, errServer, errProxy)
}
