package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
)

func (c *cli) statusCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "status (TYPE/NAME... | TYPE[,TYPE] [NAME...])",
		Short: "Say whether objects are healthy, and if not, why",
		Long: `Say whether objects are healthy, and if not, why: the reason of a failing Pod, its
warnings, and the end of its log.

The exit status is 0 if all are healthy, and 4 if any is not.`,
		Example: `  kamend status deploy/web
  kamend status deploy,sts -A
  kamend status deploy/web --wait --timeout 2m -o json`,
		ValidArgsFunction: c.completer(c.objects),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.showStatus(cmd.Context(), args, format) },
	}
	c.addSelectionFlags(cmd)
	c.addWaitFlags(cmd, "wait until all are healthy, or one fails")
	cmd.Flags().StringVarP(&format, "output", "o", "", "`json` prints one object a line")
	return cmd
}

func (c *cli) showStatus(ctx context.Context, args []string, format string) error {
	if format != "" && format != "json" {
		return fmt.Errorf("-o is json, not %q", format)
	}
	if _, err := c.connect(); err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	targets, err := c.someTargets(ctx, args)
	if err == nil && !isType(args) {
		err = c.checkExist(ctx, targets)
	}
	if err != nil {
		return err
	}
	var all []follow.Progress
	if c.waiting.wait {
		all, _ = c.wait(ctx, follow.Objects(targets...))
	} else if all, err = follow.Look(ctx, c.client, follow.Objects(targets...)); err != nil {
		return err
	}
	c.status = healthStatus(all)
	if format == "" {
		c.printProgress(all)
		return nil
	}
	for _, p := range all {
		printJSON(struct {
			Object  object.Ref     `json:"object"`
			Rollout report.Rollout `json:"rollout"`
		}{p.Ref, p.Rollout}, "")
	}
	return nil
}

// checkExist tells a misspelled name from an object that is deleted while it is watched.
func (c *cli) checkExist(ctx context.Context, targets []cluster.Target) error {
	var g errgroup.Group
	g.SetLimit(cluster.MaxInFlight)
	for _, t := range targets {
		g.Go(func() error {
			_, err := c.client.Get(ctx, t)
			return err
		})
	}
	return g.Wait()
}
