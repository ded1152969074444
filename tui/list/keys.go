package list

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/prompt"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/values"
	"github.com/kamend/kamend/views"
)

// The replies of the list's dialogs.
type (
	labelsMsg string
	sortMsg   string
)

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const noRow = "No row is chosen."
	key, hasRow := m.chosen()
	target := m.target(key)
	filtered, marked := m.filter.Text != "", len(m.rows.Marked) > 0
	left, right := m.rows.CanScroll()
	own := m.filter.Handlers(
		m.Ask(keymap.Open, screen.ShowObject{Target: target}).DisabledIf(!hasRow, noRow),
		keymap.On(keymap.Edit, m.edit).DisabledIf(!hasRow && !marked, noRow),
		m.Ask(keymap.Undo, screen.Undo{RecordIDs: m.toUndo}).DisabledIf(m.toUndo == nil, "Nothing was just pushed from this list. The history has past pushes."),
		keymap.On(keymap.Set, func() { m.Request(screen.Open{Model: values.Common(m.Env, m.targets())}) }).DisabledIf(!hasRow && !marked, noRow),
		keymap.On(keymap.Create, m.askName).DisabledIf(m.kind.Resource == "", "There is no type to make one of.").ListedIf(m.offersNew()),
		m.Ask(keymap.Why, screen.Follow{Items: follow.Objects(target)}).DisabledIf(!hasRow, noRow).ListedIf(health.Judges(target.Ref())),
		m.AskPods(target).DisabledIf(!hasRow, noRow),
		m.Ask(keymap.ShowWorkload, screen.ShowWorkload{Target: target}).DisabledIf(!hasRow, noRow).ListedIf(workload.UsuallyControlled(target.Ref())),
		m.filter.Back(m.back).ListedIf(filtered && !hasRow || m.related != nil),
		m.filter.Search().ListedIf(hasRow || filtered),
		m.Ask(keymap.GoTo, screen.ShowGoTo{}),
		m.AskRevisions(target).DisabledIf(!hasRow, noRow),
		keymap.On(keymap.Mark, m.toggleMark).DisabledIf(!hasRow, noRow),
		m.Ask(keymap.ShowOwners, screen.ShowObject{Target: target, Owners: true}).DisabledIf(!hasRow, noRow),
		m.Ask(keymap.Quit, screen.Quit{}),
		m.keepingSelection(keymap.OnCmd(keymap.AllNamespaces, m.toggleAllNamespaces)),
		keymap.On(keymap.Sort, m.askSort).DisabledIf(len(m.rows.Table.Columns) == 0, "There are no columns to sort by.").ListedIf(hasRow),
		keymap.On(keymap.Wide, m.toggleWide).ListedIf(hasRow),
		keymap.On(keymap.Copy, func() { m.Request(screen.Open{Model: prompt.CopyName(m.Env, target)}) }).DisabledIf(!hasRow, noRow),
		m.keepingSelection(keymap.On(keymap.Labels, m.askLabels)),
		keymap.OnCmd(keymap.Reload, m.reload).ListedIf(!hasRow),
		m.Ask(keymap.ShowUses, screen.ShowUses{Target: target}).DisabledIf(!hasRow, noRow),
		m.Ask(keymap.ShowHistory, screen.ShowHistory{}),
		m.Ask(keymap.ShowPauses, screen.ShowPauses{Namespace: m.query.Namespace}).Unlisted(),
		keymap.On(keymap.Compare, m.compare).DisabledIf(m.kind.Resource == "", "There is no type to compare."),
		m.Ask(keymap.ShowDrafts, screen.ShowDrafts{}),
		m.Ask(keymap.Find, screen.Find{}),
		m.Restart(m.targets, m.kind).DisabledIf(!hasRow && !marked, noRow),
		keymap.On(keymap.Delete, func() { m.Request(screen.Delete{Targets: m.targets()}) }).DisabledIf(!hasRow && !marked, noRow),
		keymap.On(keymap.MarkAll, m.toggleAllMarks).DisabledIf(!hasRow, "There are no rows to mark.").Unlisted(),
		keymap.On(keymap.Left, func() { m.rows.Scroll(-1) }).DisabledIf(!left, "No columns lie to the left.").Unlisted(),
		keymap.On(keymap.Right, func() { m.rows.Scroll(1) }).DisabledIf(!right, "No columns lie to the right.").Unlisted(),
	)
	return m.Bind(m.filter.Scope(keymap.List), append(own, m.rows.Cursor.Handlers(len(m.rows.Rows))...)...)
}

