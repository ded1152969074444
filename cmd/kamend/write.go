package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/tui"
)

// connectToWrite is connect for a command that needs a review or a flag in its place.
func (c *cli) connectToWrite() (edit.Workspace, error) {
	workspace, err := c.connect()
	if err == nil && !c.write.headless() && !isTerminal(os.Stdout) {
		err = errors.New("there is no terminal for the review; pass --yes to push without one, or --dry-run")
	}
	return workspace, err
}

// carryOut takes a session to its end, on the screen or without one.
func (c *cli) carryOut(ctx context.Context, s *edit.Session, editFirst bool) error {
	if !c.write.headless() {
		return c.review(ctx, tui.Session(s, editFirst))
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer func() {
		for _, notice := range s.Close() {
			c.tell(notice)
		}
	}()
	if editFirst {
		if err := c.runEditor(ctx, s); err != nil {
			return edit.Refusal(err.Error())
		}
	}
	intents, err := s.Intents(ctx)
	if err != nil {
		return c.reportUnread(s, err)
	}
	plans := push.PrepareAll(ctx, intents)
	if c.write.dry() {
		c.dryRun(ctx, s, plans)
		return nil
	}
	trials := c.judge(ctx, plans, false)
	for i, t := range trials {
		trials[i] = c.consent(t)
	}
	c.showTrials(trials)
	c.report(s, trials, s.Push(ctx, trials, c.tell), nil)
	return nil
}

func (c *cli) review(ctx context.Context, start tui.Start) error {
	options := c.screenOptions()
	options.Done = func(results []push.Result) { c.status = exitStatus(results, false) }
	return tui.Run(ctx, options, start)
}

func (c *cli) runEditor(ctx context.Context, s *edit.Session) error {
	if notice := s.Notice(); notice != "" {
		c.tell(notice)
	}
	cmd, err := s.Editor(nil)
	if err != nil {
		return err
	}
	// Standard output is for the report alone.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	if slices.Contains(c.files.paths, "-") {
		if tty, err := os.Open("/dev/tty"); err == nil {
			defer func() { _ = tty.Close() }()
			cmd.Stdin = tty
		}
	}
	if _, err = s.Edited(edit.RunEditor(ctx, cmd)); err != nil {
		return fmt.Errorf("%w, so nothing was pushed", err)
	}
	return ctx.Err()
}

// judge tries the chosen strategy, or with offline set only previews it.
func (c *cli) judge(ctx context.Context, plans []*push.Plan, offline bool) []*push.Trial {
	if offline {
		return push.PreviewAll(plans, c.options)
	}
	return push.TryAll(ctx, plans, c.options)
}

func (c *cli) dryRun(ctx context.Context, s *edit.Session, plans []*push.Plan) {
	var wg sync.WaitGroup
	var others [][]*push.Trial
	if c.write.dryRun == dryServer {
		others = make([][]*push.Trial, len(push.Strategies))
		for i, strategy := range push.Strategies {
			o := c.options
			o.Strategy, o.UsualStrategy = strategy, ""
			wg.Go(func() { others[i] = push.TryAll(ctx, plans, o) })
		}
	}
	trials := c.judge(ctx, plans, c.write.dryRun == dryClient)
	wg.Wait()
	results, alternatives := make([]push.Result, len(trials)), make([][]push.Alternative, len(trials))
	for i, t := range trials {
		results[i] = t.Unpushed()
		for _, other := range others {
			alternatives[i] = append(alternatives[i], push.Alternative{Name: other[i].Strategy, Outcome: other[i].Outcome, Reason: other[i].Reason})
		}
	}
	s.Settle(results)
	c.showTrials(trials)
	c.report(s, trials, results, alternatives)
}

// consent refuses what the review would have asked about, unless a flag answers.
func (c *cli) consent(t *push.Trial) *push.Trial {
	w, context := c.write, c.client.Info.Context
	switch {
	case t.Unchanged || t.Outcome != push.OK:
	case w.confirmContext != "" && w.confirmContext != context:
		return t.Refuse(finding.Forbidden, fmt.Sprintf("The context is %s, not %s as --confirm-context says.", context, w.confirmContext)).Trial
	case w.confirmContext == "" && c.config.Protects(context):
		return t.Refuse(finding.Forbidden, fmt.Sprintf("The context %s is protected. Pass --confirm-context %s.", context, context)).Trial
	case t.IsCopy() && !w.copy:
		return t.Refuse(finding.Copy, "If the new name or namespace is no typo, pass --copy.").Trial
	case t.LosesData() && !w.allowDataLoss:
		return t.Refuse(finding.Deletes, "Stored data goes with this object. If that is meant, pass --allow-data-loss.").Trial
	}
	return t
}

// reportUnread accounts for a buffer that gave no change: it was cancelled, or is at fault.
func (c *cli) reportUnread(s *edit.Session, err error) error {
	status, findings := push.Unchanged, []finding.Finding{}
	var syntax *manifest.Error
	switch {
	case errors.As(err, &syntax) && !syntax.Limit:
		status, findings, c.status = push.Refused, append(findings, push.SyntaxFinding(syntax)), exitRefused
		c.tell("kamend: the buffer cannot be read: " + syntax.Error())
	case errors.Is(err, edit.ErrUnchanged), errors.Is(err, edit.ErrEmpty):
		c.tell("Cancelled: " + err.Error() + ".")
	default:
		return err
	}
	if c.write.output == "" {
		return nil
	}
	o := c.options.Filled()
	for _, ref := range s.Objects() {
		report := push.Report{
			Object: ref, Result: status, Action: push.Updating, Strategy: o.Strategy, FieldManager: o.Manager, Changes: []push.Change{}, Findings: findings,
		}
		if status == push.Refused {
			report.Draft = s.DraftID()
		}
		printJSON(report, "")
	}
	return nil
}
