package follow

import (
	"time"

	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/report"
)

// clock measures how long each of an object's faults has held.
type clock struct {
	// trustsCluster dates a fault by the cluster's word, until the first whole
	// reading. A fault that appears later is dated by when it is seen.
	trustsCluster bool
	// began is keyed by health.Problem.Key.
	began map[string]time.Time
	// pausedAt is when the link was lost, or zero.
	pausedAt time.Time
}

func (c *clock) pause(now time.Time) {
	if c.pausedAt.IsZero() {
		c.pausedAt = now
	}
}

// advance starts the time of each new fault, and forgets those that have ended.
// A fault that eases to a delay, as between two crashes, keeps its time.
func (c *clock) advance(problems []health.Problem, now time.Time) {
	var paused time.Duration
	if !c.pausedAt.IsZero() {
		paused, c.pausedAt = now.Sub(c.pausedAt), time.Time{}
	}
	began := map[string]time.Time{}
	for _, p := range problems {
		switch earlier, known := c.began[p.Key]; {
		case known:
			began[p.Key] = earlier.Add(paused)
		case p.Weight != health.Fault:
		case c.trustsCluster && !p.Since.IsZero() && p.Since.Before(now):
			began[p.Key] = p.Since
		default:
			began[p.Key] = now
		}
	}
	c.began = began
}

// weigh sets the verdict of p from its status.
func (c *clock) weigh(p *Progress, now time.Time) {
	problems := p.Status.Problems
	c.advance(problems, now)
	c.trustsCluster = c.trustsCluster && !p.Whole
	p.Rollout = report.Rollout{State: report.Progressing, Message: p.Status.Progress}
	if p.Status.Done {
		p.State = report.Healthy
	}
	if len(problems) == 0 {
		return
	}
	p.Reason, p.Message, p.Held = problems[0].Reason, problems[0].Message, problems[0].Weight == health.Hold
	for _, problem := range problems {
		left := health.Patience - now.Sub(c.began[problem.Key])
		switch {
		case problem.Weight == health.Final, problem.Weight == health.Fault && left <= 0:
			p.State, p.FailsIn = report.Unhealthy, 0
			return
		case problem.Weight == health.Fault && p.Reason != health.Stuck && (p.FailsIn == 0 || left < p.FailsIn):
			p.FailsIn = left
		}
	}
}
