package review

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/prompt"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// confirmation is a review on its way through the questions before its push.
// The reply of each dialog is the confirmation with that question answered.
type confirmation struct {
	review  push.Review
	consent push.Consent
	open    []push.Confirmation
}

func newConfirmation(review push.Review, policy push.Policy) confirmation {
	return confirmation{review: review, consent: push.Consent{Policy: policy}, open: review.Confirmations(policy)}
}

// nextDialog asks the first open question, with all others that the same answer settles.
func (c confirmation) nextDialog(env screen.Env) screen.Model {
	first := c.open[0]
	if dialog := c.manyDeletionsDialog(env); dialog != nil {
		return dialog
	}
	answered := confirmation{review: c.review, consent: c.consent}
	answered.consent.Given = slices.Clone(c.consent.Given)
	var statements []string
	for _, q := range c.open {
		sameAnswer := q.Word() == first.Word() && (q.Word() == "" || q.Ref == first.Ref && q.Context == first.Context)
		if !sameAnswer {
			answered.open = append(answered.open, q)
			continue
		}
		answered.consent.Given = append(answered.consent.Given, q)
		statements = append(statements, q.Statement())
		if q.Risk == push.ProtectedContext && len(c.review.Trials) > 1 {
			statements = append(statements, "This pushes "+text.Count(len(c.review.Trials), "object")+".")
		}
	}
	if first.Word() == "" {
		return copyPicker(env, statements, answered)
	}
	return wordPrompt(env, strings.Join(statements, " "), first.Word(), answered)
}

func copyPicker(env screen.Env, statements []string, answered confirmation) *picker.Model {
	const create = "create the copy"
	var about []views.Line
	for _, s := range statements {
		about = append(about, views.Text(views.Plain, s))
	}
	return picker.New(env, picker.Options{
		Title: "Is the new name or namespace meant?", Label: "choose: ",
		Rows: []views.Choice{{Value: create, About: about}, {Value: "go back", Detail: views.Text(views.Muted, "it is a typo"), About: about}},
		Reply: func(value string) tea.Msg {
			if value == create {
				return answered
			}
			return nil
		},
	})
}

func wordPrompt(env screen.Env, statement, word string, answered confirmation) *prompt.Model {
	noun, shown := "name", word
	if strings.Contains(word, " ") {
		noun, shown = "phrase", `"`+word+`"`
	}
	return prompt.New(env, prompt.Options{
		Question: views.Notice(views.Warn, statement+" Type ").Add(views.Bold, shown).Add(views.Warn, " to go on."),
		Label:    noun + ": ",
		Reply: func(typed string) (tea.Msg, error) {
			if typed != word {
				return nil, fmt.Errorf("the %s is %s; nothing was pushed", noun, shown)
			}
			return answered, nil
		},
	})
}
