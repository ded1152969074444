// Package object is the screen that shows one object live, as YAML or with its fields' managers.
package object

import (
	"cmp"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/intent"
	kubeobject "github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/prompt"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the object screen.
type Model struct {
	screen.Base
	target cluster.Target
	// openedOnOwners makes the back key close the owners' view, not turn it into YAML.
	openedOnOwners bool
	look           look

	live     kubeobject.Object
	schema   *schema.Schema
	poisoned bool
	err      error
	feed     *feed
	// first is the version that changes are marked against, and revised is set if any is in this look.
	first   kubeobject.Object
	revised bool
	// changedAt is when the lines last changed, and goneAt since when the object is known not to exist.
	changedAt, goneAt time.Time

	fields fields
	// sought is where the cursor goes once the object is in. It may be nil.
	sought *kubeobject.Place
	// explaining is set while the schema is fetched for the explain key.
	explaining bool

	pager views.Pager
	page  views.Page
}

// look is how the object is shown.
type look struct {
	view             tidy.View
	owners, revealed bool
}

// New returns the screen of an object.
func New(env screen.Env, target cluster.Target, owners bool) *Model {
	return &Model{Base: screen.Base{Env: env}, target: target, openedOnOwners: owners, look: look{view: tidy.Clean, owners: owners}}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.watch() }

// watch reads the object afresh, and from then on follows it.
func (m *Model) watch() (cmd tea.Cmd) {
	if m.feed != nil {
		m.feed.stop()
	}
	m.feed, cmd = watch(m.Env, m.target)
	return cmd
}

// reload also forgets what has changed so far.
func (m *Model) reload() tea.Cmd {
	m.first = nil
	return m.watch()
}

func (m *Model) loading() bool { return m.live == nil && m.err == nil && m.goneAt.IsZero() }

// State implements screen.Model.
func (m *Model) State() screen.State {
	return screen.State{Namespace: m.target.Namespace, Loading: m.loading() || m.explaining}
}

// Waits implements screen.Model.
func (m *Model) Waits(action keymap.Action) bool {
	return (m.loading() || m.explaining) && action != keymap.Back && action != keymap.GoTo
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	_, controlled := workload.ControllerOf(m.live)
	return m.Bind(m.pager.Scope(keymap.Object), m.pager.Handlers(
		m.Ask(keymap.Edit, screen.Edit{Targets: []cluster.Target{m.target}, View: m.look.view}).DisabledIf(!m.goneAt.IsZero(), m.target.Ref().String()+" does not exist."),
		m.setHandler(),
		keymap.On(keymap.NextView, m.nextView),
		m.Ask(keymap.Why, screen.Follow{Items: follow.Objects(m.target)}).ListedIf(health.Judges(m.target.Ref())),
		m.explainHandler(),
		m.Ask(keymap.ShowUses, screen.ShowUses{Target: m.target}),
		m.AskPods(m.target),
		m.Ask(keymap.ShowWorkload, screen.ShowWorkload{Target: m.target}).ListedIf(controlled),
		m.AskRevisions(m.target),
		m.pager.Next(), m.pager.Previous(),
		keymap.On(keymap.Reveal, func() { m.look.revealed = !m.look.revealed }).
			DisabledIf(!secret.Is(m.live), "Only a Secret has masked values.").
			DisabledIf(m.look.owners, "The owners' view keeps values masked."),
		keymap.On(keymap.ShowOwners, m.toggleOwners),
		m.pager.Search(), m.pager.Back(m.back),
		keymap.On(keymap.Copy, func() { m.Request(screen.Open{Model: prompt.CopyName(m.Env, m.target)}) }),
		m.Ask(keymap.ShowHistory, screen.ShowHistory{Target: new(m.target)}),
		m.Ask(keymap.Compare, screen.Compare{Targets: []cluster.Target{m.target}, Query: cluster.Query{Namespace: m.target.Namespace}}),
		m.Ask(keymap.Quit, screen.Quit{}),
		m.Ask(keymap.Repair, screen.Review{Intent: intent.Repair{Ref: m.target.Ref()}}).DisabledIf(!m.poisoned, "Last-applied needs no repair."),
		m.Restart(func() []cluster.Target { return []cluster.Target{m.target} }, m.target.Type),
		m.Ask(keymap.Delete, screen.Delete{Targets: []cluster.Target{m.target}}).DisabledIf(!m.goneAt.IsZero(), m.target.Ref().String()+" does not exist."),
		keymap.OnCmd(keymap.Reload, m.reload).Unlisted(),
		m.Ask(keymap.ShowDrafts, screen.ShowDrafts{}).Unlisted(),
	)...)
}

func (m *Model) back() {
	if m.look.owners && !m.openedOnOwners {
		m.toggleOwners()
	} else {
		m.Close()
	}
}

func (m *Model) nextView() {
	if m.look.owners {
		m.toggleOwners()
	} else {
		m.look.view = m.look.view.Next()
	}
}

func (m *Model) toggleOwners() {
	m.look.owners = !m.look.owners
	m.pager.ScrollTo(0)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	outdated := false
	switch msg := msg.(type) {
	case screen.WindowMsg:
		outdated = m.look.owners && msg.Width != m.Window.Width
		m.Window = msg
	case tea.KeyMsg:
		before := m.look
		cmd = m.Press(m.Bindings(), msg, m.pager.Type)
		outdated = m.look != before
	case watchedMsg:
		if msg.from == m.feed {
			m.adopt(msg)
			m.seek()
			cmd = m.feed.next(gatherFor)
		}
	case explainedMsg:
		m.showExplanation(msg)
	case screen.Request:
		m.Request(msg) // a dialog's reply that starts a change
	case screen.ResumedMsg:
		if m.err != nil {
			cmd = m.watch() // it may have given up on a login that has been made since
		}
	case screen.ClosedMsg:
		m.feed.stop()
	}
	if outdated && m.live != nil {
		m.keepCursor(func() { m.pager.SetLines(m.lines()) })
	}
	m.page = m.pager.Layout(m.BodySize())
	return m, cmd
}

// adopt keeps the object as last read if it is deleted, or cannot be read again.
func (m *Model) adopt(msg watchedMsg) {
	m.err = msg.Err
	switch {
	case !msg.Read:
		return
	case len(msg.Objects) == 0:
		m.goneAt = cmp.Or(m.goneAt, time.Now())
		return
	}
	m.live, m.schema, m.goneAt = msg.Objects[0], msg.schema, time.Time{}
	m.poisoned = tidy.Poisoned(m.live)
	if m.first == nil {
		m.first = m.live
	}
	m.keepCursor(func() {
		differs := m.pager.Revise(m.lines())
		if differs {
			m.changedAt = time.Now()
		}
	})
}

// lines draws the object, and notes whether any line differs from the first version's.
func (m *Model) lines() (lines []views.Line) {
	m.revised = false
	if m.look.owners {
		return views.Owners(m.live, time.Now(), m.Window.Width)
	}
	if m.first == nil || kubeobject.Version(m.first) == kubeobject.Version(m.live) {
		return m.yaml(m.live, m.live)
	}
	lines, m.revised = views.MarkRevised(m.yaml(m.first, m.first), m.yaml(m.live, m.first))
	return lines
}

// yaml draws a version of the object. A masked value says if it differs from that of an earlier one.
func (m *Model) yaml(version, earlier kubeobject.Object) []views.Line {
	whole, shown := secret.Decode(version), secret.Decode(tidy.Show(version, m.look.view, m.schema))
	// A Secret is shown as it is once revealed, and any other object in the raw view.
	if isSecret := secret.Is(version); isSecret && !m.look.revealed || !isSecret && m.look.view != tidy.Raw {
		shown = report.Readable(secret.Decode(tidy.Show(earlier, m.look.view, m.schema)), shown)
	}
	return views.Object(shown, whole, rules.Fixed(whole, m.schema, m.Env.Client.KnownMinor()))
}
