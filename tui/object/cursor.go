package object

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/explain"
	kubeobject "github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// fields says which field each line on the screen belongs to.
type fields struct {
	// whole is the live object, a Secret decoded. The paths lead into it, with items by position.
	whole kubeobject.Object
	paths []kubeobject.Path
}

// fieldAtCursor returns nil if the cursor is on no field.
func (m *Model) fieldAtCursor() kubeobject.Path {
	if line := m.pager.Chosen(); line < len(m.fields.paths) {
		return m.fields.paths[line]
	}
	return nil
}

// keepCursor runs what changes the pager's lines, and then puts the cursor back on
// its field, or on the nearest around it that is still shown.
func (m *Model) keepCursor(redraw func()) {
	was, line, path := m.fields, m.pager.Chosen(), m.fieldAtCursor()
	redraw()
	m.fields, m.pager.HasCursor = fields{}, !m.look.owners
	if m.look.owners {
		return
	}
	m.fields.whole = secret.Decode(m.live)
	shown := secret.Decode(tidy.Show(m.live, m.look.view, m.schema))
	if !m.look.revealed && secret.Is(m.live) {
		shown = secret.MaskChanged(shown, shown)
	}
	m.fields.paths = views.ObjectPaths(shown, m.fields.whole)
	if path == nil {
		return
	}
	// A block of text has many lines under one path.
	into := line - firstLineOf(was.paths, path)
	for path = change.Translate(path, was.whole, m.fields.whole, m.schema); len(path) > 0; path, into = path[:len(path)-1], 0 {
		first := firstLineOf(m.fields.paths, path)
		if first < 0 {
			continue
		}
		for into > 0 && (first+into >= len(m.fields.paths) || !m.fields.paths[first+into].Under(path)) {
			into--
		}
		m.pager.Choose(first + into)
		return
	}
}

func firstLineOf(paths []kubeobject.Path, field kubeobject.Path) int {
	return slices.IndexFunc(paths, func(p kubeobject.Path) bool { return p.Under(field) })
}

// explainedMsg has what the schema says of a field.
type explainedMsg struct {
	from  *Model
	field explain.Field
	minor int
	err   error
}

func (m *Model) explainHandler() keymap.Handler {
	path, ctx, client, kind := m.fieldAtCursor(), m.Env.Ctx, m.Env.Client, m.target.Ref()
	lookUp := func() tea.Msg {
		manual, err := client.Manual(ctx, kind.GVK())
		if err != nil {
			return explainedMsg{from: m, err: err}
		}
		field, err := explain.Root(manual, kind).Find(path)
		return explainedMsg{m, field, client.Minor(ctx), err}
	}
	return keymap.OnCmd(keymap.Explain, func() tea.Cmd {
		m.explaining = true
		return lookUp
	}).DisabledIf(path == nil, "The cursor is on no field.")
}

func (m *Model) showExplanation(msg explainedMsg) {
	if msg.from != m || !m.explaining {
		return
	}
	m.explaining = false
	switch {
	case msg.err != nil:
		m.Complain(msg.err)
	case !m.Window.Covered:
		var lines []views.Line
		for _, line := range msg.field.Page(msg.minor, m.Window.Width-2) {
			lines = append(lines, views.Text(views.Plain, " "+line))
		}
		m.Request(screen.Open{Model: page.Prose(m.Env, "Explain", lines)})
	}
}
