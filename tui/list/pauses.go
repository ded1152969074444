package list

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/views"
)

// pausesMsg has the pauses that hold hotfixes in a namespace.
type pausesMsg struct {
	client    *cluster.Client
	namespace string
	pauses    []pause.Pause
}

// findPauses asks nothing of a cluster that has none of the tools.
func (m *Model) findPauses() tea.Cmd {
	env, namespace := m.Env, m.query.Namespace
	m.pauses = pausesMsg{env.Client, namespace, m.heldHere()}
	return func() tea.Msg {
		return pausesMsg{env.Client, namespace, gitops.GlanceAtPauses(env.Ctx, env.Client, namespace)}
	}
}

func (m *Model) isHere(found pausesMsg) bool {
	return found.client == m.Env.Client && found.namespace == m.query.Namespace
}

func (m *Model) heldHere() []pause.Pause {
	if !m.isHere(m.pauses) {
		return nil
	}
	return m.pauses.pauses
}

// pausesLine stays under the rows for as long as a pause stands, so that none is forgotten.
func (m *Model) pausesLine() views.Line {
	pauses := m.heldHere()
	if len(pauses) == 0 {
		return nil
	}
	said := fmt.Sprintf("Pauses hold %d hotfixes.", len(pauses))
	if len(pauses) == 1 {
		said = "A pause holds a hotfix in " + pauses[0].For.String() + "."
	}
	if at := slices.IndexFunc(pauses, func(p pause.Pause) bool { return p.Lapsed != "" }); at >= 0 {
		said = "The pause for " + pauses[at].For.String() + " no longer holds."
	}
	return views.Notice(views.Warn, said+" "+m.Env.Keys.Key(keymap.List, keymap.ShowPauses)+" lists pauses.")
}