// Waits implements screen.Model. A key that was typed ahead waits for the rows that it is for.
func (m *Model) Waits(action keymap.Action) bool {
	t := m.rows.Table
	if t.Err != nil {
		return false
	}
	if m.isSeeking() {
		return action != keymap.Back && action != keymap.GoTo
	}
	switch action {
	case keymap.Bottom, keymap.MarkAll:
		return !t.Complete
	case keymap.Create:
		return !m.resolved
	case keymap.Sort, keymap.Left, keymap.Right:
		return !t.Complete && len(t.Rows) == 0
	case keymap.Down, keymap.PageDown, keymap.Mark:
		return !t.Complete && m.rows.Cursor.At+1 >= len(m.rows.Rows)
	case keymap.Open, keymap.Edit, keymap.Why, keymap.ShowUses, keymap.ShowPods, keymap.ShowWorkload, keymap.ShowRevisions, keymap.ShowOwners, keymap.Restart, keymap.Copy,
		keymap.Set, keymap.Delete, keymap.Compare:
		return !m.resolved || !t.Complete && (len(m.rows.Rows) == 0 || m.rows.SortedBy != "")
	}
	return false
}

func (m *Model) press(key tea.KeyMsg) tea.Cmd {
	before := m.filter.Text
	cmd := m.Press(m.Bindings(), key, m.filter.Type)
	if m.filter.Text != before {
		cleared := m.filter.Text == "" && m.filter.Scope(keymap.List) == keymap.List
		m.arrange(cleared)
	}
	return cmd
}

func (m *Model) target(key listing.Key) cluster.Target {
	return cluster.Target{Type: m.kind, Namespace: key.Namespace, Name: key.Name}
}

func (m *Model) edit() { m.Request(screen.Edit{Targets: m.targets(), View: tidy.Clean}) }

// targets returns the marked rows, or if there are none the chosen one.
func (m *Model) targets() (targets []cluster.Target) {
	for _, r := range m.rows.Table.Rows {
		if m.rows.Marked[r.Key] {
			targets = append(targets, m.target(r.Key))
		}
	}
	if targets == nil {
		key, _ := m.chosen()
		targets = append(targets, m.target(key))
	}
	return targets
}

// compare takes the marked rows, or if there are none the whole list.
func (m *Model) compare() {
	targets := []cluster.Target{{Type: m.kind}}
	if len(m.rows.Marked) > 0 {
		targets = m.targets()
	}
	m.Request(screen.Compare{Targets: targets, Query: m.query})
}

func (m *Model) toggleMark() {
	key, _ := m.chosen()
	m.setMark(key, !m.rows.Marked[key])
	m.rows.Cursor.Move(1, len(m.rows.Rows))
}

func (m *Model) toggleAllMarks() {
	someUnmarked := slices.ContainsFunc(m.rows.Rows, func(r *listing.Row) bool { return !m.rows.Marked[r.Key] })
	for _, r := range m.rows.Rows {
		m.setMark(r.Key, someUnmarked)
	}
}

func (m *Model) setMark(key listing.Key, on bool) {
	if on {
		m.rows.Marked[key] = true
	} else {
		delete(m.rows.Marked, key)
	}
}

func (m *Model) toggleAllNamespaces() tea.Cmd {
	if m.query.Namespace == "" {
		return m.goTo(screen.GoTo{Namespace: m.home})
	}
	return m.goTo(screen.GoTo{AllNamespaces: true})
}

func (m *Model) toggleWide() {
	m.rows.Wide = !m.rows.Wide
	m.arrange(true)
}

func (m *Model) askLabels() {
	m.Request(screen.Open{Model: prompt.New(m.Env, prompt.Options{
		Label: "labels: ", Value: m.query.Labels,
		Reply: func(selector string) (tea.Msg, error) {
			_, err := labels.Parse(selector)
			if err != nil {
				return nil, fmt.Errorf("the selector is not like app=web,tier!=db: %w", err)
			}
			return labelsMsg(selector), nil
		},
	})})
}

func (m *Model) askSort() {
	var rows []views.Choice
	for _, c := range m.rows.Table.Columns {
		if c.IsUnused() {
			continue
		}
		row := views.Choice{Value: c.Name}
		if c.Name == m.rows.SortedBy {
			row.Detail = views.Text(views.Good, "current; choose it to reverse")
		} else if c.Wide {
			row.Detail = views.Text(views.Muted, "wide")
		}
		rows = append(rows, row)
	}
	m.Request(screen.Open{Model: picker.New(m.Env, picker.Options{
		Title: "Sort " + m.plural(), Label: "sort by: ", Rows: rows, Selected: m.rows.SortedBy,
		Reply: func(column string) tea.Msg { return sortMsg(column) },
	})})
}

func (m *Model) sortBy(column string) {
	l := &m.rows
	l.Wide = l.Wide || slices.ContainsFunc(l.Table.Columns, func(c listing.Column) bool { return c.Name == column && c.Wide })
	l.SortedBy, l.Descending = column, column == l.SortedBy && !l.Descending
	m.arrange(false)
}
