// Package backport is the screen that takes a push home: it says where the source
// is, shows what would change in a checkout of it, and writes that.
package backport

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/backport"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/prompt"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the backport screen.
type Model struct {
	screen.Loader
	asked   screen.Backport
	stop    context.CancelFunc
	request backport.Request
	shown   views.Backport
	// written is the last plan that was.
	written *backport.Plan
	changes views.Changes
	pager   views.Pager
	page    views.Page
}

type (
	pushesMsg struct {
		load   int
		pushes backport.Pushes
		err    error
	}
	originsMsg struct {
		origins []gitops.Origin
		err     error
	}
	planMsg struct {
		load int
		plan *backport.Plan
		err  error
	}
	folderMsg string
	valuesMsg string
)

// New returns the screen for a request.
func New(env screen.Env, asked screen.Backport) *Model {
	m := &Model{asked: asked, pager: views.Pager{Words: true}}
	env.Ctx, m.stop = context.WithCancel(env.Ctx)
	m.Env = env
	return m
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	workspace, asked, load := edit.NewWorkspace(m.Env.Client), m.asked, m.StartLoad()
	return func() tea.Msg {
		pushes, err := readPushes(workspace, asked)
		return pushesMsg{load, pushes, err}
	}
}

func readPushes(workspace edit.Workspace, asked screen.Backport) (backport.Pushes, error) {
	switch {
	case asked.Changes != nil:
		return backport.OfLines(asked.Changes), nil
	case asked.RecordID == "":
		return backport.OfObject(workspace.History(), asked.Ref, false)
	}
	pushes, err := backport.OfHistory(workspace.Store, asked.RecordID, asked.Batch)
	if err == nil && pushes.Objects() == nil { // a pause's own record stands for its hotfix
		return backport.OfHistory(workspace.Store, asked.RecordID, true)
	}
	return pushes, err
}

// State implements screen.Model.
func (m *Model) State() screen.State {
	s := m.Loader.State()
	s.Namespace = m.shown.Namespace()
	return s
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		typed := m.pager.Type
		if m.showsDiff() {
			typed = m.changes.Type
		}
		cmd = m.Press(m.Bindings(), msg, typed)
	case pushesMsg:
		m.FinishLoad(msg.load)
		cmd = m.begin(msg)
	case originsMsg:
		m.shown.Origins, m.shown.OriginsRead = msg.origins, true
		if msg.err != nil {
			m.shown.NoOrigin = m.Env.Explain(msg.err)
		}
	case folderMsg:
		m.request.Dir, m.request.Overwrite = string(msg), false
		cmd = m.prepare()
	case valuesMsg:
		m.request.Values = []string{string(msg)}
		cmd = m.prepare()
	case planMsg:
		latest := m.FinishLoad(msg.load)
		if latest {
			m.adopt(msg.plan, msg.err)
		}
	case screen.ResumedMsg:
		m.updateLeft()
	case screen.ClosedMsg:
		m.stop()
		m.leaveAccount()
	}
	m.layout()
	return m, cmd
}

func (m *Model) begin(msg pushesMsg) tea.Cmd {
	refs := msg.pushes.Objects()
	if msg.err == nil && refs == nil {
		msg.err = errors.New("nothing in this push belongs in a source")
	}
	if msg.err != nil {
		m.Close()
		m.Complain(msg.err)
		return nil
	}
	m.request.Pushes, m.shown.Objects = msg.pushes, refs
	m.askFolder()
	env := m.Env
	return func() tea.Msg {
		origins, err := backport.Origins(env.Ctx, env.Client, refs)
		return originsMsg{origins, err}
	}
}

func (m *Model) askFolder() {
	m.askPath("checkout folder: ", m.request.Dir, func(path string) tea.Msg { return folderMsg(path) })
}

func (m *Model) askValues() {
	m.askPath("values file: ", filepath.Clean(m.request.Dir)+string(filepath.Separator), func(path string) tea.Msg { return valuesMsg(path) })
}

func (m *Model) askPath(label, value string, reply func(string) tea.Msg) {
	m.Request(screen.Open{Model: prompt.New(m.Env, prompt.Options{Label: label, Value: value, Complete: prompt.CompletePath, Reply: func(typed string) (tea.Msg, error) {
		path := prompt.ExpandHome(cmp.Or(typed, "."))
		if _, err := os.Stat(path); err != nil {
			return nil, errors.New("there is no " + typed)
		}
		return reply(path), nil
	}})})
}

func (m *Model) prepare() tea.Cmd {
	ctx, request, load := m.Env.Ctx, m.request, m.StartLoad()
	return func() tea.Msg {
		plan, err := backport.Prepare(ctx, request)
		return planMsg{load, plan, err}
	}
}

func (m *Model) adopt(plan *backport.Plan, err error) {
	m.shown.Plan, m.shown.Refusal, m.shown.Written = plan, nil, false
	if err != nil {
		m.shown.Plan, m.shown.Refusal = nil, err
		m.shown.Command = text.Program + " backport " + cmp.Or(m.request.Changes[0].ID, "-f FILE") + " --to " + text.Shell(m.request.Dir)
		return
	}
	m.shown.Left = plan.Left(m.Env.Client.Info.FlagsFor)
	m.Request(screen.DropKeys{}) // a key that was typed before the diff must not write it
	m.changes = views.Changes{}
	m.changes.SetDiffs(views.BackportDiffs(plan, "Press "+m.key(keymap.TakeEarlier)+" to take that too.")...)
}

// showsDiff reports whether there are files that are not yet written.
func (m *Model) showsDiff() bool {
	return m.shown.Plan != nil && m.shown.Plan.Files() != nil && !m.shown.Written
}

func (m *Model) layout() {
	if m.showsDiff() {
		m.page = m.changes.Layout(m.BodySize())
		return
	}
	m.pager.SetLines(m.shown.Lines(m.key))
	m.page = m.pager.Layout(m.BodySize())
}

// View implements tea.Model.
func (m *Model) View() string {
	p := m.page
	p.Title = views.Text(views.Muted, "Backport ").Add(views.Bold, text.ListOf(m.shown.Objects))
	switch {
	case m.State().Loading:
		p.Body = m.LoadingBody("Looking for the source, and rendering it")
	case m.showsDiff() && p.Status == nil:
		p.Status = m.shown.Verdict()
	}
	return m.Draw(p)
}
