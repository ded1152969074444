package main

import (
	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/tidy"
)

func (c *cli) repairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repair (TYPE[,TYPE] | TYPE/NAME...)",
		Short: "Take server state out of last-applied annotations",
		Long: `Take server state out of last-applied annotations, and keep your fields in them.

It gets there when an export is given to kubectl apply. From then on, applying the
original manifest fails on metadata.resourceVersion.`,
		Example: `  kamend repair deploy/web
  kamend repair deploy -A --dry-run      find every one that needs it`,
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := c.connectToWrite()
			if err != nil {
				return err
			}
			targets, listed, err := c.targets(cmd.Context(), args)
			if err != nil {
				return err
			}
			var intents []intent.Intent
			for i, t := range targets {
				if listed == nil || tidy.Poisoned(listed[i]) {
					intents = append(intents, intent.Repair{Ref: t.Ref()})
				}
			}
			if intents == nil {
				c.tell("Nothing needs repair.")
				return nil
			}
			return c.carryOut(cmd.Context(), workspace.Run(intents...), false)
		},
	}
	c.addWriteFlags(cmd)
	c.addSelectionFlags(cmd)
	return cmd
}
