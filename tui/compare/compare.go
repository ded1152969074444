// Package compare is the screen of the differences between two places, from
// which the user takes some for a review.
package compare

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/compare"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the table of differences. "Here" is always the place in the header.
type Model struct {
	screen.Loader
	request  compare.Request
	revealed bool

	last   loadedMsg
	rows   []views.Difference
	marked map[views.Difference]bool
	table  views.Table
	page   views.Page
}

type loadedMsg struct {
	load int
	compare.Comparison
	err error
}

// New returns the screen of a comparison.
func New(env screen.Env, revealed bool, r compare.Request) *Model {
	what := r.Targets[0].Type.Resource
	if len(r.Targets) == 1 && r.Targets[0].Name != "" {
		what = r.Targets[0].Ref().String()
	}
	return &Model{Loader: screen.Loader{Base: screen.Base{Env: env}}, request: r, revealed: revealed, table: views.Table{Title: "Differences in " + what}}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.load() }

func (m *Model) load() tea.Cmd {
	ctx, request, loaded := m.Env.Ctx, m.request, loadedMsg{load: m.StartLoad()}
	return func() tea.Msg {
		loaded.Comparison, loaded.err = request.Read(ctx)
		return loaded
	}
}

func (m *Model) adopt(msg loadedMsg) {
	m.last, m.rows, m.marked = msg, views.Differences(msg.Comparison), map[views.Difference]bool{}
	m.table.Empty = "No differences: " + views.ComparisonTally(msg.Comparison) + "."
}

// swap drops the rows at once, since they would stand under the wrong names.
func (m *Model) swap() tea.Cmd {
	m.request = m.request.Swapped()
	m.Env.Client = m.request.Here.Client
	m.adopt(loadedMsg{})
	return m.load()
}

// State implements screen.Model.
func (m *Model) State() screen.State {
	s := m.Loader.State()
	s.Namespace = m.request.Here.Namespace
	return s
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const none = "No difference is chosen."
	at, ok := m.table.Chosen()
	onlyHere := fmt.Sprintf("There is nothing to take: it is only here. %s swaps the sides, to create it there.", m.Env.Keys.Key(keymap.Comparison, keymap.Swap))
	stuck := ok && !m.canTake(m.rows[at])
	hasSecret := slices.ContainsFunc(m.last.Pairs, func(p compare.Pair) bool { return secret.IsRef(p.Ref) })
	return m.Bind(m.table.Filter.Scope(keymap.Comparison), m.table.Handlers(m.back,
		keymap.On(keymap.Take, m.take).DisabledIf(!ok && len(m.marked) == 0, none).DisabledIf(stuck && len(m.marked) == 0, onlyHere),
		keymap.On(keymap.Mark, func() {
			m.mark(m.rows[at], !m.marked[m.rows[at]])
			m.table.Step()
		}).DisabledIf(!ok, none).DisabledIf(stuck, onlyHere),
		keymap.On(keymap.MarkAll, m.toggleAll).DisabledIf(!ok, none),
		keymap.On(keymap.Open, func() { m.showInFull(m.last.Pairs[m.rows[at].Pair]) }).DisabledIf(!ok, none),
		keymap.OnCmd(keymap.Swap, m.swap),
		keymap.On(keymap.Reveal, func() { m.revealed = !m.revealed }).DisabledIf(!hasSecret, "Only a Secret has masked values."),
		keymap.OnCmd(keymap.Reload, m.load).ListedIf(!ok),
	)...)
}

func (m *Model) showInFull(p compare.Pair) {
	m.Request(screen.Open{Model: page.Diff(m.Env, page.DiffOptions{
		Title: views.Text(views.Bold, p.Ref.String()), Legend: append(m.sides().Legend(" - here   ", " + there  "), nil),
		Diffs: []*views.Diff{views.NewDiff(p.Diff(m.revealed))}, Scope: keymap.Text,
	})})
}

func (m *Model) back() {
	if len(m.marked) == 0 {
		m.Close()
	}
	clear(m.marked)
}

func (m *Model) canTake(row views.Difference) bool {
	return m.last.Pairs[row.Pair].Result != compare.OnlyHere
}

func (m *Model) mark(row views.Difference, on bool) {
	delete(m.marked, row)
	if on && m.canTake(row) {
		m.marked[row] = true
	}
}

func (m *Model) toggleAll() {
	shown := m.table.Shown()
	someUnmarked := slices.ContainsFunc(shown, func(i int) bool { return m.canTake(m.rows[i]) && !m.marked[m.rows[i]] })
	for _, i := range shown {
		m.mark(m.rows[i], someUnmarked)
	}
}

// take reviews the marked differences, or if there are none the chosen one.
func (m *Model) take() {
	at, _ := m.table.Chosen()
	chosen := map[int][]int{}
	for i, row := range m.rows {
		if m.marked[row] || len(m.marked) == 0 && i == at {
			chosen[row.Pair] = append(chosen[row.Pair], row.Op)
		}
	}
	note := finding.NewNote(finding.Replay, finding.Rule, nil, fmt.Sprintf("This is taken from %s.", m.request.There))
	var intents []intent.Intent
	for i, p := range m.last.Pairs {
		if chosen[i] != nil {
			intents = append(intents, intent.Replay{
				Of: intent.Subject{Ref: p.Ref}, Changes: []recorded.Change{p.Take(chosen[i])}, Notes: []finding.Finding{note},
			})
		}
	}
	m.Request(screen.ReviewSession{Session: edit.NewWorkspace(m.Env.Client).Run(intents...)})
}

func (m *Model) sides() views.Sides {
	return views.Sides{Here: m.request.Here.String(), There: m.request.There.String()}
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		cmd = m.Press(m.Bindings(), msg, m.table.Filter.Type)
	case loadedMsg:
		latest := m.FinishLoad(msg.load)
		if latest {
			m.adopt(msg)
		}
	case screen.ResumedMsg:
		if msg.Pushed {
			cmd = m.load()
		}
	}
	m.layout()
	return m, cmd
}

func (m *Model) layout() {
	width, height := m.BodySize()
	legend := append(m.sides().Legend(" HERE   ", " THERE  "), nil)
	grid := views.DifferenceGrid(m.last.Comparison, m.rows, m.marked, m.request.Here.Namespace == "", m.revealed)
	p := m.table.Layout(grid, width, max(height-len(legend), 2))
	at, ok := m.table.Chosen()
	switch {
	case m.Loader.State().Loading && m.rows == nil:
		p.Title, p.Body = views.Text(views.Bold, m.table.Title), m.LoadingBody("Reading both sides")
	case m.last.err != nil:
		p.Title, p.Body = views.Text(views.Bold, m.table.Title), views.Remark(views.Notice(views.Bad, text.Sentence(m.last.err.Error())), width)
	case ok && p.Status == nil:
		p.Status = views.DifferenceInFull(m.last.Comparison, m.rows[at], width-2)
	}
	if len(m.marked) > 0 {
		p.Aside = views.Join(p.Aside, views.Text(views.Accent|views.Bold, fmt.Sprintf(" %d marked", len(m.marked))))
	} else if p.Aside == nil && len(m.last.Pairs) > 1 {
		p.Aside = views.Text(views.Muted, fmt.Sprintf("%d of %s the same", m.last.Count(compare.Same), text.Count(len(m.last.Pairs), "object")))
	}
	p.Body = append(legend, p.Body...)
	m.page = p
}

// View implements tea.Model.
func (m *Model) View() string { return m.Draw(m.page) }
