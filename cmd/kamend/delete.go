package main

import (
	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/strategy"
)

func (c *cli) deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete (TYPE/NAME... | TYPE NAME... | TYPE -l LABELS)",
		Short: "Delete objects, once you have seen what goes with them",
		Long: `Delete objects. The review shows what goes with each, what still uses it, and
whether undo can make it again.

An object that finalizers hold is reported as still terminating. The screen then
follows it until it is gone, and so does --wait.`,
		Example: `  kamend delete deploy/web
  kamend delete deploy/web --cascade orphan        keep its Pods
  kamend delete jobs -l run=old --yes --wait
  kamend delete pvc/scratch --yes --allow-data-loss`,
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := c.connectToWrite()
			if err != nil {
				return err
			}
			targets, err := c.meantTargets(cmd.Context(), args)
			if err != nil {
				return err
			}
			s, err := workspace.Delete(cmd.Context(), targets)
			if err != nil {
				return err
			}
			c.options.Strategy = strategy.Auto
			return c.carryOut(cmd.Context(), s, false)
		},
	}
	c.addWriteFlags(cmd)
	c.addSelectionFlags(cmd)
	c.addAllFlag(cmd)
	return cmd
}
