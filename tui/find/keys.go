package find

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	kubefind "github.com/kamend/kamend/kubeops/find"
	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/prompt"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	const noRow = "There is no match."
	r := &m.results
	chosen, hasRow := r.chosen()
	hasSecret := slices.ContainsFunc(r.shown, func(h kubefind.Hit) bool { return secret.IsRef(h.Target.Ref()) })
	own := r.filter.Handlers(
		keymap.On(keymap.Open, func() { m.Request(chosen.place()) }).DisabledIf(!hasRow, noRow),
		keymap.On(keymap.Edit, func() { m.Request(screen.EditPlace(chosen.place())) }).DisabledIf(!hasRow, noRow),
		keymap.On(keymap.Replace, m.askReplacement).DisabledIf(!hasRow, noRow),
		keymap.On(keymap.Reveal, func() { m.revealed = !m.revealed }).DisabledIf(!hasSecret, "Only a Secret has masked values."),
		keymap.On(keymap.FindTypes, m.askTypes),
		keymap.OnCmd(keymap.AllNamespaces, m.toggleAllNamespaces),
		r.filter.Back(m.Close),
		keymap.On(keymap.Find, m.askText),
		keymap.OnCmd(keymap.FindRegexp, m.toggleRegexp),
		r.filter.Search().ListedIf(hasRow),
		keymap.On(keymap.Unsearched, m.showGaps).DisabledIf(m.gaps.Sentences(false) == nil, "No type has failed to be read.").Unlisted(),
		keymap.OnCmd(keymap.Reload, m.start).ListedIf(!hasRow),
	)
	return m.Bind(r.filter.Scope(keymap.Matches), append(own, r.cursor.Handlers(len(r.rows))...)...)
}

func (m *Model) ask(o prompt.Options) { m.Request(screen.Open{Model: prompt.New(m.Env, o)}) }

func (m *Model) askText() {
	search, label, was := m.search, "find: ", match.Pattern{}
	if search.Pattern != nil {
		was = *search.Pattern
	}
	if was.IsRegexp {
		label = "find expression: "
	}
	m.ask(prompt.Options{Label: label, Value: was.Text, Reply: func(typed string) (_ tea.Msg, err error) {
		search.Pattern, err = match.Compile(typed, was.IsRegexp)
		return search, err
	}})
}

func (m *Model) askTypes() {
	search := m.search
	m.ask(prompt.Options{
		Question: views.Text(views.Muted, "Name types, as in secrets,pods. With none, what people edit is searched."),
		Label:    "types: ", Value: search.Types,
		Reply: func(typed string) (tea.Msg, error) {
			search.Types = strings.Join(strings.Fields(strings.ReplaceAll(typed, ",", " ")), ",")
			return search, nil
		},
	})
}

func (m *Model) askReplacement() {
	pattern := m.search.Pattern
	question := "Replace it in the " + text.Count(len(m.results.shown), "object") + " shown. A review comes first."
	if pattern.IsRegexp {
		question += " $1 is a group."
	}
	m.ask(prompt.Options{
		Question: views.Text(views.Muted, question), Label: "replace with: ",
		Reply: func(typed string) (tea.Msg, error) { return pattern.With(typed) },
	})
}

func (m *Model) toggleAllNamespaces() tea.Cmd {
	if m.search.Query.Namespace == "" {
		m.search.Query.Namespace = cmp.Or(m.options.Namespace, m.options.Home)
	} else {
		m.search.Query.Namespace = ""
	}
	return m.start()
}

func (m *Model) toggleRegexp() tea.Cmd {
	pattern, err := match.Compile(m.search.Pattern.Text, !m.search.Pattern.IsRegexp)
	if err != nil {
		m.Complain(err)
		return nil
	}
	m.search.Pattern = pattern
	return m.start()
}

func (m *Model) showGaps() {
	var lines []views.Line
	for _, sentence := range m.gaps.Sentences(true) {
		lines = append(lines, nil, views.Text(views.Plain, " "+sentence))
	}
	m.Request(screen.Open{Model: page.Prose(m.Env, "Not searched", lines)})
}
