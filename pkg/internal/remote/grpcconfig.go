package remote

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"path"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/textfile"
)

const fixGRPCConfig = "give config.yaml the keys url (HOST:PORT), caData (the CA's PEM in base64) and token"

// grpcConfig is config.yaml. The order and spelling of what is written are the reference
// implementation's, which asks for a new certificate if one byte differs.
type grpcConfig struct {
	CAFile    string `json:"caFile" yaml:"-"`
	CAData    string `json:"caData" yaml:"caData,omitempty"`
	CertFile  string `json:"clientCertFile" yaml:"clientCertFile"`
	CertData  string `json:"clientCertData" yaml:"-"`
	KeyFile   string `json:"clientKeyFile" yaml:"clientKeyFile"`
	KeyData   string `json:"clientKeyData" yaml:"-"`
	URL       string `json:"url" yaml:"url"`
	TokenFile string `json:"tokenFile" yaml:"-"`
	Token     string `json:"token" yaml:"token"`
	KeepAlive struct {
		Enable bool `yaml:"enable"`
	} `json:"-" yaml:"keepAliveConfig"`
}

// LoadGRPC is Load for a hub's gRPC server, from the key "config.yaml". The key "kubeconfig" names
// the hub's API server, for add-ons.
func LoadGRPC(data map[string][]byte) (*Kubeconfig, error) {
	for _, key := range []string{names.KeyGRPCConfig, names.KeyKubeconfig} {
		if _, found := data[key]; !found {
			return nil, invalid("create the secret with --from-file=config.yaml=FILE --from-file=kubeconfig=FILE", "the secret has no key %q, which the grpc driver needs", key)
		}
	}
	api, err := loadAPIServer(data[names.KeyKubeconfig], siblings{standIns: data, read: readKey(data)})
	if err != nil {
		return nil, err
	}
	return loadGRPC(data[names.KeyGRPCConfig], siblings{read: readKey(data)}, api)
}

// LoadGRPCFile is LoadGRPC for files. An agent that only takes works needs no kubeconfig, and gives "".
func LoadGRPCFile(config, kubeconfig string) (*Kubeconfig, error) {
	raw, err := textfile.ReadFile(config)
	if err != nil {
		return nil, &loadError{cause: err.Error(), fix: "give the path of a gRPC config.yaml", is: err}
	}
	api := &Kubeconfig{}
	if kubeconfig != "" {
		text, err := textfile.ReadFile(kubeconfig)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, invalid("give a kubeconfig that names the hub's API server", "the grpc driver needs %s too", kubeconfig)
		}
		if err == nil {
			api, err = loadAPIServer(text, beside(kubeconfig))
		}
		if err != nil {
			return nil, err
		}
	}
	return loadGRPC(raw, beside(config), api)
}

// loadAPIServer leaves out the kubeconfig's user, which the grpc driver never uses.
func loadAPIServer(raw []byte, s siblings) (*Kubeconfig, error) {
	k, cluster, _, err := loadServer(raw)
	if err != nil {
		return nil, err
	}
	return k, k.loadCA(cluster, s)
}

func loadGRPC(raw []byte, s siblings, api *Kubeconfig) (*Kubeconfig, error) {
	text, err := textfile.Decode(raw)
	if err != nil {
		return nil, invalid(fixGRPCConfig, "config.yaml cannot be read: %v", err)
	}
	var c grpcConfig
	// The parser's words may quote the token.
	if yaml.Unmarshal(text, &c) != nil {
		return nil, invalid(fixGRPCConfig, "config.yaml is not a YAML or JSON map of strings%s", textfile.Hint(text))
	}
	if c.URL == "" {
		return nil, invalid(fixGRPCConfig, "config.yaml has no url")
	}
	k := &Kubeconfig{Server: c.URL, ClusterName: api.ClusterName, API: api}
	_, err = k.URL()
	if err == nil {
		err = k.loadCA(clusterEntry{CAFile: c.CAFile, CAData: c.CAData}, s)
	}
	if err == nil {
		err = k.loadCredential(userEntry{Token: c.Token, TokenFile: c.TokenFile, CertFile: c.CertFile, CertData: c.CertData, KeyFile: c.KeyFile, KeyData: c.KeyData}, s)
	}
	var unread *loadError
	if errors.As(err, &unread) {
		return nil, &loadError{cause: grpcWords.Replace(unread.cause), fix: grpcWords.Replace(unread.fix), is: unread.is}
	}
	k.CAFile = ""
	return k, err
}

// GRPCConfig returns the config.yaml of a hub secret that is mounted at directory.
func (k *Kubeconfig) GRPCConfig(directory string) ([]byte, error) {
	c := grpcConfig{URL: k.Server, CAData: base64.StdEncoding.EncodeToString(k.CAData), CertFile: path.Join(directory, keyCert), KeyFile: path.Join(directory, keyKey)}
	c.KeepAlive.Enable = true
	return yamlv2.Marshal(c)
}
