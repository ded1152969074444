package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui"
)

func (c *cli) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [TYPE]",
		Short: "Browse a type, kept live",
		Example: `  kamend list deploy
  kamend list pods -A -l app=web
  kamend list pods --field-selector status.phase=Pending`,
		ValidArgsFunction: c.completer(c.types),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.browse(cmd.Context(), args) },
	}
	c.addSelectionFlags(cmd)
	c.addWriteFlags(cmd)
	return cmd
}

func (c *cli) browse(ctx context.Context, args []string) error {
	switch {
	case len(args) > 0 && strings.Contains(args[0], ","):
		return errors.New("the browser shows one type at a time; " + text.Program + " get and " + text.Program + " edit take " + args[0])
	case len(args) > 1:
		return errors.New("the browser takes one type; to edit an object, name it as " + args[0] + "/" + args[1])
	case c.waiting.waits():
		return errors.New("--wait is for commands that write; the browser follows each push on its screen")
	case c.write.headless():
		return errors.New("--yes and --dry-run are for commands that write; name an object as TYPE/NAME")
	}
	if _, err := c.connect(); err != nil {
		return err
	}
	if !isTerminal(os.Stdout) {
		return errors.New("the browser needs a terminal; kamend get prints objects")
	}
	_, err := tui.Run(ctx, c.screenOptions(), tui.Browse(append(args, "deployments.apps")[0], c.query()))
	return err
}
