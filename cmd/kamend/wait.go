package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

// defaultTimeout is a Deployment's default deadline for progress.
const defaultTimeout = 10 * time.Minute

// wait follows items until they settle or the time-out passes, and tells each new reason as soon as it is seen.
func (c *cli) wait(ctx context.Context, items []follow.Item) (all []follow.Progress, timedOut bool) {
	waiting, cancel := context.WithTimeout(ctx, c.waiting.limit())
	defer cancel()
	type news struct {
		item int
		line string
	}
	told := map[news]bool{}
	all = follow.Wait(waiting, c.client, items, func(all []follow.Progress) {
		for i, p := range views.Progresses(all, time.Now(), "") {
			line := p.Summary()
			if p.Err != nil {
				line = "Still waiting, but " + c.client.Explain(p.Err) + "."
				i = -1 // the link is the same for all
			}
			lines := p.Notes
			if (p.Read || p.Err != nil) && p.State == report.Progressing && !p.Held {
				lines = append(slices.Clip(lines), line)
			}
			for _, line := range lines {
				if !told[news{i, line}] {
					c.tell(line)
				}
				told[news{i, line}] = true
			}
		}
	})
	timedOut = waiting.Err() != nil && ctx.Err() == nil
	for i, p := range all {
		if timedOut && p.State == report.Progressing && !p.Held {
			awaited := "healthy"
			if p.Reason == "Terminating" {
				awaited = "gone"
			}
			all[i].Message = fmt.Sprintf("Not %s after %s. %s", awaited, c.waiting.limit(), p.Message)
		}
	}
	return all, timedOut
}

// followPush waits for what a push brings about, and undoes it if that is asked for and it fails.
// It returns the progress of each of push.Hotfixes.
func (c *cli) followPush(ctx context.Context, s *edit.Session, results []push.Result) []follow.Progress {
	if slices.ContainsFunc(results, func(r push.Result) bool { return !r.Status.Done() }) {
		if c.waiting.undoOnFailure && c.status == exitPartial && ctx.Err() == nil {
			c.undoPush(ctx, s, results, "The batch stopped halfway")
		}
		return nil
	}
	// A pause has no health, and is undone with its hotfix.
	results = push.Hotfixes(results)
	if len(results) == 0 {
		return nil
	}
	all, timedOut := c.wait(ctx, follow.Results(results))
	failed := slices.ContainsFunc(all, func(p follow.Progress) bool { return p.FailsThePush(timedOut) })
	c.status = max(c.status, healthStatus(all))
	if c.write.output == "" {
		c.printProgress(all)
	}
	if !failed || !c.waiting.undoOnFailure || ctx.Err() != nil {
		return all
	}
	var standing []push.Result
	for i, r := range results {
		cleanedUp := r.Before == nil && all[i].Gone
		if all[i].CanBeUndone() && !cleanedUp {
			standing = append(standing, r)
		}
	}
	undone := c.undoPush(ctx, s, standing, "The push has failed")
	for i, p := range all {
		all[i].Undone = slices.ContainsFunc(undone, p.Ref.Same)
		if all[i].Undone && p.Status.Blocker != "" {
			advice := fmt.Sprintf("The undo alone does not heal %s, which waits for its failing Pod. Delete that: kubectl delete pod %s%s",
				p.Ref, text.Shell(p.Status.Blocker), c.client.Info.FlagsFor(p.Ref.Namespace))
			all[i].Message += " " + advice
			c.tell(advice)
		}
	}
	return all
}

func healthStatus(all []follow.Progress) int {
	if slices.ContainsFunc(all, func(p follow.Progress) bool { return p.State != report.Healthy }) {
		return exitUnhealthy
	}
	return exitOK
}

func (c *cli) printProgress(all []follow.Progress) {
	fmt.Print(views.ProgressText(all, c.printTheme(), time.Now()))
}
