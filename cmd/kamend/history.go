package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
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

// tableWidth is the terminal's, or without one the usual.
func tableWidth(format string) int {
	const usual, unlimited = 80, 1 << 24
	if format == "wide" {
		return unlimited
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 for a pipe
	return cmp.Or(max(width, 0), usual)
}

func addFormatFlag(cmd *cobra.Command, format *string) {
	cmd.Flags().StringVarP(format, "output", "o", "", "`json` prints one record a line, and wide every column in full")
}

func printRecords[R any](c *cli, format string, records []R, damaged []error, table func([]R, time.Time, int) string, none string) error {
	for _, err := range damaged {
		c.tell("kamend: " + err.Error())
	}
	switch {
	case format == "json":
		for _, r := range records {
			printJSON(r, "")
		}
	case format != "" && format != "wide":
		return fmt.Errorf("-o is json or wide, not %q", format)
	case len(records) == 0:
		c.tell(none)
	default:
		fmt.Print(table(records, time.Now(), tableWidth(format)))
	}
	return nil
}

func (c *cli) undoCommand() *cobra.Command {
	var batch bool
	cmd := &cobra.Command{
		Use:   "undo [ID | TYPE/NAME]",
		Short: "Review and push the inverse of a past push",
		Long: `Review and push the inverse of a past push: by default the latest in this cluster
that is not undone yet. TYPE/NAME takes that object's latest push, even an undo.

Later changes to other fields are kept, and the fields go back to the managers
that had them.`,
		Example: `  kamend undo
  kamend undo deploy/web --yes
  kamend undo --batch cm/settings       and all that was pushed with it`,
		ValidArgsFunction: c.completer(records),
		RunE: func(cmd *cobra.Command, args []string) error {
			undo := edit.Workspace.Undo
			if batch {
				undo = edit.Workspace.UndoBatch
			}
			return c.takeUp(cmd.Context(), args, "push", undo, func(workspace edit.Workspace, of *object.Ref) string {
				workspace.History().Settle(cmd.Context())
				records, _ := workspace.History().Records(of)
				latest, _ := history.LatestStanding(records)
				if of != nil {
					latest, _ = history.Latest(records)
				}
				return latest.ID
			})
		},
	}
	c.addWriteFlags(cmd)
	cmd.Flags().BoolVar(&batch, "batch", false, "also undo all that was pushed with it")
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

// takeUp carries out a stored push or draft, named by its ID, by its object, or
// not at all for the latest.
func (c *cli) takeUp(ctx context.Context, args []string, what string,
	open func(edit.Workspace, context.Context, string) (*edit.Session, error), latest func(edit.Workspace, *object.Ref) string,
) error {
	if len(args) == 0 && c.write.yes && !c.write.dry() {
		return fmt.Errorf("with --yes, name the %s by its ID or as TYPE/NAME", what)
	}
	workspace, err := c.connectToWrite()
	if err != nil {
		return err
	}
	var id string
	if isType(args) {
		id = args[0]
	} else if ref, err := c.optionalRef(ctx, args); err != nil {
		return err
	} else if id = latest(workspace, ref); id == "" && ref != nil {
		return fmt.Errorf("there is no %s of %s in this cluster", what, ref)
	} else if id == "" {
		return fmt.Errorf("there is no %s left in this cluster", what)
	}
	s, err := open(workspace, ctx, id)
	if err != nil {
		return err
	}
	return c.carryOut(ctx, s, s.CanEdit() && !c.write.headless())
}

func (c *cli) optionalRef(ctx context.Context, args []string) (*object.Ref, error) {
	if len(args) == 0 {
		return nil, nil
	}
	target, err := c.one(ctx, args)
	ref := target.Ref()
	return &ref, err
}
