package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/views"
)

// overlapScreen asks, for each field of one object that two writers changed, whose value to keep.
type overlapScreen struct {
	flow *flow
	// object is the plan's index in the review, and at that of the overlap in question.
	object, at int
	plan       *push.Plan
	// answers has the choices so far.
	answers intent.Answers
	// seen is set once the overlap has been drawn.
	seen  bool
	pager views.Pager
}

// overlapping returns the index of the first object with an overlap, or -1.
func (f *flow) overlapping() int {
	return slices.IndexFunc(f.shown, func(t *push.Trial) bool { return len(t.Plan.Overlaps) > 0 })
}

func (f *flow) settleOverlaps() {
	if i := f.overlapping(); i >= 0 && f.app.top() == f {
		s := &overlapScreen{flow: f, object: i, plan: f.shown[i].Plan, answers: f.shown[i].Plan.Item.Answers}
		s.lay()
		f.app.open(s)
	}
}

func (s *overlapScreen) lay() {
	s.pager.SetLines(views.Overlap(report.Overlap(s.plan.Ref, s.plan.Overlaps[s.at], s.flow.revealed)))
	s.pager.ScrollTo(0)
}

func (s *overlapScreen) drawn() { s.seen = true }

func (s *overlapScreen) scope() keymap.Scope { return s.pager.Scope(keymap.Overlap) }

func (s *overlapScreen) press(action keymap.Action, key tea.KeyMsg) {
	if s.pager.Press(action, key) {
		return
	}
	switch f := s.flow; action {
	case keymap.Mine:
		s.take(s.plan.Overlaps[s.at].Mine)
	case keymap.Theirs:
		s.take(s.plan.Overlaps[s.at].Theirs)
	case keymap.Reveal:
		f.revealed = !f.revealed
		f.drawDiffs()
		s.lay()
	case keymap.Edit:
		f.app.close(s)
		f.editAgain()
	case keymap.Back:
		f.app.close(s)
	}
}

func (s *overlapScreen) take(v change.Value) {
	if !s.seen {
		return
	}
	s.answers, s.seen = s.answers.Choose(s.plan.Overlaps[s.at], v), false
	if s.at++; s.at < len(s.plan.Overlaps) {
		s.lay()
		return
	}
	s.flow.app.close(s)
	s.flow.amend(s.object, s.answers)
}

func (s *overlapScreen) page(width, height int) views.Page {
	p := s.pager.Page(width, height)
	p.Title = views.Text(views.Muted, fmt.Sprintf("Overlap %d of %d in ", s.at+1, len(s.plan.Overlaps))).Add(views.Bold, s.plan.Ref.String())
	actions := []keymap.Action{keymap.Accept, keymap.Mine, keymap.Theirs}
	if s.flow.session.CanEdit() {
		actions = append(actions, keymap.Edit)
	}
	if s.plan.Ref.Type() == "Secret" {
		actions = append(actions, keymap.Reveal)
	}
	p.Hints = s.flow.app.Keys.Hints(s.scope(), append(actions, keymap.Back)...)
	return p
}
