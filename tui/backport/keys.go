package backport

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/backport"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

func (m *Model) key(action keymap.Action) string { return m.Env.Keys.Key(keymap.Backport, action) }

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	plan := m.shown.Plan
	own := []keymap.Handler{
		keymap.On(keymap.Write, m.write).DisabledIf(!m.showsDiff(), "There is nothing to write."),
		keymap.OnCmd(keymap.TakeEarlier, func() tea.Cmd {
			m.request.AllEarlier = true
			return m.prepare()
		}).DisabledIf(plan == nil || plan.LeftOutSentence() == "", "No earlier push is left out."),
		keymap.OnCmd(keymap.Overwrite, func() tea.Cmd {
			m.request.Overwrite = true
			return m.prepare()
		}).DisabledIf(!m.shown.HasMovedOn(), "The source has not moved on."),
		keymap.On(keymap.Values, m.askValues).DisabledIf(m.request.Dir == "", "Name the folder first.").ListedIf(m.request.Dir != "" && !m.State().Loading && !m.shown.HasMovedOn() && (plan == nil || plan.Flags != nil)),
		keymap.On(keymap.Folder, m.askFolder).ListedIf(!m.shown.Written),
		keymap.On(keymap.CopyPatch, m.copyChange).ListedIf(plan == nil),
		m.Ask(keymap.ShowPauses, screen.ShowPauses{Namespace: m.shown.Namespace()}).ListedIf(plan != nil && !m.showsDiff() && plan.IsPaused()),
	}
	if m.showsDiff() {
		return m.Bind(m.changes.Scope(keymap.Backport), m.changes.Handlers(append(own, m.changes.Back(m.leave))...)...)
	}
	return m.Bind(m.pager.Scope(keymap.Backport), m.pager.Handlers(append(own, m.pager.Back(m.leave))...)...)
}

func (m *Model) write() {
	if err := m.shown.Plan.Write(); err != nil {
		m.adopt(nil, err)
		return
	}
	m.shown.Written, m.written = true, m.shown.Plan
	for _, ref := range m.shown.Objects {
		m.Request(screen.ForgetHint{Command: views.PushCommand("backport", ref, len(m.shown.Objects) > 1, m.Env.Client.Info.FlagsFor)})
	}
	m.Request(screen.PrintOnExit{Lines: []string{text.Safe("Wrote " + text.List(m.shown.Plan.Files()) + ".")}})
}

// updateLeft drops the step for a pause that has been lifted since.
func (m *Model) updateLeft() {
	pushes, err := readPushes(edit.NewWorkspace(m.Env.Client), m.asked)
	if err != nil {
		return // the steps that are shown still hold
	}
	for _, plan := range []*backport.Plan{m.written, m.shown.Plan} {
		if plan != nil {
			plan.SetPauses(pushes.Pauses)
			m.shown.Left = plan.Left(m.Env.Client.Info.FlagsFor)
		}
	}
}

// leaveAccount puts what is still to do in the terminal's scrollback.
func (m *Model) leaveAccount() {
	if m.written == nil {
		return
	}
	m.updateLeft()
	var lines []string
	for _, l := range views.Steps(m.written.Left(m.Env.Client.Info.FlagsFor)) {
		lines = append(lines, l.String())
	}
	m.Request(screen.PrintOnExit{Lines: lines})
}

func (m *Model) copyChange() {
	m.Request(screen.SetClipboard{Text: strings.Join(recorded.Lines(m.request.Changes), "")})
	m.Say(views.Good, "Copied. In your checkout, run kamend backport -f - --to . and paste it.")
}

func (m *Model) leave() {
	m.Request(screen.Close{Reply: screen.ResumedMsg{Backported: m.written != nil}})
}
