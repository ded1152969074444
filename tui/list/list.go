// Package list is the screen that shows the server's table of one type, kept live.
package list

import (
	"cmp"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Model is the list.
type Model struct {
	screen.Base
	// toUndo are the records of the push that has just come back to the list.
	toUndo []string
	query  cluster.Query
	// home is the namespace to come back to from all of them.
	home string
	// typeName is what the user asked for, and kind what it stands for: at
	// first nothing, or only enough to list it.
	typeName string
	kind     cluster.Type
	resolved bool
	// recent has the types that were listed, the last one first.
	recent []string
	// starting makes a failure end the program: there is nothing to browse.
	starting bool
	feed     *feed
	// readOnly is set if the user may not write these objects.
	readOnly bool
	pauses   pausesMsg
	// related is nil for the list at the bottom of the stack.
	related *related

	rows   views.List
	filter views.Filter
	body   []views.Line
	clock  clock
}

// Start returns the program's first list. An empty namespace in the query means all of them.
func Start(env screen.Env, typeName string, query cluster.Query) *Model {
	home := cmp.Or(query.Namespace, env.Client.Info.Namespace)
	return &Model{Base: screen.Base{Env: env}, typeName: typeName, query: query, home: home, starting: true}
}

// New returns a list that loads nothing until it is sent a screen.GoTo.
func New(env screen.Env) *Model {
	m := Start(env, "deployments.apps", cluster.Query{Namespace: env.Client.Info.Namespace})
	m.starting = false
	return m
}

// Place returns the namespace that is listed, or "" for all, the last single
// one, and the types that were listed, the last one first.
func (m *Model) Place() (namespace, home string, recent []string) {
	return m.query.Namespace, m.home, slices.Clone(m.recent)
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	if m.related != nil {
		return m.reload()
	}
	if !m.starting {
		return nil
	}
	return tea.Batch(m.loadType(m.typeName), countDrafts(m.Env.Client))
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	// The look for pauses asks about every type, so it waits for the rows, and is made once in each place.
	if m.resolved && m.rows.Table.Complete && !m.isHere(m.pauses) {
		cmd = tea.Batch(cmd, m.findPauses())
	}
	return m, tea.Batch(cmd, m.layout(time.Now()))
}

func (m *Model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case tea.KeyMsg:
		return m.press(msg)
	case feedMsg:
		if msg.feed == m.feed {
			return m.handle(msg.news)
		}
	case resolvedMsg:
		return m.adoptType(msg)
	case placeMsg:
		return m.adoptPlace(msg)
	case tableMsg:
		return m.adoptTable(listing.Table(msg))
	case readOnlyMsg:
		m.readOnly = true
	case pausesMsg:
		if m.isHere(msg) {
			m.pauses = msg
		}
	case draftsMsg:
		m.mentionDrafts(int(msg))
	case screen.GoTo:
		return m.goTo(msg)
	case labelsMsg:
		m.query.Labels = string(msg)
		return m.load()
	case sortMsg:
		m.sortBy(string(msg))
	case screen.Request:
		m.Request(msg) // a dialog's reply that starts a change
	case screen.ResumedMsg:
		m.toUndo = msg.ToUndo // any other screen may have pushed or undone, unknown to the list
		if msg.Pushed {
			clear(m.rows.Marked) // or the next edit would open them again, in sight or not
		}
		if msg.Pushed || m.heldHere() != nil {
			return m.findPauses()
		}
	case screen.ClosedMsg:
		m.feed.close()
	}
	return nil
}

func (m *Model) goTo(to screen.GoTo) tea.Cmd {
	m.toUndo = nil
	if to.Client != nil {
		m.Env.Client, m.home, m.starting = to.Client, to.Client.Info.Namespace, false
		if m.query.Namespace != "" {
			m.query.Namespace = m.home
		}
	}
	if to.Namespace != "" || to.AllNamespaces {
		m.query.Namespace, m.home = to.Namespace, cmp.Or(to.Namespace, m.home)
	}
	if to.Type != "" {
		m.filter, m.rows.SortedBy, m.query.Labels, m.query.Fields = views.Filter{}, "", "", ""
	}
	if to.Type == "" && to.Client == nil && m.feed != nil {
		return m.load()
	}
	return m.loadType(cmp.Or(to.Type, m.typeName))
}

