package operator

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/leader"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/process"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/reconcile"
	"example.com/klusterlet/pkg/operator/internal/uninstall"
)

// NewCommand returns the command that runs the operator.
func NewCommand() *cobra.Command {
	var (
		shared       = process.NewOptions()
		options      = reconcile.Options{Resync: 10 * time.Minute, Account: names.OperatorDeployment}
		controlPlane string
	)
	cmd := &cobra.Command{
		Use: "operator",
		// The reference implementation's name, which its chart and clusteradm use.
		Aliases: []string{"klusterlet"},
		Short:   "Run the agents that this cluster's Klusterlets describe",
		Example: "  klusterlet operator --kubeconfig ~/.kube/config --namespace open-cluster-management",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Replicas < 0 {
				return fmt.Errorf("--deployment-replicas is %d, and must not be negative", options.Replicas)
			}
			if controlPlane != "" {
				var err error
				if options.ControlPlane, err = labels.Parse(controlPlane); err != nil {
					return fmt.Errorf("--control-plane-node-label-selector: %w", err)
				}
			}
			options.PullSecret = cmp.Or(os.Getenv(names.EnvPullSecret), names.PullSecret)
			hostname, _ := os.Hostname()
			options.Pod = cmp.Or(os.Getenv(names.EnvPodName), hostname)
			// OLM sets this in the pods of every operator that it installs.
			options.UnderOLM = os.Getenv("OPERATOR_CONDITION_NAME") != ""

			component := process.Component{
				Name: "klusterlet-operator", Lease: names.OperatorLease, DefaultNamespace: names.OperatorNamespace, Prepare: prepare,
			}
			return shared.Run(cmd.Context(), component, func(ctx context.Context, term process.Term) (err error) {
				options.Namespace = term.Namespace
				options.Image, err = ownImage(ctx, term.Config, term.Namespace, options.Pod)
				if err != nil || ctx.Err() != nil {
					return err
				}
				return reconcile.Run(ctx, term.Config, term.Fence, options)
			})
		},
	}

	flags := cmd.Flags()
	shared.AddFlags(flags)
	flags.StringVar(&controlPlane, "control-plane-node-label-selector", "",
		"Selects the control-plane nodes. Default: those labelled node-role.kubernetes.io/control-plane or node-role.kubernetes.io/master.")
	flags.Int32Var(&options.Replicas, "deployment-replicas", 0, "Replicas of each agent. Default: 3 with several control-plane nodes, else 1.")
	flags.BoolVar(&options.NoAddonNamespace, "disable-default-addon-namespace", false, "Neither create nor delete the namespace "+names.AddonNamespace+".")
	flags.BoolVar(&options.SyncLabels, "enable-sync-labels", false, "Copy a Klusterlet's labels to its objects and pods.")
	flags.Bool("skip-placeholder-hub-secret", false, "No effect.")
	_ = flags.MarkDeprecated("skip-placeholder-hub-secret", "there is no placeholder") // fails only for an unknown flag
	return cmd
}

// NewUninstallCommand returns the command that the chart's pre-delete Job runs. Its flags are
// private to the chart.
func NewUninstallCommand() *cobra.Command {
	var (
		cluster = process.NewOptions()
		release uninstall.Release
		timeout time.Duration
	)
	cmd := &cobra.Command{
		Use:    "uninstall",
		Short:  "Delete a Helm release's Klusterlet and wait for its cleanup (run by helm uninstall)",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, _, err := cluster.Cluster()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			return uninstall.Run(ctx, config, release)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&release.Name, "release", "", "Name of the Helm release.")
	flags.StringVar(&release.Namespace, "release-namespace", "", "Namespace of the Helm release.")
	flags.StringVar(&release.Klusterlet, "klusterlet", "", "The release's Klusterlet, if it has one.")
	flags.BoolVar(&release.HasOperator, "removes-operator", false, "Refuse while other Klusterlets need the release's operator.")
	flags.DurationVar(&timeout, "timeout", 4*time.Minute, "How long to wait.")
	cmd.MarkFlagsRequiredTogether("release", "release-namespace")
	cmd.MarkFlagsOneRequired("release")
	cmd.AddCommand(newLeftoverCommand())
	return cmd
}

// newLeftoverCommand returns the command of the chart's pre-install Job.
func newLeftoverCommand() *cobra.Command {
	var (
		cluster = process.NewOptions()
		options = reconcile.Options{Resync: 10 * time.Minute, PullSecret: names.PullSecret, Account: "klusterlet-leftover"}
		timeout time.Duration
	)
	cmd := &cobra.Command{
		Use:   "leftover KLUSTERLET",
		Short: "Finish the deletion of a Klusterlet whose operator may be gone (run by helm install)",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, _, err := cluster.Cluster()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			options.Only = args[0]
			// If an operator runs after all, it keeps the lease and does the work.
			defer task.Start(ctx, func(ctx context.Context) {
				lease := types.NamespacedName{Namespace: options.Namespace, Name: names.OperatorLease}
				err := leader.Run(ctx, config, lease, cluster.Election.Timings, func(ctx context.Context, _ string, fence transport.WrapperFunc) error {
					fenced := rest.CopyConfig(config)
					fenced.Wrap(fence)
					return reconcile.Run(ctx, fenced, fence, options)
				})
				if err != nil {
					klog.FromContext(ctx).Error(err, "Cannot clean up")
				}
			})()
			return uninstall.AwaitLeftover(ctx, config, options.Only)
		},
	}
	cmd.Flags().StringVar(&options.Namespace, "release-namespace", names.OperatorNamespace, "Namespace of the Helm release.")
	cmd.Flags().BoolVar(&options.NoAddonNamespace, "disable-default-addon-namespace", false, "As the operator's.")
	cmd.Flags().DurationVar(&timeout, "timeout", 4*time.Minute, "How long to wait.")
	return cmd
}
