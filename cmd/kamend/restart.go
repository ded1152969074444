package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/strategy"
)

func (c *cli) restartCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restart (TYPE/NAME... | TYPE[,TYPE] [NAME...])",
		Short: "Restart workloads, or those that use a ConfigMap or Secret",
		Long: `Restart Deployments, StatefulSets or DaemonSets, through the review. For a ConfigMap
or Secret, restart those that use it.

A restart writes the time into the Pod template, as kubectl rollout restart does.
It is always a patch.`,
		Example: `  kamend restart deploy/web
  kamend restart deploy -l tier=front --yes
  kamend restart secret/db-login         all that use it`,
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := c.connectToWrite()
			if err != nil {
				return err
			}
			targets, err := c.someTargets(cmd.Context(), args)
			if err != nil {
				return err
			}
			s, err := workspace.Restart(cmd.Context(), targets)
			if errors.As(err, new(edit.NothingToRestart)) {
				c.tell(err.Error())
				return nil
			} else if err != nil {
				return err
			}
			c.options.Strategy = strategy.Auto
			return c.carryOut(cmd.Context(), s, false)
		},
	}
	c.addWriteFlags(cmd)
	c.addSelectionFlags(cmd)
	return cmd
}
