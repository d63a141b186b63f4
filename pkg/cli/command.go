// Package cli is the command line of the in-cluster binary.
package cli

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/version"
)

// NewCommand returns the root command for a binary that was started under the given name. The image
// links the reference implementation's three names to it, and each takes that binary's subcommands.
func NewCommand(name string) *cobra.Command {
	root := &cobra.Command{
		Use:               name,
		Short:             "Connects a cluster to an Open Cluster Management hub",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRun:  func(*cobra.Command, []string) { logging.QuietClientGo() },
	}
	root.AddCommand(roles(name)...)
	root.AddCommand(newVersionCommand())
	// As in Kubernetes' own commands, --log_dir is --log-dir. A command's own aliases still apply.
	for _, command := range root.Commands() {
		own := command.Flags().GetNormalizeFunc()
		command.Flags().SetNormalizeFunc(func(fs *pflag.FlagSet, flag string) pflag.NormalizedName {
			return own(fs, strings.ReplaceAll(flag, "_", "-"))
		})
	}
	return root
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "klusterlet %s (OCM API %s, %s, %s/%s)\n",
				version.Version, version.API, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
