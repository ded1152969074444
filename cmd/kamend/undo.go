package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/history"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
)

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

// undoPush takes back what results wrote, by the usual road, and returns the objects that it has put back.
func (c *cli) undoPush(ctx context.Context, pushed *edit.Session, results []push.Result, why string) (undone []object.Ref) {
	ids := pushed.RecordIDs(results)
	if ids == nil {
		c.tell(why + ", and nothing of it is left to undo.")
		return nil
	}
	c.tell(why + ", so it is undone.")
	s, err := edit.NewWorkspace(c.client).UndoAll(ctx, ids)
	if err != nil {
		c.tell("Not undone: " + c.client.Explain(err) + ".")
		return nil
	}
	defer c.closeSession(s)
	o := c.options
	if o.Strategy != strategy.Recreate {
		o.Strategy, o.Force = strategy.Auto, false // what suits a manifest may not suit its inverse
	}
	batch, _ := s.Batch(ctx, o) // only a buffer can be at fault
	review := c.reviewWhatCanGo(ctx, batch)
	for _, r := range c.pushReview(ctx, s, review) {
		cause, _ := finding.FirstError(r.Findings())
		if r.Status.Done() {
			undone = append(undone, r.Trial.Plan.Ref)
			c.tell("Undone: " + r.Trial.Plan.Ref.String() + ".")
		} else {
			c.tell("Not undone: " + r.Trial.Plan.Ref.String() + ". " + cause.Message)
		}
	}
	return undone
}

// reviewWhatCanGo reviews an undo that nobody attends. A field that someone has
// changed since stays theirs, and an object that is refused holds up no other.
func (c *cli) reviewWhatCanGo(ctx context.Context, batch push.Batch) push.Review {
	plans := batch.Prepare(ctx)
	for i, p := range plans {
		for _, overlap := range p.Overlaps {
			batch[i].Answers = batch[i].Answers.Choose(overlap, overlap.Theirs)
		}
	}
	if slices.ContainsFunc(plans, func(p *push.Plan) bool { return len(p.Overlaps) > 0 }) {
		plans = batch.Prepare(ctx)
	}
	review := plans.Try(ctx)
	unconfirmed := map[object.Ref]string{}
	for _, needed := range review.Confirmations(push.Policy{}) {
		unconfirmed[needed.Ref] = cmp.Or(unconfirmed[needed.Ref], c.write.howToConfirm(needed))
	}
	review.Trials = slices.DeleteFunc(review.Trials, func(t *push.Trial) bool {
		cause, _ := finding.FirstError(t.Findings)
		why := cmp.Or(cause.Message, unconfirmed[t.Plan.Ref])
		if why != "" {
			c.tell("Not undone: " + t.Plan.Ref.String() + ". " + why)
		}
		return why != ""
	})
	return review
}
