package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/backport"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

type backportFlags struct {
	backport.Request
	batch, yes, dryRun, allowOthers bool
	output                          string
}

func (c *cli) backportCommand() *cobra.Command {
	var f backportFlags
	cmd := &cobra.Command{
		Use:   "backport (ID | TYPE/NAME | -f FILE|-) [--to DIR]",
		Short: "Write a pushed change into the files that it came from",
		Long: `Find the object's source under a folder, show the diff of the files, and write
them when told. The source may be plain manifests, a kustomize overlay or a Helm
release. It is rendered before and after, and the change must come out as pushed.
Nothing is committed.

TYPE/NAME takes that object's latest push. With -f, no cluster is needed: the file
has lines of the report, or of history -o json. With no folder, backport says where
the source is, as far as the cluster knows.`,
		Example: `  kamend backport deploy/web                     where is its source?
  kamend backport deploy/web --to ~/src/shop
  kamend backport deploy/web --to chart --values prod.yaml
  ssh bastion kamend history deploy/web -o json | kamend backport -f - --to .`,
		ValidArgsFunction: c.completer(records),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.checkBackport(&f, args); err != nil {
				return err
			}
			// A signal must not leave the temporary copies of the files behind.
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			var err error
			if f.Pushes, err = c.pushesToBackport(ctx, args, f); err != nil {
				return err
			}
			if f.Dir == "" {
				return c.printOrigins(ctx, args, f)
			}
			return c.backport(ctx, f)
		},
	}
	flags := cmd.Flags()
	c.addRecordedFlag(cmd)
	flags.StringVar(&f.Dir, "to", "", "the `DIR` with the source: a checkout, an overlay, a chart or one file")
	flags.StringArrayVar(&f.Values, "values", nil, "the values `FILE` of a Helm release; repeats, in helm's order")
	flags.StringVar(&f.Chart, "chart", "", "the chart's folder or archive, as a `PATH`, if it is not under DIR")
	flags.StringVar(&f.Release, "release", "", "the Helm release's `NAME`, if kamend cannot tell")
	flags.StringVar(&f.Namespace, "source-namespace", "", "the `NAME` that the source gives the namespace, if a later step changes it")
	flags.BoolVar(&f.batch, "batch", false, "also take all that was pushed with it")
	flags.BoolVar(&f.AllEarlier, "all", false, "also take the earlier pushes to the object that the source lacks")
	flags.BoolVar(&f.Overwrite, "overwrite", false, "take the pushed value where the source has moved on")
	flags.BoolVar(&f.yes, "yes", false, "write the files without asking")
	flags.BoolVar(&f.allowOthers, "allow-other-changes", false, "with --yes: write even if more would change than was pushed")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the diff, and write nothing")
	flags.StringVarP(&f.output, "output", "o", "", "`json` prints the result as one line")
	_ = cmd.MarkFlagDirname("to")
	return cmd
}

func (c *cli) checkBackport(f *backportFlags, args []string) error {
	if f.Dir == "" && f.Values != nil && f.Chart != "" {
		f.Dir = filepath.Dir(f.Values[len(f.Values)-1])
	}
	switch output := f.output; {
	case (len(args) > 0) == c.files.given():
		return errors.New("name one push by its ID or as TYPE/NAME, or give recorded changes with -f FILE or -f -")
	case c.files.given() && (f.batch || f.AllEarlier):
		return errors.New("--batch and --all go with an ID or TYPE/NAME; every line of a file is taken")
	case output != "" && output != "json":
		return fmt.Errorf("-o is json, not %q", output)
	case f.Dir == "" && (f.yes || f.Values != nil || f.Chart != ""):
		return errors.New("name the folder with the source, with --to DIR")
	case f.Dir != "" && output != "" && !f.yes && !f.dryRun:
		return errors.New("-o json goes with --yes or --dry-run")
	}
	return nil
}

