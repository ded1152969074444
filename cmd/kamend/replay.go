package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/recorded"
)

func (c *cli) replayCommand() *cobra.Command {
	var how edit.Replaying
	var batch bool
	cmd := &cobra.Command{
		Use:   "replay (ID | -f FILE|-)",
		Short: "Make a recorded change again, in another namespace or context",
		Long: `Lay a recorded change on the object of the same name in this context, and in the
namespace of -n if that is given. ID is that of a push to any cluster. A file has
lines of the report, or of history -o json.

List items are found by their names. A field that holds neither the old value nor
the new one is an overlap: the review asks about it, and --yes refuses it.`,
		Example: `  kamend replay k3m9qa --context prod
  kamend replay k3m9qa --batch -n shop-eu      and all that was pushed with it
  kamend history deploy/web -o json | kamend replay -f - --context prod --dry-run`,
		ValidArgsFunction: c.completer(anyPush),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 1, (len(args) == 1) == c.files.given():
				return errors.New("name one push by its ID, or give recorded changes with -f FILE or -f -")
			case batch && c.files.given():
				return errors.New("--batch goes with an ID; every line of a file is replayed")
			}
			workspace, err := c.connectToWrite()
			if err != nil {
				return err
			}
			var changes []recorded.Change
			if c.files.given() {
				changes, err = readRecorded(c.files.paths)
			} else {
				changes, err = history.Changes(workspace.Store, args[0], batch)
			}
			if err != nil {
				return err
			}
			if c.client.Info.NamespaceSet {
				how.Namespace = c.client.Info.Namespace
			}
			return c.carryOut(cmd.Context(), workspace.Replay(changes, how), false)
		},
	}
	c.addWriteFlags(cmd)
	c.addRecordedFlag(cmd)
	cmd.Flags().BoolVar(&how.Overwrite, "overwrite", false, "take the new value where a field holds neither the old one nor that")
	cmd.Flags().BoolVar(&batch, "batch", false, "also replay all that was pushed with it")
	return cmd
}

// anyPush completes the ID of a push to any cluster.
func anyPush(_ context.Context, workspace edit.Workspace, _ []string, _ string) (ids []string) {
	records, _ := workspace.Store.History()
	for _, r := range records {
		ids = append(ids, r.ID)
	}
	return ids
}
