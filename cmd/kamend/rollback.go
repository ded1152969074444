package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/views"
)

func (c *cli) rollbackCommand() *cobra.Command {
	var number int64
	cmd := &cobra.Command{
		Use:   "rollback TYPE/NAME [--to-revision N]",
		Short: "Review and push an earlier revision of a workload",
		Long: `Give a Deployment, StatefulSet or DaemonSet the Pod template of an earlier
revision, whoever made it: by default the one before the current one.

The result is that of kubectl rollout undo. It goes through the review, and undo
takes it back.`,
		Example: `  kamend history deploy/web --revisions
  kamend rollback deploy/web
  kamend rollback sts/postgres --to-revision 3 --yes`,
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			if number < 0 {
				return fmt.Errorf("--to-revision is a number from 1, not %d", number)
			}
			workspace, err := c.connectToWrite()
			if err != nil {
				return err
			}
			history, err := c.revisions(cmd.Context(), args)
			if err != nil {
				return err
			}
			rollback, err := history.Rollback(number)
			if err != nil {
				return err
			}
			return c.carryOut(cmd.Context(), workspace.Run(rollback), false)
		},
	}
	c.addWriteFlags(cmd)
	cmd.Flags().Int64Var(&number, "to-revision", 0, "go back to revision `N` (default the one before)")
	return cmd
}

func (c *cli) revisions(ctx context.Context, args []string) (workload.History, error) {
	if len(args) == 0 {
		return workload.History{}, errors.New("name a workload, as in deploy/web")
	}
	target, err := c.one(ctx, args)
	if err != nil {
		return workload.History{}, err
	}
	return workload.ReadHistory(ctx, c.client, target)
}

func (c *cli) printRevisions(ctx context.Context, args []string, format string) error {
	history, err := c.revisions(ctx, args)
	if err != nil {
		return err
	}
	return printRecords(c, format, history.Revisions, nil, views.RevisionsText, "The cluster keeps no revision of it.")
}
