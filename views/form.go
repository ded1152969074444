package views

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
)

// FormRow is a value that can be replaced by typing.
type FormRow struct {
	Label, Value string
	// Absent stands in the place of a value that is empty.
	Absent string
	// Hidden is set if there is a value that must not be shown.
	Hidden bool
	// Allowed are all values that it may hold, if they are few.
	Allowed []string
}

// Form is rows of values. In the chosen one, the first letter that is typed
// replaces the value, and any other editing key starts to change it.
type Form struct {
	rows []FormRow
	// inputs are nil for rows that were not touched.
	inputs []*Prompt
	cursor Cursor
}

// NewForm returns a form of at least one row.
func NewForm(rows []FormRow) *Form { return &Form{rows: rows, inputs: make([]*Prompt, len(rows))} }

// Value returns the text of a row, and whether the user has changed it.
func (f *Form) Value(row int) (text string, changed bool) {
	if f.inputs[row] == nil {
		return f.rows[row].Value, false
	}
	return f.inputs[row].Value(), f.inputs[row].Value() != f.rows[row].Value
}

// HasChoices reports whether the chosen row has allowed values to go through.
func (f *Form) HasChoices() bool { return f.rows[f.cursor.At].Allowed != nil }

// Handlers move among the rows, and through a row's allowed values. Accept and Back are the caller's.
func (f *Form) Handlers() []keymap.Handler {
	at := f.cursor.At
	allowed := f.rows[at].Allowed
	next := keymap.On(keymap.Complete, func() {
		now, _ := f.Value(at)
		f.inputs[at] = NewPrompt("", allowed[(slices.Index(allowed, now)+1)%len(allowed)])
	})
	return append(f.cursor.Handlers(len(f.rows)), next.DisabledIf(allowed == nil, "This field has no fixed values to go through.").Unlisted())
}

// Type edits the chosen row with a key that has no handler.
func (f *Form) Type(key tea.KeyMsg) {
	at := f.cursor.At
	if f.inputs[at] == nil && (key.Type == tea.KeyRunes && !key.Alt || key.Type == tea.KeySpace) {
		f.inputs[at] = NewPrompt("", "")
	} else if f.inputs[at] == nil {
		f.inputs[at] = NewPrompt("", f.rows[at].Value)
	}
	f.inputs[at].Type(key)
}

// Lines draws as many rows as fit the height, and says how many are out of sight.
func (f *Form) Lines(width, height int) (lines []Line, hidden int) {
	column := 0
	for _, r := range f.rows {
		column = min(max(column, Text(Plain, r.Label).Width()), width/3)
	}
	from, to := f.cursor.Window(len(f.rows), height)
	for i := from; i < to; i++ {
		l := Join(Indent(2), Text(Plain, f.rows[i].Label).Clip(column).Fit(column+2))
		if i == f.cursor.At {
			l = Join(Text(Plain, "› "), Text(Plain, f.rows[i].Label).Clip(column).Fit(column+2)).In(Accent | Bold)
		}
		lines = append(lines, Join(l, f.value(i, width-l.Width())).Clip(width))
	}
	return lines, len(f.rows) - len(lines)
}

func (f *Form) value(row int, width int) (l Line) {
	r, chosen := f.rows[row], row == f.cursor.At
	value, changed := f.Value(row)
	switch {
	case chosen && f.inputs[row] != nil:
		l = f.inputs[row].Line(width)
	case chosen:
		l = Text(Inverse, cmp.Or(value, " "))
	case changed:
		l = Text(Good|Bold, value)
	default:
		l = Text(Plain, value)
	}
	switch {
	case r.Hidden:
		return l.Add(Muted, "  old value hidden")
	case chosen && r.Allowed != nil:
		return l.Add(Muted, "  "+strings.Join(r.Allowed, " | "))
	case changed:
		return l.Add(Muted, "  now "+cmp.Or(r.Value, r.Absent))
	case value == "" && chosen:
		return l.Add(Muted, " "+r.Absent)
	case value == "":
		return l.Add(Muted, r.Absent)
	}
	return l
}
