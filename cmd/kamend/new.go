package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/skeleton"
	"github.com/kamend/kamend/kubeops/text"
)

func (c *cli) newCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new TYPE NAME",
		Short: "Create an object from a short skeleton, in your editor",
		Long: `Open a short skeleton in your editor, review it, and create the object.

Replace each ` + skeleton.Blank + `. An object that exists is never changed.`,
		Example: `  kamend new deploy web
  kamend new secret db-login
  kamend new queues.shop.example.com refunds`,
		ValidArgsFunction: c.completer(c.types),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || isType(args) || len(args) > 2 {
				return errors.New("give a type and one name, as in: " + text.Program + " new deploy web")
			}
			workspace, err := c.connectToWrite()
			if err != nil {
				return err
			}
			target, err := c.one(cmd.Context(), args)
			if err != nil {
				return err
			}
			s, err := workspace.New(cmd.Context(), target, c.write.headless())
			if err != nil {
				return err
			}
			return c.carryOut(cmd.Context(), s, true)
		},
	}
	c.addWriteFlags(cmd)
	return cmd
}
