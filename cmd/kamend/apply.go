package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/verdict"
)

func (c *cli) applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply (-f FILE|DIR|- | -k DIR)",
		Short: "Review manifests and push them",
		Long: `Review manifests and push them.

Every document is checked before the first is pushed, and if one is refused, none
is. Namespaces and custom resource definitions go first.`,
		Example: `  kamend apply -f web.yaml
  kamend apply -R -f manifests/ --yes
  kamend apply -k overlays/prod --server-side --field-manager ci`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := c.openFiles(cmd.Context(), c.connectToWrite, args)
			if err != nil {
				return err
			}
			return c.carryOut(cmd.Context(), s, false)
		},
	}
	c.addWriteFlags(cmd)
	c.addFileFlags(cmd)
	return cmd
}

func (c *cli) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff (-f FILE|DIR|- | -k DIR)",
		Short: "Print what applying manifests would change",
		Long: `Print what applying manifests would change, and the findings. Nothing is written.

The exit status is 0 if nothing differs, 1 if something does, and 2 on trouble,
which includes a change that would be refused.`,
		Example: `  kamend diff -f web.yaml
  kamend diff -f manifests/ --strategy server-side --field-manager ci`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			const different = 1
			s, err := c.openFiles(cmd.Context(), c.connect, args)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			batch, err := s.Batch(ctx, c.options)
			if err != nil {
				return err
			}
			judge := push.Plans.Try
			if c.write.readOnly {
				judge = push.Plans.Preview
			}
			for _, t := range judge(batch.Prepare(ctx), ctx).Trials {
				switch {
				case t.Outcome != verdict.OK:
					c.status = exitTrouble
				case len(t.Diff(false).Changes) > 0:
					c.status = max(c.status, different)
				default:
					continue
				}
				fmt.Print(c.trialText(t))
			}
			return nil
		},
	}
	c.addStrategyFlags(cmd)
	c.addFileFlags(cmd)
	return cmd
}

func (c *cli) openFiles(ctx context.Context, connect func() (edit.Workspace, error), args []string) (*edit.Session, error) {
	workspace, err := connect()
	if err != nil {
		return nil, err
	}
	sources, err := c.loadFiles(ctx, args)
	if err != nil {
		return nil, err
	}
	return workspace.Apply(sources)
}
