// Package pauses is the screen of what kamend has paused in the cluster, for anyone.
package pauses

import (
	"errors"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/table"
	"github.com/kamend/kamend/views"
)

// Model is the table of pauses.
type Model struct{ table.Screen[gitops.Listing] }

// New returns the table of the pauses for a namespace's objects, or with "" for all.
func New(env screen.Env, namespace string) *Model {
	t := views.Table{Title: "Pauses", Empty: "No hotfix is held by a pause."}
	if namespace != "" {
		t.Empty = "No hotfix in namespace " + namespace + " is held by a pause."
	}
	return &Model{table.New(env, t, func(env screen.Env) (gitops.Listing, error) {
		listing, err := gitops.ListPauses(env.Ctx, env.Client, namespace)
		if err != nil {
			listing.Problems = []error{errors.New(env.Explain(err))}
		}
		return listing, nil
	})}
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	chosen, ok := table.Chosen(&m.Table, m.Data.Pauses)
	return m.BindTable(keymap.Pauses,
		m.Ask(keymap.Unpause, screen.Unpause{Ref: chosen.For}).DisabledIf(!ok, "No pause is chosen."),
		m.Ask(keymap.ShowBackport, screen.Backport{Ref: chosen.For}).DisabledIf(!ok, "No pause is chosen."),
	)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.Handle(msg, m.Bindings)
	m.layout()
	return m, cmd
}

func (m *Model) layout() {
	// Why a pause has lapsed takes a few rows under the table.
	const room = 3
	width, height := m.BodySize()
	if slices.ContainsFunc(m.Data.Pauses, func(p pause.Pause) bool { return p.Lapsed != "" }) && height > 2*room {
		height -= room
	}
	p := m.Table.Layout(views.Pauses(m.Data.Pauses, time.Now(), width-3), width, height)
	if chosen, _ := table.Chosen(&m.Table, m.Data.Pauses); chosen.Lapsed != "" {
		p.Body = slices.Concat(p.Body, []views.Line{nil}, views.Remark(views.Notice(views.Bad, views.Lapse(chosen)), width))
	}
	switch {
	case p.Status != nil:
	case m.Data.Problems != nil:
		p.Status = views.Notice(views.Warn, text.Sentence(m.Data.Problems[0].Error()))
	case m.Data.Gap() != "":
		p.Status = views.Notice(views.Warn, m.Data.Gap())
	}
	m.Page = p
}
