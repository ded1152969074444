package review

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// The replies of the pickers for a push's options.
type (
	optionsMsg strategy.Options
	// cascadeQuestionMsg has options that are complete but for the cascade of their recreate.
	cascadeQuestionMsg strategy.Options
	managerMsg         string
)

func strategyRows(d *dryRuns) (rows []views.Choice) {
	for _, name := range strategy.Names() {
		review, _ := d.answer(strategy.Name(name))
		rows = append(rows, views.StrategyChoice(strategy.Name(name), review.Trials))
	}
	return rows
}

func strategyPicker(env screen.Env, d *dryRuns, o strategy.Options, suggestRecreate bool) *picker.Model {
	now := o.Filled().Strategy
	selected := now
	if suggestRecreate {
		selected = strategy.Recreate
	}
	return picker.New(env, picker.Options{
		Title: "Strategy", Label: "strategy: ", Note: views.Text(views.Muted, "now "+string(now)),
		Rows: strategyRows(d), Selected: string(selected),
		Reply: func(name string) tea.Msg {
			o.Strategy = strategy.Name(name)
			if o.Strategy == strategy.Recreate {
				return cascadeQuestionMsg(o)
			}
			return optionsMsg(o)
		},
	})
}

func cascadePicker(env screen.Env, o strategy.Options) *picker.Model {
	does := map[strategy.Cascade]string{
		strategy.Background: "what it owns is deleted, without waiting",
		strategy.Foreground: "what it owns is deleted first, and waited for",
		strategy.Orphan:     "what it owns, such as Pods, is kept",
	}
	var rows []views.Choice
	for _, c := range strategy.Cascades {
		rows = append(rows, views.Choice{Value: string(c), Detail: views.Text(views.Muted, does[c])})
	}
	now := o.Filled().Cascade
	return picker.New(env, picker.Options{
		Title: "What goes with the old object", Label: "cascade: ", Rows: rows, Selected: string(now),
		Reply: func(value string) tea.Msg {
			// Spelling out the default would start the dry runs afresh.
			if strategy.Cascade(value) != now {
				o.Cascade = strategy.Cascade(value)
			}
			return optionsMsg(o)
		},
	})
}

func managerPicker(env screen.Env, trials []*push.Trial, o strategy.Options) *picker.Model {
	title, now := trials[0].Plan.Ref.String(), o.Filled().Manager
	if len(trials) > 1 {
		title = text.Count(len(trials), "object")
	}
	names := []string{strategy.DefaultManager, now}
	var managers []owners.Manager
	for _, t := range trials {
		for _, m := range owners.Of(t.Plan.Live) {
			// Of several objects, the first that has a manager shows what it owns.
			if len(trials) == 1 || !slices.ContainsFunc(managers, func(seen owners.Manager) bool { return seen.Name == m.Name }) {
				names, managers = append(names, m.Name), append(managers, m)
			}
		}
	}
	var rows []views.Choice
	for i, name := range names {
		if slices.Index(names, name) == i {
			rows = append(rows, views.ManagerChoice(name, managers, consequence(name, trials)))
		}
	}
	return picker.New(env, picker.Options{
		Title: "Field manager for " + title, Label: "manager: ", Note: views.Text(views.Muted, "now "+now),
		Rows: rows, Selected: now, Other: "a new manager",
		Reply: func(name string) tea.Msg { return managerMsg(name) },
	})
}

// consequence says what pushing as a manager leads to, and for which objects if
// that differs.
func consequence(manager string, trials []*push.Trial) string {
	var sentences []string
	objects := map[string][]string{}
	for _, t := range trials {
		if t.Unchanged && len(trials) > 1 {
			continue
		}
		said := t.Consequence(manager)
		if objects[said] == nil {
			sentences = append(sentences, said)
		}
		objects[said] = append(objects[said], t.Plan.Ref.String())
	}
	if len(sentences) > 1 {
		for i, said := range sentences {
			sentences[i] = text.List(objects[said]) + ": " + said
		}
	}
	return strings.Join(sentences, " ")
}
