// Package doctor has the plugin's commands that say what is wrong: with one cluster from inside, and with a fleet from its hub.
package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/klusterlet/pkg/doctor/internal/checks"
	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/exit"
	"example.com/klusterlet/pkg/internal/kubeflags"
	"example.com/klusterlet/pkg/internal/remote"
)

type options struct {
	kube    kubeflags.Flags
	output  string
	wait    time.Duration
	file    string
	aliases []string
}

// NewCommand returns the doctor command.
func NewCommand() *cobra.Command {
	o := &options{}
	cmd := &cobra.Command{
		Use:   "doctor [NAME]",
		Short: "Say why a cluster is not connected to its hub",
		Long: `Check each link between a Klusterlet and its hub, in the order of a join. The first
failure shows its cause and a fix, and the checks that depend on it are skipped.

NAME is the Klusterlet. It may be left out if there is only one, or one is named klusterlet.

The command only reads, and prints no credential. It also contacts the hub from this machine,
with the agent's credential, but a hub that only the cluster can reach is not a failure.

The exit code is 0 when healthy or with warnings, 1 on a failure and 2 on a wrong call.`,
		Example: `  # Check the cluster of the current context
  kubectl klusterlet doctor

  # Follow a join, and show the step that it waits on
  kubectl klusterlet doctor --context edge1 --wait 5m

  # Check a bootstrap kubeconfig before anything is installed
  kubectl klusterlet doctor --bootstrap-kubeconfig hub.kubeconfig --host-alias hub.example.com=192.0.2.10

  # Print the first failure for a script
  kubectl klusterlet doctor -o json | jq 'first(.checks[] | select(.status == "fail"))'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: o.completeKlusterlets,
		RunE:              o.run,
	}
	fs := cmd.Flags()
	o.kube.Add(cmd, "the cluster that runs the klusterlet", 10*time.Second)
	fs.StringVarP(&o.output, "output", "o", "text", "Output format: text or json")
	fs.DurationVar(&o.wait, "wait", 0, "Check again until nothing fails or this much time has passed, such as 5m")
	fs.StringVar(&o.file, "bootstrap-kubeconfig", "", "Check only this bootstrap kubeconfig file, from this machine")
	fs.StringArrayVar(&o.aliases, "host-alias", nil, "With --bootstrap-kubeconfig, reach a host at an address: NAME=IP")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	switch {
	case o.output != "text" && o.output != "json":
		return exit.Usagef("--output must be text or json, not %q", o.output)
	case o.wait < 0 || o.kube.Timeout <= 0:
		return exit.Usagef("--wait and --request-timeout must be above zero")
	}
	prepare := o.forCluster
	if cmd.Flags().Changed("bootstrap-kubeconfig") {
		prepare = o.forFile
	}
	examine, err := prepare(strings.Join(args, ""))
	if err != nil {
		return err
	}
	r, err := follow(cmd.Context(), examine, o.wait, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	return printReport(cmd.OutOrStdout(), o.output, r)
}

// printReport returns exit.ErrReported for one with a failure.
func printReport(out io.Writer, format string, r *report.Report) (err error) {
	if format == "json" {
		err = printJSON(out, r)
	} else {
		_, err = io.WriteString(out, styleFor(out).Text(r))
	}
	if err == nil && r.Status == report.Fail {
		return exit.ErrReported
	}
	return err
}

func printJSON[T *report.Report | *report.Fleet](out io.Writer, r T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

func (o *options) forFile(name string) (examination, error) {
	switch {
	case o.file == "":
		return nil, exit.Usagef("--bootstrap-kubeconfig needs the path of a file")
	case name != "":
		return nil, exit.Usagef("--bootstrap-kubeconfig checks a file and no cluster, so it takes no NAME")
	case len(o.kube.Words()) > 0:
		return nil, exit.Usagef("--bootstrap-kubeconfig checks the file's own current-context, so it takes no --kubeconfig or --context")
	}
	dial := remote.DialOptions{Aliases: map[string]string{}}
	for _, alias := range o.aliases {
		host, ip, _ := strings.Cut(alias, "=")
		ip = strings.Trim(ip, "[]")
		if host == "" || strings.ContainsAny(host, ":/") || net.ParseIP(ip) == nil {
			return nil, exit.Usagef("--host-alias must be NAME=IP, such as hub.example.com=192.0.2.10, not %q", alias)
		}
		dial.Aliases[host] = ip
	}
	return func(ctx context.Context) (*report.Report, error) {
		return checks.File(facts.GatherFile(ctx, o.file, dial)), nil
	}, nil
}

func (o *options) forCluster(name string) (examination, error) {
	if len(o.aliases) > 0 {
		return nil, exit.Usagef("--host-alias goes with --bootstrap-kubeconfig; a cluster's alias is read from its Klusterlet")
	}
	cluster, err := o.cluster()
	if err != nil {
		return nil, exit.Usagef("%v", err)
	}
	return func(ctx context.Context) (*report.Report, error) {
		f := cluster.Gather(ctx, name)
		if name == "" && f.Klusterlet == nil && len(f.Klusterlets.Value) > 1 {
			return nil, exit.Usagef("name one of the Klusterlets: %s", strings.Join(f.Klusterlets.Value, ", "))
		}
		return checks.Cluster(f, o.kube.Words()), nil
	}, nil
}

func (o *options) cluster() (*facts.Cluster, error) {
	cfg, err := o.kube.Config()
	if errors.Is(err, kubeflags.ErrNone) {
		return nil, fmt.Errorf("%w, or check a file alone with --bootstrap-kubeconfig", err)
	}
	if err != nil {
		return nil, err
	}
	return facts.NewCluster(cfg)
}

func (o *options) completeKlusterlets(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	cluster, err := o.cluster()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
	defer cancel()
	return cluster.Klusterlets(ctx).Value, cobra.ShellCompDirectiveNoFileComp
}
