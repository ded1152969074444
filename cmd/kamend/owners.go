package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/views"
)

func (c *cli) ownersCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "owners TYPE/NAME",
		Short:             "Print an object with each field's managers beside it",
		Example:           "  kamend owners deploy/web",
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := c.connect(); err != nil {
				return err
			}
			target, err := c.one(cmd.Context(), args)
			if err != nil {
				return err
			}
			live, err := c.client.Get(cmd.Context(), target)
			if err == nil {
				fmt.Print(views.OwnersText(live, time.Now()))
			}
			return err
		},
	}
}

func (c *cli) releaseCommand() *cobra.Command {
	var field, to string
	cmd := &cobra.Command{
		Use:   "release TYPE/NAME --field-manager NAME [--field PATH] [--to NAME]",
		Short: "Make a manager give up fields, with no value changed",
		Long: `Make a field manager give up fields, with no value changed. This has nothing to
do with a Helm release, but it ends the conflict that makes helm upgrade fail.`,
		Example: `  kamend release deploy/web --field-manager kamend      let helm work again
  kamend release deploy/web --field-manager ci --field spec.replicas --to hpa`,
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.write.manager == "" {
				return errors.New("name the manager that gives up fields, with --field-manager; kamend owners lists them")
			}
			path, err := object.ParsePath(field)
			if err = errors.Join(err, strategy.CheckManager(to)); err != nil {
				return err
			}
			workspace, err := c.connectToWrite()
			if err != nil {
				return err
			}
			target, err := c.one(cmd.Context(), args)
			if err != nil {
				return err
			}
			return c.carryOut(cmd.Context(), workspace.Run(intent.Release{Ref: target.Ref(), From: c.write.manager, Field: path, To: to}), false)
		},
	}
	c.addWriteFlags(cmd)
	cmd.Flags().Lookup("field-manager").Usage = "the `NAME` of the manager that gives up fields"
	cmd.Flags().StringVar(&field, "field", "", "the `PATH` to give up, such as spec.replicas (default all)")
	cmd.Flags().StringVar(&to, "to", "", "the `NAME` of the manager that gets them (default nobody)")
	return cmd
}
