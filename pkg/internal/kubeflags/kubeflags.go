// Package kubeflags has the flags by which the plugin's commands choose a cluster, as kubectl's do.
package kubeflags

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"example.com/klusterlet/pkg/internal/version"
)

// ErrNone is Config's error without any kubeconfig.
var ErrNone = errors.New("there is no kubeconfig: give --kubeconfig")

// Flags choose a cluster.
type Flags struct {
	Kubeconfig, Context string
	Timeout             time.Duration
}

// Add adds the flags. cluster describes the one that is meant.
func (f *Flags) Add(cmd *cobra.Command, cluster string, timeout time.Duration) {
	fs := cmd.Flags()
	fs.StringVar(&f.Kubeconfig, "kubeconfig", "", "Path to the kubeconfig of "+cluster)
	fs.StringVar(&f.Context, "context", "", "Name of the kubeconfig context to use")
	if timeout > 0 {
		fs.DurationVar(&f.Timeout, "request-timeout", timeout, "How long to wait for each answer of that cluster")
	}
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		config, _ := f.loader().RawConfig() // A broken file has no contexts to offer.
		return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
	})
}

func (f *Flags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	// A migration would copy a file, and the plugin only reads.
	rules.ExplicitPath, rules.MigrationRules = f.Kubeconfig, nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.Context})
}

// Config loads the kubeconfig.
func (f *Flags) Config() (*rest.Config, error) {
	cfg, err := f.loader().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, ErrNone
	}
	if err != nil {
		return nil, fmt.Errorf("loading the kubeconfig: %w", err)
	}
	cfg.Timeout = f.Timeout
	return Prepared(cfg), nil
}

// Prepared returns a configuration as the plugin uses it: it waits for no rate limit of its own.
func Prepared(cfg *rest.Config) *rest.Config {
	cfg = rest.CopyConfig(cfg)
	cfg.QPS, cfg.WarningHandler, cfg.UserAgent = -1, rest.NoWarnings{}, "kubectl-klusterlet/"+version.Version
	return cfg
}

// Words returns the flags that make kubectl talk to the same cluster.
func (f *Flags) Words() (words []string) {
	if f.Kubeconfig != "" {
		words = append(words, "--kubeconfig", f.Kubeconfig)
	}
	if f.Context != "" {
		words = append(words, "--context", f.Context)
	}
	return words
}
