// Package diff is the plugin's command that shows what the work agent would do to a cluster.
package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/reconcile"
	"example.com/klusterlet/pkg/internal/exit"
	"example.com/klusterlet/pkg/internal/input"
	"example.com/klusterlet/pkg/internal/kubeflags"
	"example.com/klusterlet/pkg/internal/terminal"
	"example.com/klusterlet/pkg/internal/work/plan"
)

type options struct {
	kube  kubeflags.Flags
	files []string
}

// NewCommand returns the diff command.
func NewCommand() *cobra.Command {
	o := &options{}
	cmd := &cobra.Command{
		Use:   "diff [NAME] [-f FILE]",
		Short: "Show what ManifestWorks would do to a cluster",
		Long: `Show what the work agent would create, change, recreate, delete or orphan on a managed cluster,
and what would be refused. The answer comes from the agent's own code, with the agent's rights.

With a file it is for the ManifestWorks in that, new or edited. Without one it is for all that
the hub holds now, as a new agent would find them.

NAME is the Klusterlet. It may be left out if there is only one, or one is named klusterlet.

The command writes nothing but dry runs, and shows no value of a Secret. The exit code is 0 if
nothing would change, 1 if something would, and 2 if something would be refused or on an error.`,
		Example: `  # See what an edit of a work would do
  kubectl klusterlet diff --context edge1 -f work.yaml

  # Rehearse a takeover from the reference implementation
  kubectl klusterlet diff --context edge1`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	o.kube.Add(cmd, "the cluster that runs the klusterlet", 0)
	cmd.Flags().StringArrayVarP(&o.files, "filename", "f", nil, "File with ManifestWorks, or - for standard input; may be repeated")
	return cmd
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	var edited []*workv1.ManifestWork
	files, err := input.Read(o.files, cmd.InOrStdin())
	if err == nil {
		edited, err = input.Works(files)
	}
	if err != nil {
		return exit.Trouble(err)
	}
	warn := func(format string, args ...any) {
		cmd.PrintErrln("Warning:", terminal.Printable(fmt.Sprintf(format, args...)))
	}
	changes, err := o.changes(cmd.Context(), strings.Join(args, ""), edited, warn)
	if err != nil {
		return exit.Trouble(errors.New(terminal.Printable(err.Error())))
	}
	if _, err := fmt.Fprint(cmd.OutOrStdout(), text(changes)); err != nil {
		return exit.Trouble(err)
	}
	switch {
	case slices.ContainsFunc(changes, func(c reconcile.Change) bool { return c.Verb == plan.Fail }):
		return exit.Trouble(errors.New("some of it would be refused"))
	case len(changes) > 0:
		return exit.ErrReported
	}
	return nil
}

func (o *options) changes(ctx context.Context, name string, edited []*workv1.ManifestWork, warn func(string, ...any)) ([]reconcile.Change, error) {
	config, err := o.kube.Config()
	if err != nil {
		return nil, err
	}
	s, err := findSite(ctx, config, name, warn)
	if err != nil {
		return nil, err
	}
	for i, work := range edited {
		if slices.ContainsFunc(edited[:i], func(other *workv1.ManifestWork) bool { return other.Name == work.Name }) {
			return nil, fmt.Errorf("there are two ManifestWorks named %s", work.Name)
		}
		if cluster := s.preview.Agent.ClusterName; work.Namespace != "" && work.Namespace != cluster {
			warn("work %s is for cluster %s, and is shown as if it were for this one, %s", work.Name, work.Namespace, cluster)
		}
	}
	onHub, err := s.works(ctx)
	if err != nil && len(edited) > 0 {
		warn("going by the agent's stored copies, if it keeps any: %v", err)
		onHub, err = s.preview.StoredWorks(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s.preview.Changes(ctx, onHub, edited)
}
