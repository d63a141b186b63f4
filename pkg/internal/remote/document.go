package remote

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/internal/textfile"
)

const fixExport = "save it again with: kubectl config view --minify --flatten"

// document is the part of a kubeconfig that we use. client-go's own loader is of no use here: its
// errors quote the input, which holds credentials, and do not name the field.
type document struct {
	CurrentContext string         `json:"current-context"`
	Clusters       []namedCluster `json:"clusters"`
	Users          []namedUser    `json:"users"`
	Contexts       []namedContext `json:"contexts"`
}

type namedCluster struct {
	Name    string       `json:"name"`
	Cluster clusterEntry `json:"cluster"`
}

type clusterEntry struct {
	Server        string `json:"server"`
	CAFile        string `json:"certificate-authority"`
	CAData        string `json:"certificate-authority-data"`
	ProxyURL      string `json:"proxy-url"`
	TLSServerName string `json:"tls-server-name"`
	Insecure      bool   `json:"insecure-skip-tls-verify"`
}

type namedUser struct {
	Name string    `json:"name"`
	User userEntry `json:"user"`
}

type userEntry struct {
	Token       string `json:"token"`
	TokenFile   string `json:"tokenFile"`
	CertFile    string `json:"client-certificate"`
	CertData    string `json:"client-certificate-data"`
	KeyFile     string `json:"client-key"`
	KeyData     string `json:"client-key-data"`
	Username    string `json:"username"`
	Impersonate string `json:"as"`
	Exec        *struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	} `json:"exec"`
	AuthProvider *struct {
		Name string `json:"name"`
	} `json:"auth-provider"`
}

type namedContext struct {
	Name    string `json:"name"`
	Context struct {
		Cluster string `json:"cluster"`
		User    string `json:"user"`
	} `json:"context"`
}

func parse(raw []byte) (*document, error) {
	text, err := textfile.Decode(raw)
	if err != nil {
		return nil, invalid(fixExport, "the kubeconfig cannot be read: %v", err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, invalid("put the content of the kubeconfig file in it", "the kubeconfig is empty")
	}
	doc := new(document)
	if err := yaml.Unmarshal(text, doc); err != nil {
		return nil, syntaxError(text, err)
	}
	if len(doc.Clusters) == 0 {
		return nil, invalid(fixExport, "the kubeconfig has no clusters")
	}
	return doc, nil
}

// syntaxError keeps only the place of the parser's error, since its text may quote a credential.
func syntaxError(text []byte, err error) error {
	if inner, err := decodeBase64(string(text)); err == nil {
		if decoded, err := textfile.Decode(inner); err == nil && bytes.Contains(decoded, []byte("clusters")) {
			return invalid("give the file as it is, with --from-file or --set-file, or under stringData",
				"the kubeconfig is base64-encoded once too often")
		}
	}
	var wrongType *json.UnmarshalTypeError
	if errors.As(err, &wrongType) {
		if wrongType.Field == "" {
			return invalid("give the content of the file, not its name: with Helm, use --set-file",
				"the kubeconfig is a plain value, with no clusters, users or contexts")
		}
		return invalid(fixExport, "the kubeconfig's field %s has the wrong type", wrongType.Field)
	}
	if line := regexp.MustCompile(`yaml: (line \d+):`).FindStringSubmatch(err.Error()); line != nil {
		return invalid(fixExport, "the kubeconfig is not valid YAML or JSON, near %s%s", line[1], textfile.Hint(text))
	}
	return invalid(fixExport, "the kubeconfig is not valid YAML or JSON%s", textfile.Hint(text))
}

// decodeBase64 takes what base64(1) writes, wrapped or not, and forgives lost padding.
func decodeBase64(s string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(s), ""), "="))
}

// choose returns the cluster and the user of the current context, or of the only one.
func (d *document) choose() (namedCluster, userEntry, error) {
	context, err := d.context()
	if err != nil {
		return namedCluster{}, userEntry{}, err
	}
	cluster, err := find(d.Clusters, "cluster", context.Context.Cluster, func(c namedCluster) string { return c.Name })
	if err != nil || context.Context.User == "" {
		return cluster, userEntry{}, err
	}
	user, err := find(d.Users, "user", context.Context.User, func(u namedUser) string { return u.Name })
	return cluster, user.User, err
}

func (d *document) context() (namedContext, error) {
	name := func(c namedContext) string { return c.Name }
	switch {
	case len(d.Contexts) == 0:
		return namedContext{}, invalid(fixExport, "the kubeconfig has no contexts")
	case d.CurrentContext != "":
		return find(d.Contexts, "context", d.CurrentContext, name)
	case len(d.Contexts) == 1:
		return d.Contexts[0], nil
	}
	return namedContext{}, invalid("choose one with: kubectl --kubeconfig FILE config use-context NAME",
		"the kubeconfig has %d contexts (%s) and no current-context", len(d.Contexts), quoteNames(entryNames(d.Contexts, name)))
}

func find[E any](entries []E, kind, want string, name func(E) string) (E, error) {
	var none E
	all := entryNames(entries, name)
	i := slices.Index(all, want)
	switch {
	case len(all) == 0:
		return none, invalid(fixExport, "the kubeconfig selects the %s %q, but has no %ss", kind, want, kind)
	case i < 0:
		return none, invalid(fixExport, "the kubeconfig selects the %s %q, but has only %s", kind, want, quoteNames(all))
	case slices.Contains(all[i+1:], want):
		return none, invalid("remove one of them", "the kubeconfig has two %ss named %q", kind, want)
	}
	return entries[i], nil
}

func entryNames[E any](entries []E, name func(E) string) []string {
	all := make([]string, len(entries))
	for i, e := range entries {
		all[i] = name(e)
	}
	return all
}
