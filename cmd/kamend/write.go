package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/tui"
	"github.com/kamend/kamend/views"
)

// carryOut takes a session to its end, on the screen or without one.
func (c *cli) carryOut(ctx context.Context, s *edit.Session, editFirst bool) error {
	if !c.write.headless() {
		return c.review(ctx, tui.Session(s, editFirst))
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	defer c.closeSession(s)
	if editFirst {
		if err := c.runEditor(ctx, s); err != nil {
			return edit.Refusal(err.Error())
		}
	}
	batch, err := s.Batch(ctx, c.options)
	if err != nil {
		return c.reportUnread(s, err)
	}
	plans, _ := edit.Prepare(ctx, batch, edit.Preparation{RestartUsers: c.write.restartUsers, Pause: c.write.pause, OnlyReads: c.write.dryRun == dryClient})
	if c.write.dry() {
		c.dryRun(ctx, s, plans)
		return nil
	}
	review := plans.Try(ctx)
	c.showReview(review)
	results := c.pushReview(ctx, s, review)
	c.status = exitStatus(results, true)
	lines := c.report(s, results, nil)
	for _, line := range views.PauseLines(results, c.client.Info.FlagsFor) {
		c.tell(line)
	}
	if c.waiting.waits() {
		followed := push.Hotfixes(results)
		for i, p := range c.followPush(ctx, s, results) {
			lines[slices.IndexFunc(results, func(r push.Result) bool { return r.Trial == followed[i].Trial })].Rollout = &p.Rollout
		}
	}
	c.printReport(lines)
	return nil
}

func (c *cli) closeSession(s *edit.Session) {
	for _, notice := range s.Close() {
		c.tell(notice)
	}
}

// pushReview pushes with the consent of the flags. A push that has begun is better
// finished than cut short by a hang-up, so only ctrl+c stops it at once.
func (c *cli) pushReview(ctx context.Context, s *edit.Session, review push.Review) []push.Result {
	const patience = 10 * time.Second
	pushing, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt)
	defer stop()
	if ctx.Err() != nil {
		stop()
	}
	defer context.AfterFunc(ctx, func() { time.AfterFunc(patience, stop) })()
	return s.Push(pushing, review, c.consent(review), c.tell)
}

func (c *cli) review(ctx context.Context, start tui.Start) error {
	results, err := tui.Run(ctx, c.screenOptions(), start)
	c.status = exitStatus(results, false)
	return err
}

func (c *cli) screenOptions() tui.Options {
	return tui.Options{
		Client: c.client, Keys: c.config.Keys, Theme: c.config.Theme(), Protected: c.config.Protects,
		Push: c.options, ShowSecrets: c.write.showSecrets, RestartUsers: c.write.restartUsers, Pause: c.write.pause,
	}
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

// reportUnread accounts for a buffer that gave no change: it was cancelled, or is at fault.
func (c *cli) reportUnread(s *edit.Session, err error) error {
	status, findings := report.Unchanged, []finding.Finding{}
	var syntax *manifest.Error
	var asked *edit.Asked
	switch {
	case errors.As(err, &asked):
		question := intent.SyntaxFinding(&manifest.Error{Line: asked.Line, Message: "a bare ? asks for help; put it in quotes if it is a value"})
		status, findings, c.status = report.Refused, append(findings, question), exitRefused
		fmt.Fprintln(os.Stderr, asked.Answers)
		c.tell("kamend: " + asked.Error() + ", so nothing was pushed. The answer is above, and in the draft.")
	case errors.As(err, &syntax) && !syntax.Limit:
		status, findings, c.status = report.Refused, append(findings, intent.SyntaxFinding(syntax)), exitRefused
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
		line := report.New(ref, status, intent.Updating, o, report.Diff{Findings: findings})
		if status == report.Refused {
			line.Draft = s.DraftID()
		}
		printJSON(line, "")
	}
	return nil
}
