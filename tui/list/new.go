package list

import (
	"errors"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/tui/prompt"
	"github.com/kamend/kamend/tui/screen"
)

// offersNew reports whether the list is empty for want of objects, which the user could make.
func (m *Model) offersNew() bool {
	t := m.rows.Table
	return t.Complete && t.Err == nil && len(t.Rows) == 0 && m.selection() == nil && m.related == nil && !m.readOnly && !m.Env.Client.Info.ReadOnly
}

func (m *Model) askName() {
	target := cluster.Target{Type: m.kind, Namespace: m.home}
	label := "new " + m.kind.Kind
	if m.kind.Namespaced {
		label += " in " + m.home
	}
	m.Request(screen.Open{Model: prompt.New(m.Env, prompt.Options{Label: label + ", named: ", Reply: func(name string) (tea.Msg, error) {
		if name == "" {
			return nil, errors.New("it needs a name")
		}
		target.Name = name
		return screen.New{Target: target}, nil
	}})})
}
