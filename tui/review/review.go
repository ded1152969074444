// Package review is the screen that takes one change through the editor, the
// review and the push:
//
//	opening ─▶ editing ─▶ reading ─▶ preparing ─▶ reviewing ─▶ confirming ─▶ pushing
//
// Model is the machine that goes through these phases. Its parts are the job
// that has the session, the dry runs, what is shown, the confirmation, the
// offers, the patch export, and the account that is given at the end.
package review

import (
	"context"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/tui/overlap"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Options are what a review starts out with.
type Options struct {
	Push         strategy.Options
	ShowSecrets  bool
	RestartUsers bool
	Pause        bool
	// Alone is set if the program ends with this screen.
	Alone bool
}

// phase is where a change is on its way to the cluster.
type phase int

const (
	opening phase = iota
	// offeringDrafts asks whether to resume an edit that was never pushed.
	offeringDrafts
	editing
	reading
	// preparing reads the objects as they are now, and lasts until there is a diff to show.
	preparing
	reviewing
	// awaitingDryRun holds a push that was asked for before its dry run was in.
	awaitingDryRun
	confirming
	// askingServer is a dry run on an aggregated API, which may take it for a write.
	askingServer
	pushing
	// unfinished shows the results of a push that did not go through.
	unfinished
	// away waits for a screen over this one in which the user may change the cluster, such as the review of a repair.
	away
)

// Model is the review screen.
type Model struct {
	screen.Base
	options Options
	source  Source
	// cancel ends Env.Ctx, and with it all background work but a push.
	cancel context.CancelFunc

	phase phase
	job   *job
	// leaving closes the screen as soon as the job has ended.
	leaving bool
	// findingOwner holds the keys, which are for the review of the controller.
	findingOwner bool

	session *edit.Session
	editor  editorRun
	batch   push.Batch
	leftOut leftOut
	// chosen are the options for the push as the user has set them.
	chosen   strategy.Options
	restarts restarts
	// pauses is set if the user wants whatever would revert the change paused.
	pauses  bool
	dryRuns *dryRuns
	display display
	account account
}

// New returns the review of the change that a source opens.
func New(env screen.Env, o Options, source Source) *Model {
	m := &Model{options: o, source: source, chosen: o.Push, display: display{revealed: o.ShowSecrets}}
	env.Ctx, m.cancel = context.WithCancel(env.Ctx)
	m.Env, m.restarts.wanted, m.pauses = env, o.RestartUsers, o.Pause || source.pauses
	m.account = account{screen: &m.Base, alone: o.Alone}
	if source.needsAuto {
		m.chosen.Strategy = strategy.Auto
	}
	return m
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.open(m.source) }

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	m.layout()
	return m, cmd
}

func (m *Model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		return m.Press(m.Bindings(), msg, m.display.changes.Type)
	case screen.WindowMsg:
		m.Window = msg
		if msg.Covered && m.phase == awaitingDryRun {
			m.phase = reviewing // a push must not start out of sight
		}
	case screen.DrawnMsg:
		m.display.noteDrawn(msg.Revision)
	case screen.EditorDoneMsg:
		return m.leaveEditor(msg.Err)
	case screen.ResumedMsg:
		return m.resume()
	case screen.LeaveMsg:
		m.leave()
	case screen.ClosedMsg:
		m.shutDown()

	case jobDoneMsg:
		return m.finishJob()
	case progressMsg:
		return msg.job.noteProgress(msg.label)
	case dryRunMsg:
		return m.adoptDryRun(msg)
	case ownerMsg:
		m.editOwner(msg)

	// The replies of dialogs.
	case draftChoiceMsg:
		return m.adoptDraftChoice(msg)
	case overlap.EditMsg:
		m.enterEditor(m.display.shown.findings())
	case answersMsg:
		m.batch = msg.applyTo(m.batch)
		return m.prepare()
	case keptMsg:
		return m.keep(msg)
	case cascadeQuestionMsg:
		m.Request(screen.Open{Model: cascadePicker(m.Env, strategy.Options(msg))})
	case managerMsg:
		return m.chooseManager(string(msg))
	case optionsMsg:
		return m.choose(strategy.Options(msg))
	case confirmation:
		return m.confirm(msg)
	case saveMsg:
		msg.export.save(&m.Base, msg.path)
	}
	return nil
}

// resume goes on after a screen over this one has closed without a reply.
func (m *Model) resume() tea.Cmd {
	switch m.phase {
	case offeringDrafts:
		m.Close()
	case confirming:
		m.phase = reviewing
	case away:
		return m.prepare()
	}
	return nil
}

func (m *Model) start(p phase, j *job) tea.Cmd {
	m.phase, m.job = p, j
	return j.cmd()
}

// isEnding reports whether the screen is on its way out, and must start nothing new.
func (m *Model) isEnding() bool { return m.leaving || m.Env.Ctx.Err() != nil }

func (m *Model) finishJob() tea.Cmd {
	result := m.job.result()
	m.job = nil
	var cmd tea.Cmd
	switch result := result.(type) {
	case opened:
		cmd = m.adoptSession(result)
	case bufferRead:
		cmd = m.adoptBatch(result)
	case prepared:
		cmd = m.adoptPlans(result)
	case serverAsked:
		cmd = m.adoptServerAnswer(result)
	case pushResults:
		cmd = m.adoptResults(result)
	}
	if m.leaving {
		m.Close()
	}
	return cmd
}

// leave closes the screen once no job has the session.
func (m *Model) leave() {
	if m.job == nil {
		m.Close()
		return
	}
	m.leaving = true
	m.job.interrupt()
}

// shutDown ends the session. A job is still running only if a signal has ended the program.
func (m *Model) shutDown() {
	m.cancel()
	if m.job != nil {
		m.job.await()
		m.finishJob()
	}
	if m.session != nil {
		m.account.close(m.session, m.display.shown)
	}
}

// fail ends a change that cannot be reviewed.
func (m *Model) fail(err error) {
	if m.options.Alone {
		m.Request(screen.ExitWith{Err: err})
	} else {
		m.account.setLastWord(views.Bad, strings.TrimSuffix(m.Env.Explain(err), ".")+".")
	}
	m.Close()
}
