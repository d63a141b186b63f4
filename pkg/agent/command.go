// Package agent holds the commands that run the registration agent, the work agent, or both.
package agent

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/process"
)

// Role says which agents a command runs.
type Role int

// The roles.
const (
	// Singleton runs both agents in one process.
	Singleton Role = iota
	// Registration joins a hub and reports the cluster's health.
	Registration
	// Work applies a hub's ManifestWorks, with the credential that Registration keeps.
	Work
)

// NewCommand returns the "agent" command for a role.
func NewCommand(role Role) *cobra.Command {
	short, lease := "Join a hub, report the cluster's health and apply the hub's works", names.SingletonLease
	switch role {
	case Registration:
		short, lease = "Join a hub and report the cluster's health", names.RegistrationLease
	case Work:
		short, lease = "Apply a hub's works", names.WorkLease
	}
	o := newOptions(role)
	command := &cobra.Command{
		Use: "agent", Short: short,
		// Cobra either rejects an unknown flag or drops it without reporting its name.
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			flags := command.Flags()
			flags.SetOutput(command.ErrOrStderr())
			if err := o.parseArgs(flags, args); err != nil {
				return err
			}
			component := process.Component{Name: strings.TrimSuffix(lease, "-lock"), Lease: lease, DefaultNamespace: names.AgentNamespace}
			if o.unsupportedMessage = o.unsupported.formatMessage(component.Name); o.unsupportedMessage != "" {
				klog.FromContext(command.Context()).Error(nil, "Ignoring unsupported options", "options", o.unsupported.descriptions)
			}
			if help, _ := flags.GetBool("help"); help {
				return pflag.ErrHelp
			}
			if err := o.complete(); err != nil {
				return err
			}
			return o.process.Run(command.Context(), component, o.lead)
		},
	}
	o.addFlags(command.Flags())
	return command
}
