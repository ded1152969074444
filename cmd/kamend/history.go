package main

import (
	"github.com/spf13/cobra"

	"github.com/kamend/kamend/views"
)

func (c *cli) historyCommand() *cobra.Command {
	var format string
	var revisions bool
	cmd := &cobra.Command{
		Use:   "history [TYPE/NAME]",
		Short: "List past pushes to this cluster, or a workload's revisions",
		Example: `  kamend history
  kamend history deploy/web -o json
  kamend history deploy/web --revisions`,
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := c.connect()
			if err != nil {
				return err
			}
			if revisions {
				return c.printRevisions(cmd.Context(), args, format)
			}
			ref, err := c.optionalRef(cmd.Context(), args)
			if err != nil {
				return err
			}
			workspace.History().Settle(cmd.Context())
			records, damaged := workspace.History().Records(ref)
			return printRecords(c, format, records, damaged, views.HistoryText, "No pushes are on record for this cluster.")
		},
	}
	addFormatFlag(cmd, &format)
	cmd.Flags().BoolVar(&revisions, "revisions", false, "list a workload's revisions, whoever made them")
	return cmd
}
