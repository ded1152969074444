package review

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/tui/overlap"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// answersMsg has what the user decided where another writer got in the way of one item.
type answersMsg struct {
	item    int
	answers intent.Answers
}

func (msg answersMsg) applyTo(batch push.Batch) push.Batch {
	batch = slices.Clone(batch)
	batch[msg.item].Answers = msg.answers
	return batch
}

func overlapScreen(env screen.Env, s *shown, item int, revealed, canEdit bool) *overlap.Model {
	plan := s.Trials[item].Plan
	return overlap.New(env, overlap.Options{
		Ref: plan.Ref, Overlaps: plan.Overlaps, Answers: plan.Item.Answers, Revealed: revealed, CanEdit: canEdit, Replayed: plan.Replayed,
		Reply: func(answers intent.Answers) tea.Msg { return answersMsg{item, answers} },
	})
}

func vanishedPicker(env screen.Env, s *shown, item int) *picker.Model {
	const goOn = "go on anyway"
	plan := s.Trials[item].Plan
	return picker.New(env, picker.Options{
		Title: plan.Ref.String() + " is not the object that you saw", Label: "choose: ",
		Rows: []views.Choice{
			{Value: "go back", Detail: views.Text(views.Muted, "nothing is written")},
			{Value: goOn, Detail: views.Text(views.Muted, "review it again, as things are now"), About: []views.Line{views.Text(views.Plain,
				"If it was deleted, it is created again with your change. If it was made again, your change is laid on the new one.")}},
		},
		Reply: func(value string) tea.Msg {
			if value != goOn {
				return nil
			}
			answers := plan.Item.Answers
			answers.AcceptGone = true
			return answersMsg{item, answers}
		},
	})
}
