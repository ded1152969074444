package views

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"github.com/kamend/kamend/keymap"
)

// Choice is a row of a Picker.
type Choice struct {
	// Value is shown, matched and returned.
	Value string
	// Aliases are matched too. One typed in full puts its row first.
	Aliases []string
	// Detail stands beside the value.
	Detail Line
	// About is shown in full under the rows while this one is chosen.
	About []Line
}

// Picker chooses one row by typing part of it.
type Picker struct {
	// Other, if set, offers the typed text as a last row with this detail.
	Other string

	prompt     *Prompt
	all, shown []Choice
	cursor     Cursor
	moved      bool
}

// NewPicker returns a picker whose rows keep their order until text is typed.
func NewPicker(label string, choices []Choice) *Picker {
	p := &Picker{prompt: NewPrompt(label, "")}
	p.SetChoices(choices)
	return p
}

// SetChoices replaces the rows. A cursor that was moved stays on its value.
func (p *Picker) SetChoices(choices []Choice) {
	chosen, _ := p.Chosen()
	p.all = choices
	p.match()
	if p.moved {
		p.Select(chosen.Value)
	}
}

// Select puts the cursor on a value.
func (p *Picker) Select(value string) {
	if i := slices.IndexFunc(p.shown, func(c Choice) bool { return c.Value == value }); i >= 0 {
		p.cursor.At, p.moved = i, true
	}
}

// Query returns the typed text.
func (p *Picker) Query() string { return strings.TrimSpace(p.prompt.Value()) }

// Chosen returns the row under the cursor.
func (p *Picker) Chosen() (Choice, bool) {
	if p.cursor.At >= len(p.shown) {
		return Choice{}, false
	}
	return p.shown[p.cursor.At], true
}

// Handlers move the cursor and complete the text. Accept and Back are the caller's.
func (p *Picker) Handlers() []keymap.Handler {
	chosen, ok := p.Chosen()
	complete := keymap.On(keymap.Complete, func() {
		p.prompt = NewPrompt(p.prompt.label, chosen.Value)
		p.match()
	})
	move := func(by int, _ bool) {
		p.cursor.Move(by, len(p.shown))
		p.moved = true
	}
	return append(movements(p.cursor.height, len(p.shown), move), complete.DisabledIf(!ok, "Nothing matches."))
}

// Type edits the text with a key that has no handler.
func (p *Picker) Type(key tea.KeyMsg) {
	before := p.prompt.Value()
	p.prompt.Type(key)
	if p.prompt.Value() != before {
		p.moved = false
		p.match()
	}
}

// match ranks whole names over their starts, those over other parts, and those
// over scattered letters. Ties keep the given order, so recent rows stay first.
func (p *Picker) match() {
	const whole, start, inside, scattered, none = 0, 1, 2, 3, 4
	type ranked struct {
		Choice
		rank, score int
	}
	query := strings.ToLower(p.Query())
	var found []ranked
	for _, c := range p.all {
		r := ranked{Choice: c, rank: none}
		for _, name := range append([]string{c.Value}, c.Aliases...) {
			name = strings.ToLower(name)
			switch {
			case name == query || query == "":
				r.rank = whole
			case strings.HasPrefix(name, query):
				r.rank = min(r.rank, start)
			case strings.Contains(name, query):
				r.rank = min(r.rank, inside)
			}
		}
		if r.rank == none {
			if m := fuzzy.Find(query, []string{c.Value}); len(m) > 0 {
				r.rank, r.score = scattered, m[0].Score
			}
		}
		if r.rank != none {
			found = append(found, r)
		}
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Or(a.rank-b.rank, b.score-a.score) })
	p.shown, p.cursor.At = nil, 0
	for _, r := range found {
		p.shown = append(p.shown, r.Choice)
	}
	if p.Other != "" && query != "" && (len(found) == 0 || found[0].rank != whole) {
		p.shown = append(p.shown, Choice{Value: p.Query(), Detail: Text(Muted, p.Other)})
	}
}

// Layout fits the rows to a window, and returns it with the prompt as its status.
func (p *Picker) Layout(width, height int) Page {
	var about []Line
	if chosen, ok := p.Chosen(); ok && len(chosen.About) > 0 {
		about = []Line{nil}
		for _, l := range chosen.About {
			about = append(about, Join(Indent(2), l).WrapWords(width-1, Indent(2))...)
		}
		about = Shorten(about, max(height-len(p.shown), height/2), "")
	}
	from, to := p.cursor.Window(len(p.shown), height-len(about))
	column := 0
	for _, c := range p.shown {
		column = max(column, Text(Plain, c.Value).Width())
	}
	var body []Line
	for i, c := range p.shown[from:to] {
		l := Text(Plain, c.Value)
		if c.Detail != nil {
			l = Join(l.Fit(max(min(column, width/2), l.Width())+2), c.Detail)
		}
		body = append(body, Row(l, from+i == p.cursor.At, width))
	}
	if len(p.shown) == 0 && p.Query() != "" {
		body = Paragraph(Muted, " Nothing matches.", width)
	}
	return Page{Body: append(body, about...), Status: p.prompt.Line(width - 1)}
}
