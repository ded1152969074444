package chart

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
)

// contest keeps the best of the proposals for one target.
type contest struct {
	search
	now    trial
	target target
	tried  map[string]bool
	best   *trial
	// refusal is why the likeliest proposal that failed did so.
	refusal error
}

func (c *contest) hold(ctx context.Context, proposals []proposal) {
	var fresh []proposal
	for _, p := range proposals {
		if len(fresh) == maxTrials {
			break
		}
		if id := string(manifest.Print(p.values)); !c.tried[id] {
			c.tried[id], fresh = true, append(fresh, p)
		}
	}
	// The first is usually right, so it is rendered alone.
	for size := 1; len(fresh) > 0 && !c.isWon(); size = 4 {
		batch := fresh[:min(size, len(fresh))]
		fresh = fresh[len(batch):]
		for i, t := range parallel.Map(batch, func(p proposal) trial { return c.render(ctx, p) }) {
			c.judge(t, batch[i])
		}
	}
}

func (c *contest) render(ctx context.Context, p proposal) trial {
	r, err := c.now.release.with(p.values)
	if err != nil {
		return trial{err: err}
	}
	return c.try(ctx, r)
}

func (c *contest) judge(t trial, p proposal) {
	switch {
	case t.err != nil:
		// Broken YAML tells of a bad guess, and not of a rule of the chart.
		if c.refusal == nil && p.doubt <= likely && p.knob.shape() < flip && !strings.Contains(t.err.Error(), "YAML parse error") {
			c.refusal = fmt.Errorf("The change to %s needs a new value for %s, but %w.", c.place(), text.Safe(flagName(p.knob.path)), t.err)
		}
	case t.distance() >= c.now.distance(), t.repeatedKeys() > c.now.repeatedKeys():
	case c.best == nil, slices.Compare(c.faults(t), c.faults(*c.best)) < 0:
		c.best = &t
	}
}

// faults are those of a trial, the gravest first.
func (c *contest) faults(t trial) []int {
	unfinished := 0
	if t.lacks(c.target.Difference) {
		unfinished = 1
	}
	return []int{unfinished, len(t.fit.Others), t.distance()}
}

// isWon reports whether a proposal has made the change and moved nothing else.
func (c *contest) isWon() bool {
	return c.best != nil && !c.best.lacks(c.target.Difference) && len(c.best.fit.Others) <= len(c.now.fit.Others)
}

func (c *contest) place() string {
	return text.Safe(fmt.Sprintf("%s of %s", c.target.Path, c.target.Object))
}

func (c *contest) whyNot(found trace, gaveUp bool) error {
	t := c.target
	reaching := text.Safe(text.List(found.reaching(t.Path)))
	template := text.Safe(t.template)
	switch {
	case c.refusal != nil:
		return errors.New(secret.Scrub(c.refusal.Error(), slices.DeleteFunc(objectsOf(c.now.documents), func(o object.Object) bool { return !secret.Is(o) })...))
	case t.have == nil:
		return fmt.Errorf("No value was found that adds %s. Add a template for it to the chart.", text.Safe(t.Object.String()))
	case t.Path == nil:
		return fmt.Errorf("No value was found that removes %s. It comes from the template %s.", text.Safe(t.Object.String()), template)
	case len(t.gone)+len(t.come) == 0 && !t.Added && !t.Removed:
		return fmt.Errorf("The template %s prints %s in another order than was pushed, and no value changes that order.", template, c.place())
	case found.gates != nil:
		return fmt.Errorf("The template %s leaves out %s because of %s. Change that by hand, if the chart is to set the field.", template, c.place(), text.Safe(text.List(found.gates)))
	case reaching != "":
		return fmt.Errorf("No setting of %s was found that makes the change to %s. Set it by hand, or change the template %s.", reaching, c.place(), template)
	case gaveUp:
		return fmt.Errorf("No value for %s was found in %d renderings. See the template %s for what sets it.", c.place(), maxProbes, template)
	}
	return fmt.Errorf("No value of the chart makes the change to %s. Make it in the template %s.", c.place(), template)
}
