package main

import (
	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/views"
)

func (c *cli) pausesCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "pauses",
		Short: "List what kamend has paused in this cluster, for anyone",
		Example: `  kamend pauses
  kamend pauses -A -o json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := c.connect(); err != nil {
				return err
			}
			listing, err := gitops.ListPauses(cmd.Context(), c.client, c.query().Namespace)
			if err != nil {
				return err
			}
			if gap := listing.Gap(); gap != "" {
				c.tell(gap)
			}
			for _, p := range listing.Pauses {
				if p.Lapsed != "" {
					c.tell(views.Lapse(p))
				}
			}
			none := "No hotfix in namespace " + c.query().Namespace + " is held by a pause. -A looks in all."
			if c.selection.allNamespaces {
				none = "No hotfix is held by a pause."
			}
			return printRecords(c, format, listing.Pauses, listing.Problems, views.PausesText, none)
		},
	}
	cmd.Flags().BoolVarP(&c.selection.allNamespaces, "all-namespaces", "A", false, "look in all namespaces")
	cmd.Flags().StringVarP(&format, "output", "o", "", "`json` prints one pause a line")
	return cmd
}

func (c *cli) unpauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unpause TYPE/NAME",
		Short: "Review and lift the pause that was made for an object",
		Long: `Review and lift the pause that was made for an object's hotfix, by anyone.

The review says first whether the hotfix is then reverted. A pause that another
hotfix needs stays, and one that kamend did not make is never lifted.`,
		Example:           `  kamend unpause deploy/web`,
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := c.connectToWrite()
			if err != nil {
				return err
			}
			target, err := c.one(cmd.Context(), args)
			if err != nil {
				return err
			}
			s, err := workspace.Unpause(cmd.Context(), target.Ref())
			if err != nil {
				return err
			}
			return c.carryOut(cmd.Context(), s, false)
		},
	}
	c.addWriteFlags(cmd)
	return cmd
}
