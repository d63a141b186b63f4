package doctor

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"example.com/klusterlet/pkg/doctor/internal/checks"
	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/exit"
	"example.com/klusterlet/pkg/internal/kubeflags"
	"example.com/klusterlet/pkg/internal/terminal"
)

var fleetFormats = []string{"text", "wide", "json"}

type fleetOptions struct {
	kube             kubeflags.Flags
	selector, output string
}

// NewFleetCommand returns the fleet command.
func NewFleetCommand() *cobra.Command {
	o := &fleetOptions{}
	cmd := &cobra.Command{
		Use:   "fleet [NAME]",
		Short: "Show a hub's clusters, the worst first",
		Long: `Show what a hub knows of its clusters: one row each, the worst first, with the first cause.
With the NAME of a cluster, show its whole chain, with fixes to run on the hub.

The command only reads, and says what it could not see.

The exit code is 0 when all are healthy or have warnings, 1 if one fails and 2 on a wrong call.`,
		Example: `  # See all clusters
  kubectl klusterlet fleet --context hub

  # See some of them, with each cause in full
  kubectl klusterlet fleet -l region=north -o wide

  # Find out what is wrong with one
  kubectl klusterlet fleet edge1`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	o.kube.Add(cmd, "the hub", time.Minute)
	cmd.Flags().StringVarP(&o.selector, "selector", "l", "", "Label selector for the ManagedClusters")
	cmd.Flags().StringVarP(&o.output, "output", "o", "text", "Output format: text, wide or json")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(fleetFormats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *fleetOptions) validate(name string) error {
	_, err := labels.Parse(o.selector)
	switch {
	case err != nil:
		return exit.Usagef("--selector: %v", err)
	case name != "" && o.selector != "":
		return exit.Usagef("give either a NAME or --selector")
	case name != "" && len(validation.IsDNS1123Label(name)) > 0:
		return exit.Usagef("%q cannot be the name of a cluster", name)
	case !slices.Contains(fleetFormats, o.output):
		return exit.Usagef("--output must be text, wide or json, not %q", o.output)
	case o.kube.Timeout <= 0:
		return exit.Usagef("--request-timeout must be above zero")
	}
	return nil
}

func (o *fleetOptions) run(cmd *cobra.Command, args []string) error {
	name := strings.Join(args, "")
	if err := o.validate(name); err != nil {
		return err
	}
	config, err := o.kube.Config()
	if err != nil {
		return exit.Usagef("%v", err)
	}
	hub, err := facts.NewCluster(config)
	if err != nil {
		return exit.Usagef("%v", err)
	}
	show, erase := progress(cmd.ErrOrStderr())
	fleet, err := hub.Fleet(cmd.Context(), facts.FleetQuery{Name: name, Selector: o.selector, Progress: show})
	erase()
	switch {
	case err != nil:
		return errors.New(terminal.Printable(err.Error()))
	case name == "":
		return o.print(cmd, checks.Fleet(fleet))
	case fleet.Clusters[name] == nil:
		return fmt.Errorf("the hub has no ManagedCluster %s; if it should have joined, run kubectl klusterlet doctor there", name)
	}
	return printReport(cmd.OutOrStdout(), o.output, checks.Member(fleet, name, o.kube.Words()))
}

func (o *fleetOptions) print(cmd *cobra.Command, r *report.Fleet) (err error) {
	switch {
	case o.output == "json":
		err = printJSON(cmd.OutOrStdout(), r)
	case len(r.Clusters) == 0:
		cmd.PrintErrln("No clusters found.")
	default:
		err = r.Table(cmd.OutOrStdout(), o.output == "wide")
	}
	for _, unseen := range r.Unseen {
		cmd.PrintErrln("Warning: cannot see the", unseen)
	}
	if err == nil && r.Status == report.Fail {
		return exit.ErrReported
	}
	return err
}

// progress keeps one line up to date, on a terminal only.
func progress(out io.Writer) (show func(string, int), erase func()) {
	if !terminal.TakesCodes(out) {
		return func(string, int) {}, func() {}
	}
	const eraseLine = "\r\x1b[K"
	sometimes := &rate.Sometimes{Interval: 100 * time.Millisecond}
	return func(resource string, count int) {
		sometimes.Do(func() { _, _ = fmt.Fprintf(out, "%sReading %s: %d", eraseLine, resource, count) })
	}, func() { _, _ = io.WriteString(out, eraseLine) }
}