// pushesToBackport needs a kubeconfig only to resolve TYPE/NAME.
func (c *cli) pushesToBackport(ctx context.Context, args []string, f backportFlags) (backport.Pushes, error) {
	switch {
	case c.files.given():
		changes, err := readRecorded(c.files.paths)
		return backport.OfLines(changes), err
	case isType(args):
		return backport.OfHistory(store.Open(), args[0], f.batch)
	case f.Dir == "":
		return backport.Pushes{}, nil // an object has a source whether or not it was pushed
	}
	workspace, err := c.connect()
	if err != nil {
		return backport.Pushes{}, err
	}
	ref, err := c.optionalRef(ctx, args)
	if err != nil {
		return backport.Pushes{}, err
	}
	workspace.History().Settle(ctx)
	return backport.OfObject(workspace.History(), *ref, f.batch)
}

// backportReport is the JSON of a backport. Scripts rely on it: fields are only added.
type backportReport struct {
	// Result is written, previewed, unchanged or refused.
	Result  string           `json:"result"`
	Message string           `json:"message,omitempty"`
	Places  []backport.Place `json:"places,omitempty"`
	Files   []string         `json:"files,omitempty"`
	Flags   []string         `json:"flags,omitempty"`
	Others  []backport.Move  `json:"others,omitempty"`
	Notes   []string         `json:"notes,omitempty"`
	Left    []backport.Step  `json:"left,omitempty"`
}

func (c *cli) backport(ctx context.Context, f backportFlags) error {
	if err := c.loadConfig(); err != nil {
		return err
	}
	plan, err := backport.Prepare(ctx, f.Request)
	var r backportReport
	if err == nil {
		r = backportReport{Places: plan.Places, Files: plan.Files(), Flags: plan.Flags, Others: plan.Others, Notes: plan.AllNotes()}
		if f.output == "" {
			fmt.Print(views.DiffsText(views.BackportDiffs(plan, "To take that too, pass --all."), c.printTheme()))
		}
		r.Result, err = c.writeBackport(ctx, plan, f)
	}
	_, isRefused := errors.AsType[backport.Refusal](err)
	switch {
	case isRefused:
		r.Result, r.Message, c.status = "refused", err.Error(), exitRefused
		c.tell("kamend: " + r.Message)
	case err != nil:
		return err
	case r.Result != "previewed" || r.Files == nil:
		r.Left = plan.Left(c.flagsFor)
	}
	c.printBackport(r, f)
	return nil
}

func (c *cli) writeBackport(ctx context.Context, plan *backport.Plan, f backportFlags) (result string, err error) {
	switch {
	case plan.Others != nil && f.yes && !f.dryRun && !f.allowOthers:
		return "", backport.Refusal("More would change than was pushed, so no file is changed. If that is meant, pass --allow-other-changes.")
	case plan.Files() == nil && plan.Flags == nil:
		return "unchanged", nil
	case f.dryRun, plan.Files() == nil:
		return "previewed", nil
	case !f.yes:
		question := "Write " + text.List(plan.Files())
		if plan.Others != nil {
			question += ", although more would change than was pushed"
		}
		if err := confirm(ctx, question+"?"); err != nil {
			return "", err
		}
	}
	return "written", plan.Write()
}

func (c *cli) printBackport(r backportReport, f backportFlags) {
	if f.output != "" {
		printJSON(r, "")
		return
	}
	lines := views.Steps(r.Left)
	switch {
	case r.Result == "written":
		lines = slices.Insert(lines, 0, views.Text(views.Plain, "Wrote "+text.List(r.Files)+"."))
	case r.Result == "previewed" && r.Files != nil:
		lines = []views.Line{views.Text(views.Plain, "This was a dry run, so no file is changed.")}
	}
	c.printLines(lines)
}

// flagsFor leads a printed command to a namespace, and to the cluster if there is a connection.
func (c *cli) flagsFor(namespace string) string {
	switch {
	case c.client != nil:
		return c.client.Info.FlagsFor(namespace)
	case namespace == "":
		return ""
	}
	return " -n " + text.Shell(namespace)
}
