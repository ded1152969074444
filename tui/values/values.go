// Package values is the dialog that changes single values, under the screen that shows their objects.
package values

import (
	"cmp"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/assign"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// mostRows leaves a part of the screen above in sight.
const mostRows = 12

// Model is the dialog. Its reply is a screen.Set.
type Model struct {
	screen.Base
	targets []cluster.Target
	load    tea.Cmd
	fields  []assign.Field
	// form is nil until the objects are read.
	form *views.Form
}

type loadedMsg struct {
	fields []assign.Field
	err    error
}

// Common offers what people change most in the targets, which are of one type.
func Common(env screen.Env, targets []cluster.Target) *Model {
	return &Model{Base: screen.Base{Env: env}, targets: targets, load: func() tea.Msg {
		objects, schemas, err := edit.NewWorkspace(env.Client).Read(env.Ctx, targets)
		if err != nil {
			return loadedMsg{err: err}
		}
		return loadedMsg{fields: assign.Common(objects, schemas[0])}
	}}
}

// One offers the field at a path of live, which is the target's object.
func One(env screen.Env, target cluster.Target, live object.Object, path object.Path) *Model {
	return &Model{Base: screen.Base{Env: env}, targets: []cluster.Target{target}, load: func() tea.Msg {
		s, _ := env.Client.Schema(env.Ctx, target.Type.GVK()) // without one, no values are offered
		field, err := assign.FieldAt(live, s, path)
		if err != nil {
			return loadedMsg{err: fmt.Errorf("%w; %s opens the editor", err, env.Keys.Key(keymap.Object, keymap.Edit))}
		}
		return loadedMsg{fields: []assign.Field{field}}
	}}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return m.load }

func (m *Model) adopt(msg loadedMsg) {
	if len(msg.fields) == 0 {
		m.Request(screen.DropKeys{}) // they were typed for a value
		m.Close()
		if msg.err != nil {
			m.Say(views.Warn, text.Sentence(m.Env.Explain(msg.err)))
		} else {
			m.Say(views.Plain, "There is no usual value to change here. "+m.Env.Keys.Key(keymap.List, keymap.Edit)+" opens the editor.")
		}
		return
	}
	rows := make([]views.FormRow, len(msg.fields))
	for i, f := range msg.fields {
		rows[i] = views.FormRow{Label: f.Label, Allowed: f.Allowed, Absent: "not set"}
		switch {
		case f.Masked:
			rows[i].Hidden = true
		case len(f.Values) == 1:
			rows[i].Value = f.Values[0]
		default:
			shown := slices.Clone(f.Values)
			for n := range shown {
				shown[n] = cmp.Or(shown[n], "not set")
			}
			rows[i].Absent = text.List(shown)
		}
	}
	m.fields, m.form = msg.fields, views.NewForm(rows)
}

// State implements screen.Model.
func (m *Model) State() screen.State { return screen.State{Inline: true, Loading: m.form == nil} }

// Waits implements screen.Model. What is typed ahead is the new value.
func (m *Model) Waits(action keymap.Action) bool { return m.form == nil && action != keymap.Back }

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	back := keymap.On(keymap.Back, m.Close)
	if m.form == nil {
		return m.Bind(keymap.Input, back)
	}
	return m.Bind(keymap.Input, slices.Concat([]keymap.Handler{keymap.On(keymap.Accept, m.accept)}, m.form.Handlers(), []keymap.Handler{back})...)
}

func (m *Model) accept() {
	set := edit.Set{Targets: m.targets, WhereFound: true}
	for i, f := range m.fields {
		typed, changed := m.form.Value(i)
		if !changed {
			continue
		}
		a, err := f.Set(typed)
		if err != nil {
			m.Complain(err)
			return
		}
		set.Assignments = append(set.Assignments, a)
	}
	if set.Assignments == nil {
		m.Say(views.Plain, "Nothing is changed yet. Type a new value.")
		return
	}
	m.Request(screen.Close{Reply: screen.Set(set)})
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
	case loadedMsg:
		m.adopt(msg)
	case tea.KeyMsg:
		return m, m.Press(m.Bindings(), msg, m.form.Type)
	}
	return m, nil
}

// View implements tea.Model. It takes only the rows that it needs.
func (m *Model) View() string {
	width, height := m.Window.Width, max(m.Window.Height, 1)
	title := views.Text(views.Bold, " Set "+m.subject())
	notice := views.Remark(m.Window.Notice, width)
	body := []views.Line{views.Join(views.Indent(2), m.Spinning(views.Muted, "Loading"))}
	if m.form != nil {
		var hidden int
		body, hidden = m.form.Lines(width, min(mostRows, height-len(notice)-2))
		title = views.Spread(title, views.Text(views.Muted, m.hint(hidden)), width-1)
	}
	lines := slices.Concat([]views.Line{views.Rule(width), title}, notice, body)
	lines = lines[max(len(lines)-height, 0):]
	for i, l := range lines {
		lines[i] = l.Clip(width)
	}
	return m.Env.Theme.RenderAll(lines)
}

func (m *Model) hint(hiddenRows int) string {
	key := func(action keymap.Action) string { return m.Env.Keys.Key(keymap.Input, action) }
	hint := "type to replace"
	if m.form.HasChoices() {
		hint = key(keymap.Complete) + " for the next value"
	}
	if hiddenRows > 0 {
		return fmt.Sprintf("%s · %s for %d more", hint, key(keymap.Down), hiddenRows)
	} else if len(m.fields) > 1 {
		return hint + " · " + key(keymap.Down) + " for others"
	}
	return hint
}

func (m *Model) subject() string {
	if len(m.targets) == 1 {
		return m.targets[0].Ref().String()
	}
	var names []string
	for _, t := range m.targets {
		names = append(names, t.Name)
	}
	return text.List(names)
}
