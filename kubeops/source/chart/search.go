package chart

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/source"
)

const (
	// shortList is how many of the likeliest knobs are probed before all the others.
	shortList = 12
	// maxTrials bounds the proposals that are rendered after each round of probes.
	maxTrials = 24
)

// search changes a release's values, for one difference at a time, until it renders a goal.
type search struct {
	goal     source.Goal
	steady   *steady
	mentions map[string]mention
}

// trial is a release with how it renders.
type trial struct {
	release   release
	documents []document
	fit       source.Fit
	err       error
}

// distance counts 2 for each scalar or line that is not yet as wanted, and 1 where only the order is wrong.
func (t trial) distance() (n int) {
	for _, d := range t.fit.Missing {
		if d.Path == nil {
			n += 1_000_000 // more than any object that is there can lack
		}
		gone, come := changedAtoms(d)
		n += max(1, 2*len(gone), 2*len(come))
	}
	return n
}

func (t trial) repeatedKeys() (n int) {
	for _, d := range t.documents {
		if d.repeatsKey {
			n++
		}
	}
	return n
}

// lacks reports whether anything is still missing at the place of d.
func (t trial) lacks(d source.Difference) bool {
	return slices.ContainsFunc(t.fit.Missing, func(other source.Difference) bool {
		return other.Object == d.Object && other.Path.Overlaps(d.Path)
	})
}

func (s search) try(ctx context.Context, r release) trial {
	documents, err := s.steady.render(ctx, r)
	return trial{r, documents, s.goal.Fit(objectsOf(documents)), err}
}

// reach returns the trial of r with the values that render the goal.
func reach(ctx context.Context, steady *steady, r release, goal source.Goal) (trial, error) {
	s := search{goal, steady, r.chart.mentions()}
	now := s.try(ctx, r)
	for now.err == nil && len(now.fit.Missing) > 0 {
		var next trial
		var refusal error
		// One difference may be out of reach until another has switched its block on.
		for _, d := range now.fit.Missing[:min(len(now.fit.Missing), 3)] {
			next = s.step(ctx, now, s.target(now, d))
			if refusal = cmp.Or(refusal, next.err); next.err == nil {
				break
			}
		}
		if next.err != nil {
			return now, cmp.Or(ctx.Err(), refusal)
		}
		now = next
	}
	return now, now.err
}

func (s search) target(now trial, d source.Difference) target {
	t := target{Difference: d}
	t.gone, t.come = changedAtoms(d)
	for _, w := range s.goal.Wants {
		if w.Ref() == d.Object {
			t.want = w.Want
		}
	}
	for _, rendered := range slices.Backward(now.documents) {
		if object.RefOf(rendered.object) == d.Object {
			t.have, t.template = rendered.object, rendered.template
		}
	}
	return t
}

// step returns the trial that does most for a target, and moves least else.
func (s search) step(ctx context.Context, now trial, t target) trial {
	if secret.IsRef(t.Object) && !t.Removed && (t.Path == nil || secret.Holds(t.Path)) {
		return trial{err: fmt.Errorf("The change is to the values of %s, and a Secret's values are never written to files.", t.Object)}
	}
	prober, err := newProber(ctx, now.release, t)
	if err != nil {
		return trial{err: err}
	}
	values := now.release.values()
	field, surroundings := t.words()
	c := contest{search: s, now: now, target: t, tried: map[string]bool{string(manifest.Print(values)): true}}
	var found trace
	for _, knobs := range rounds(ranked(knobsOf(values, s.mentions), field, surroundings), t) {
		prober.follow(ctx, knobs, &found)
		if c.hold(ctx, propose(t, found, values)); c.isWon() {
			break
		}
	}
	if c.best == nil {
		return trial{err: c.whyNot(found, prober.spent >= maxProbes)}
	}
	return *c.best
}

// rounds returns the knobs in the order of probing: those whose value is in the old text, those with likely names, and the rest.
func rounds(knobs []knob, t target) [][]knob {
	var inText, rest []knob
	for _, k := range knobs {
		list := asA[[]any](k.value)
		if k.shape() == scalar && t.loses(spell(k.value)) || len(list) > 0 && t.loses(spell(list[len(list)-1])) {
			inText = append(inText, k)
		} else {
			rest = append(rest, k)
		}
	}
	n := min(len(rest), shortList)
	// What goes may be all that a map or a list has, and those are among the likely names.
	if len(t.come) != len(t.gone) {
		return [][]knob{slices.Concat(inText, rest[:n]), rest[n:]}
	}
	return [][]knob{inText, rest[:n], rest[n:]}
}
