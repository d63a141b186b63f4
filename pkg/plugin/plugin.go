// Package plugin is the command line of kubectl-klusterlet.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // As in kubectl, so that the same kubeconfigs work.
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/diff"
	"example.com/klusterlet/pkg/doctor"
	"example.com/klusterlet/pkg/internal/exit"
	"example.com/klusterlet/pkg/internal/version"
)

// Run runs a command line, whose first word is the program, and returns its exit code: 0 on
// success, 1 on a failure and 2 on a wrong call.
func Run(ctx context.Context, argv []string, in io.Reader, out, errOut io.Writer) int {
	root := newCommand()
	args := argv[1:]
	// kubectl completes a plugin's arguments by running a program of this name: a link to this one.
	if strings.HasPrefix(filepath.Base(argv[0]), "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	root.SetArgs(args)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	// What fails before a command starts is its flags or arguments.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }

	// client-go would log errors that the commands report in their own words.
	cmd, err := root.ExecuteContextC(klog.NewContext(ctx, logr.Discard()))
	switch {
	case err == nil:
		return 0
	case errors.Is(err, exit.ErrReported):
		return 1
	case !started || errors.As(err, new(exit.UsageError)):
		_, _ = fmt.Fprintf(errOut, "error: %v\nSee '%s --help' for usage.\n", err, cmd.CommandPath())
		return 2
	}
	_, _ = fmt.Fprintf(errOut, "error: %v\n", err)
	if errors.As(err, new(exit.TroubleError)) {
		return 2
	}
	return 1
}

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-klusterlet",
		Short: "Diagnose a klusterlet, and preview what an edit will do",
		Example: `  # Say why this cluster is not connected to its hub
  kubectl klusterlet doctor

  # See every cluster from the hub, worst first
  kubectl klusterlet fleet

  # See what a ManifestWork would do to this cluster
  kubectl klusterlet diff -f work.yaml

  # See what an edited Klusterlet would change
  kubectl klusterlet render -f klusterlet.yaml | kubectl diff -f -`,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl klusterlet"},
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(doctor.NewCommand(), doctor.NewFleetCommand(), diff.NewCommand(), newRenderCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "kubectl-klusterlet %s (OCM API %s, %s/%s)\n", version.Version, version.API, runtime.GOOS, runtime.GOARCH)
			return err
		},
	})
	return root
}