// loadType lists a type afresh.
func (m *Model) loadType(name string) tea.Cmd {
	m.typeName, m.resolved = name, false
	m.kind, _ = listing.Known(name)
	return m.load()
}

// dropRows stops following, and starts a feed that has nothing to do yet.
func (m *Model) dropRows() {
	m.feed.close()
	m.feed, m.readOnly = newFeed(m.Env), false
	m.rows = views.List{Wide: m.rows.Wide, SortedBy: m.rows.SortedBy, Descending: m.rows.Descending, Marked: map[listing.Key]bool{}}
}

// load drops the rows, and follows those of the present type and query.
func (m *Model) load() tea.Cmd {
	m.dropRows()
	if m.kind.Resource == "" {
		return m.feed.resolve(m.typeName)
	}
	return m.follow()
}

func (m *Model) follow() tea.Cmd {
	name := m.kind.String()
	m.recent = slices.Insert(slices.DeleteFunc(m.recent, func(r string) bool { return r == name }), 0, name)
	return m.feed.follow(m.kind, m.query)
}

func (m *Model) adoptType(msg resolvedMsg) tea.Cmd {
	following := m.kind.Resource != ""
	if msg.err != nil && !following {
		m.show(listing.Table{Err: msg.err, Halted: true})
		return nil
	}
	if msg.err == nil {
		m.kind = msg.kind
	}
	m.resolved = true
	if following {
		return m.feed.checkAccess(m.kind, m.query.Namespace)
	}
	return m.follow()
}

// adoptTable puts off all other requests until the first rows are in, so as not to hold them up.
func (m *Model) adoptTable(t listing.Table) tea.Cmd {
	m.show(t)
	next := m.feed.nextTable()
	if t.Err != nil || m.feed.hadRows {
		return next
	}
	m.feed.hadRows = true
	if m.resolved {
		return tea.Batch(next, m.feed.checkAccess(m.kind, m.query.Namespace))
	}
	return tea.Batch(next, m.feed.resolve(m.typeName))
}

func (m *Model) show(t listing.Table) {
	// One who may not list this can still go to another type or namespace.
	if m.starting && t.Err != nil && !apierrors.IsForbidden(t.Err) {
		m.Request(screen.ExitWith{Err: t.Err})
		m.Request(screen.Quit{})
		return
	}
	m.starting = false
	// While rows load, a cursor that was never moved stays on the first.
	keepRow := m.rows.Table.Complete || m.rows.Cursor.At > 0
	m.rows.Table = t
	m.arrange(keepRow)
	m.seek()
	for key := range m.rows.Marked {
		if !t.Has(key) {
			delete(m.rows.Marked, key)
		}
	}
}

// arrange filters and sorts the rows. The cursor keeps to its row, or else goes to the first.
func (m *Model) arrange(keepRow bool) {
	l := &m.rows
	chosen, wasChosen := m.chosen()
	l.Rows = l.Table.Filter(m.filter.Text, l.Wide)
	column := slices.IndexFunc(l.Table.Columns, func(c listing.Column) bool { return c.Name == l.SortedBy })
	if column >= 0 && l.SortedBy != "" {
		l.Rows = l.Table.Sort(l.Rows, column, l.Descending)
	}
	if !keepRow || !wasChosen {
		l.Cursor.At = 0
		return
	}
	at := slices.IndexFunc(l.Rows, func(r *listing.Row) bool { return r.Key == chosen })
	if at >= 0 {
		l.Cursor.Follow(at)
	}
}

func (m *Model) chosen() (listing.Key, bool) {
	if m.rows.Cursor.At >= len(m.rows.Rows) {
		return listing.Key{}, false
	}
	return m.rows.Rows[m.rows.Cursor.At].Key, true
}
