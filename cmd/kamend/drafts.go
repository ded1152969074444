package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/views"
)

func (c *cli) draftsCommand() *cobra.Command {
	var format, discard string
	cmd := &cobra.Command{
		Use:   "drafts",
		Short: "List edits that were never pushed",
		Example: `  kamend drafts
  kamend drafts --discard ID`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if discard != "" {
				return store.Open().Discard(discard)
			}
			stored := store.Open()
			drafts, damaged := stored.Drafts()
			previews := edit.Previews(stored, drafts)
			for i := range drafts {
				drafts[i].Bases, drafts[i].Shown = nil, nil // they may hold a Secret's values
			}
			table := func(_ []store.Listed, now time.Time, width int) string { return views.DraftsText(previews, now, width) }
			return printRecords(c, format, drafts, damaged, table, "There are no drafts.")
		},
	}
	addFormatFlag(cmd, &format)
	cmd.Flags().StringVar(&discard, "discard", "", "delete the draft with this `ID`")
	return cmd
}

func (c *cli) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume [ID | TYPE/NAME]",
		Short: "Go on with an edit that was never pushed",
		Long: `Go on with an edit that was never pushed: by default the latest in this cluster.

The change is replayed on the object as it is today. With --yes or --dry-run the
draft is taken as it stands, and no editor opens.`,
		Example: `  kamend resume
  kamend resume deploy/web --yes --strategy recreate`,
		ValidArgsFunction: c.completer(drafts),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.takeUp(cmd.Context(), args, "draft", edit.Workspace.Resume, func(workspace edit.Workspace, of *object.Ref) string {
				var refs []object.Ref
				if of != nil {
					refs = append(refs, *of)
				}
				if drafts := workspace.Waiting(refs...); len(drafts) > 0 {
					return drafts[0].ID
				}
				return ""
			})
		},
	}
	c.addWriteFlags(cmd)
	return cmd
}
