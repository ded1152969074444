package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui"
)

func (c *cli) editCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edit (TYPE/NAME... | TYPE[,TYPE] [NAME...] | -f FILE | -k DIR)",
		Short: "Edit objects in your editor, review the change, and push it",
		Long: `Edit objects in your editor, review the change, and push it.

The editor is KUBE_EDITOR, EDITOR, VISUAL, then vi. An unchanged or emptied buffer
cancels, and an edit that is not pushed stays as a draft.`,
		Example: `  kamend edit deploy/web
  kamend edit deploy -l tier=front                 several in one buffer
  kamend edit deploy,svc web                       both of that name
  kamend edit deploy/web --field-manager helm      keep helm working
  kamend edit deploy/web --subresource scale
  EDITOR='sed -i s/:1.4/:1.5/' kamend edit deploy/web --yes -o json`,
		ValidArgsFunction: c.completer(c.objects),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.edit(cmd.Context(), args) },
	}
	c.addWriteFlags(cmd)
	c.addSelectionFlags(cmd)
	c.addViewFlags(cmd)
	c.addFileFlags(cmd)
	return cmd
}

func (c *cli) edit(ctx context.Context, args []string) error {
	view, err := tidy.ParseView(c.selection.view)
	if err != nil {
		return err
	}
	if c.write.output == "yaml" && !c.write.headless() {
		c.write.output = "" // to kubectl it is the buffer's format
	}
	workspace, err := c.connectToWrite()
	if err != nil {
		return err
	}
	if c.files.given() {
		if c.selection.subresource != "" {
			return errors.New("--subresource goes with a named object, not with -f or -k")
		}
		sources, err := c.loadFiles(ctx, args)
		if err != nil {
			return err
		}
		s, err := workspace.EditFiles(sources)
		if err != nil {
			return err
		}
		return c.carryOut(ctx, s, true)
	}

	targets, err := c.someTargets(ctx, args)
	if err != nil {
		return err
	}
	if !c.write.headless() {
		return c.review(ctx, tui.Edit(targets, view))
	}
	s, err := workspace.Open(ctx, targets, view)
	if err != nil {
		return err
	}
	return c.carryOut(ctx, s, true)
}
