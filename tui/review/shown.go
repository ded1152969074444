package review

import (
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/strategy"
)

// shown is a review as it is on the screen. It does not change once it is made.
type shown struct {
	push.Review
	// checked is set if this is the dry run of the options that are chosen now.
	checked bool
	// results are set if it was pushed, and that did not go through.
	results []push.Result
}

func (s *shown) findings() (all []finding.Finding) {
	for i, t := range s.Trials {
		if s.results != nil {
			all = append(all, s.results[i].Findings()...)
		} else {
			all = append(all, t.Findings...)
		}
	}
	return all
}

func (s *shown) diff(i int, reveal bool) report.Diff {
	if s.results != nil {
		return s.results[i].Diff(reveal)
	}
	return s.Trials[i].Diff(reveal)
}

// overlapping returns the index of the first object with an overlap, or -1.
func (s *shown) overlapping() int {
	return slices.IndexFunc(s.Trials, func(t *push.Trial) bool { return len(t.Plan.Overlaps) > 0 })
}

// vanished returns the index of the first object that was deleted or replaced, or -1.
func (s *shown) vanished() int {
	return slices.IndexFunc(s.Trials, func(t *push.Trial) bool { return t.Plan.Gone })
}

// isDeadEnd reports whether the dry run is refused, and the push key has no question that could help.
func (s *shown) isDeadEnd() bool {
	return s.checked && s.results == nil && s.Refused() != nil && s.overlapping() < 0 && s.vanished() < 0
}

// commonStrategy returns the strategy of all trials, or Auto if they differ.
func (s *shown) commonStrategy() strategy.Name {
	first := s.Trials[0].Strategy
	if slices.ContainsFunc(s.Trials, func(t *push.Trial) bool { return t.Strategy != first }) {
		return strategy.Auto
	}
	return first
}

// warningsNotIn returns the warnings and errors that an earlier review of the same batch lacks.
func (s *shown) warningsNotIn(earlier *shown) (unseen []finding.Finding) {
	for i, t := range s.Trials {
		for _, f := range t.Findings {
			same := func(seen finding.Finding) bool {
				return seen.Message == f.Message && seen.Path.String() == f.Path.String()
			}
			if f.Severity != finding.Note && !slices.ContainsFunc(earlier.Trials[i].Findings, same) {
				unseen = append(unseen, f)
			}
		}
	}
	return unseen
}

func (s *shown) hasDiffsOf(earlier *shown) bool {
	return slices.EqualFunc(s.Trials, earlier.Trials, func(now, then *push.Trial) bool {
		if now == then {
			return true
		}
		a, b := now.Diff(true), then.Diff(true)
		return now.Action == then.Action && object.Equal(a.Before, b.Before) && object.Equal(a.After, b.After)
	})
}
