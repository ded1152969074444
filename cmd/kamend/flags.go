package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/cmd/internal/config"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
)

// The values of --dry-run.
const (
	// dryBare is --dry-run with no value: the server's, but not on an aggregated API.
	dryBare   = "auto"
	dryServer = "server"
	dryClient = "client"
	dryNone   = "none"
)

type writeFlags struct {
	strategy, manager, cascade, dryRun, output, confirmContext         string
	serverSide, force, yes, copy, allowDataLoss, showSecrets, readOnly bool
	restartUsers, pause                                                bool
}

// addStrategyFlags adds the flags that decide what a push would do.
func (c *cli) addStrategyFlags(cmd *cobra.Command) {
	w, f := &c.write, cmd.Flags()
	f.StringVar(&w.strategy, "strategy", "", "`NAME`: auto, patch, server-side, client-side, replace or recreate")
	f.BoolVar(&w.serverSide, "server-side", false, "short for --strategy server-side")
	f.StringVar(&w.manager, "field-manager", "", "the `NAME` that the change is recorded under (default kamend)")
	f.BoolVar(&w.force, "force-conflicts", false, "take fields from other managers")
	f.StringVar(&w.cascade, "cascade", "", "for delete and recreate, `MODE`: background (default), foreground or orphan")
	f.BoolVar(&w.showSecrets, "show-secrets", false, "print Secret values, which are otherwise masked")
	f.BoolVar(&w.readOnly, "read-only", false, "send no write, not even a dry run")
}

// addWriteFlags adds the flags of every command that writes.
func (c *cli) addWriteFlags(cmd *cobra.Command) {
	c.addStrategyFlags(cmd)
	w, f := &c.write, cmd.Flags()
	f.BoolVar(&w.yes, "yes", false, "no screen: check, print, push")
	f.StringVar(&w.dryRun, "dry-run", "", "no screen: check and print; `MODE` client sends only reads, and server also asks aggregated APIs")
	f.Lookup("dry-run").NoOptDefVal = dryBare
	f.StringVarP(&w.output, "output", "o", "", "with --yes or --dry-run, `json` prints one report a line")
	f.BoolVar(&w.pause, "pause", false, "keep Argo CD, Flux or KEDA from reverting this change")
	f.BoolVar(&w.restartUsers, "restart-users", false, "also restart the workloads that use a ConfigMap or Secret that changes")
	f.BoolVar(&w.copy, "copy", false, "with --yes: a new name or namespace in the buffer is meant")
	f.StringVar(&w.confirmContext, "confirm-context", "", "with --yes: the `NAME` of a context that the config protects")
	f.BoolVar(&w.allowDataLoss, "allow-data-loss", false, "with --yes: may delete a Namespace, CRD, claim or volume")
	c.addWaitFlags(cmd, "with --yes: follow the result until it is healthy or fails")
	f.BoolVar(&c.waiting.undoOnFailure, "undo-on-failure", false, "with --yes: wait, and if the result fails, undo all that was pushed")
}

type waitFlags struct {
	wait, undoOnFailure bool
	timeout             time.Duration
}

func (c *cli) addWaitFlags(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVar(&c.waiting.wait, "wait", false, usage)
	cmd.Flags().DurationVar(&c.waiting.timeout, "timeout", 0, "stop waiting after this `TIME`, such as 90s (default 10m)")
}

func (w waitFlags) waits() bool          { return w.wait || w.undoOnFailure }
func (w waitFlags) limit() time.Duration { return cmp.Or(w.timeout, defaultTimeout) }

func (w waitFlags) check() error {
	switch {
	case w.timeout < 0:
		return fmt.Errorf("--timeout is a time such as 90s, not %s", w.timeout)
	case w.timeout > 0 && !w.waits():
		return errors.New("--timeout limits --wait; pass that too, or use --request-timeout for a single request")
	}
	return nil
}

func (w writeFlags) dry() bool      { return w.dryRun != "" && w.dryRun != dryNone }
func (w writeFlags) headless() bool { return w.yes || w.dry() }

func (w writeFlags) options(cfg config.Config) (strategy.Options, error) {
	o := strategy.Options{Manager: w.manager, UsualManager: cfg.FieldManager, Force: w.force, Cascade: strategy.Cascade(w.cascade)}
	name := w.strategy
	if w.serverSide {
		name = cmp.Or(name, string(strategy.ServerSide))
	}
	if name == "" {
		o.UsualStrategy = strategy.Name(cfg.Strategy)
	}
	var err error
	o.Strategy, err = strategy.Parse(cmp.Or(name, cfg.Strategy))
	switch {
	case err != nil:
		return o, err
	case w.serverSide && o.Strategy != strategy.ServerSide:
		return o, fmt.Errorf("--server-side contradicts --strategy %s", w.strategy)
	case w.cascade != "" && !slices.Contains(strategy.Cascades, o.Cascade):
		return o, fmt.Errorf("--cascade is background, foreground or orphan, not %q", w.cascade)
	case !slices.Contains([]string{"", dryBare, dryServer, dryClient, dryNone}, w.dryRun):
		return o, fmt.Errorf("--dry-run is server or client, not %q", w.dryRun)
	case w.output != "" && w.output != "json":
		return o, fmt.Errorf("-o is json, not %q", w.output)
	case w.output != "" && !w.headless():
		return o, errors.New("-o json needs --yes or --dry-run")
	}
	return o, strategy.CheckManager(w.manager)
}

type selectionFlags struct {
	allNamespaces, all                bool
	labels, fields, view, subresource string
}

func (c *cli) addSelectionFlags(cmd *cobra.Command) {
	s, f := &c.selection, cmd.Flags()
	f.BoolVarP(&s.allNamespaces, "all-namespaces", "A", false, "look in all namespaces")
	f.StringVarP(&s.labels, "selector", "l", "", "only objects with these `LABELS`, such as app=web")
	f.StringVar(&s.fields, "field-selector", "", "only objects with these `FIELDS`, such as status.phase=Running")
}

func (c *cli) addAllFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.selection.all, "all", false, "every object of the type is meant")
}

func (c *cli) addViewFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.selection.view, "view", string(tidy.Clean), "the `VIEW`: clean, defaults or raw")
	cmd.Flags().StringVar(&c.selection.subresource, "subresource", "", "the `NAME` of a subresource: status, scale, or resize for a Pod's resources")
}

func (c *cli) query() cluster.Query {
	q := cluster.Query{Namespace: c.client.Info.Namespace, Labels: c.selection.labels, Fields: c.selection.fields}
	if c.selection.allNamespaces {
		q.Namespace = ""
	}
	return q
}
