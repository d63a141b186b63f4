package cli

import (
	"github.com/spf13/cobra"

	"example.com/klusterlet/pkg/agent"
	"example.com/klusterlet/pkg/operator"
)

// roles returns the subcommands of the binary with the given name.
func roles(name string) []*cobra.Command {
	switch name {
	case "registration":
		return []*cobra.Command{agent.NewCommand(agent.Registration)}
	case "work":
		return []*cobra.Command{agent.NewCommand(agent.Work)}
	}
	return []*cobra.Command{
		agent.NewCommand(agent.Singleton),
		operator.NewCommand(),
		operator.NewUninstallCommand(),
	}
}
