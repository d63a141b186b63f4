// Command kubectl-klusterlet is the kubectl plugin: it diagnoses a klusterlet and previews edits.
package main

import (
	"context"
	"os"
	"os/signal"

	"example.com/klusterlet/pkg/plugin"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(plugin.Run(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr))
}
