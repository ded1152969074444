package views

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
)

// Pager scrolls and searches lines. It wraps long ones, so that none is hidden.
// The zero Pager is empty and ready.
type Pager struct {
	// Words breaks lines at spaces, as prose wants.
	Words bool
	// HasCursor makes the keys move a cursor from row to row, which the window follows.
	HasCursor bool

	lines         []Line
	rows          []Line // the lines as wrapped, and with matches marked
	starts        []int  // each line's first row
	width, height int
	top, cursor   int // rows

	prompt  *Prompt
	origin  int // top, before the search
	query   string
	matches []int // rows
	match   int
}

// SetLines replaces the text, and keeps the position and the search.
func (p *Pager) SetLines(lines []Line) {
	line := p.Top()
	p.lines = lines
	p.layout(line)
}

// Resize sets the window. Layout does so too.
func (p *Pager) Resize(width, height int) {
	p.height = height
	if width != p.width {
		p.width = width
		p.layout(p.Top())
	}
}

// Top returns the index of the first line in sight.
func (p *Pager) Top() int {
	i, exact := slices.BinarySearch(p.starts, p.top)
	if !exact {
		i--
	}
	return max(i, 0)
}

// ScrollTo puts a line at the top, or as near as the text's end allows.
func (p *Pager) ScrollTo(line int) {
	if len(p.starts) > 0 {
		p.top = p.starts[max(min(line, len(p.starts)-1), 0)]
	}
}

// Show brings a line into sight, with some of what comes before it.
func (p *Pager) Show(line int) {
	if line >= 0 && line < len(p.starts) {
		p.showRow(p.starts[line])
	}
}

// Searching reports whether a search is in force, and so takes Next and Previous.
func (p *Pager) Searching() bool { return p.query != "" }

// Scope returns Input while a search is typed, and otherwise the given scope.
func (p *Pager) Scope(otherwise keymap.Scope) keymap.Scope {
	if p.prompt != nil {
		return keymap.Input
	}
	return otherwise
}

// Handlers returns a screen's own handlers followed by the pager's, or while a
// search is typed only the pager's.
func (p *Pager) Handlers(own ...keymap.Handler) []keymap.Handler {
	if p.prompt != nil {
		own = []keymap.Handler{
			keymap.On(keymap.Accept, func() { p.prompt = nil }),
			keymap.On(keymap.Back, func() {
				p.prompt = nil
				p.search("")
			}),
		}
	}
	return slices.Concat(own, []keymap.Handler{p.Next(), p.Previous(), p.Search().Unlisted()}, movements(p.height-1, len(p.rows), p.move))
}

// Search opens the search prompt.
func (p *Pager) Search() keymap.Handler {
	return keymap.On(keymap.Search, func() {
		p.prompt, p.origin = NewPrompt("/", ""), p.top
		p.search("")
	})
}

// Next goes to the next match.
func (p *Pager) Next() keymap.Handler { return p.toMatch(keymap.Next, 1) }

// Previous goes to the previous match.
func (p *Pager) Previous() keymap.Handler { return p.toMatch(keymap.Previous, -1) }

func (p *Pager) toMatch(action keymap.Action, by int) keymap.Handler {
	return keymap.On(action, func() { p.jump(p.match + by) }).DisabledIf(!p.Searching(), "There is no search.")
}

// Back ends the search, or if there is none calls leave.
func (p *Pager) Back(leave func()) keymap.Handler {
	if !p.Searching() {
		return keymap.On(keymap.Back, leave)
	}
	return keymap.On(keymap.Back, func() {
		p.origin = p.top
		p.search("")
	})
}

// Type gives the search prompt, if it is open, a key that has no handler.
func (p *Pager) Type(key tea.KeyMsg) {
	if p.prompt == nil {
		return
	}
	p.prompt.Type(key)
	if p.prompt.Value() != p.query {
		p.search(p.prompt.Value())
	}
}

// Layout fits the pager to a window, and returns it with the position as its
// aside and the search as its status.
func (p *Pager) Layout(width, height int) Page {
	sawCursor := p.HasCursor && p.seesCursor()
	p.Resize(width, height)
	if sawCursor {
		p.top = max(p.top, p.cursor-height+1) // a dialog that opens below must not push it off its line
	}
	p.top = p.clamp(p.top)
	end := min(p.top+height, len(p.rows))
	page := Page{Body: slices.Clone(p.rows[p.top:end])}
	p.drawCursor(page.Body)
	if len(p.rows) > height {
		page.Aside = Text(Muted, fmt.Sprintf("%d%%", 100*end/len(p.rows)))
	}
	count := Text(Warn, "  no match ")
	if len(p.matches) > 0 {
		count = Text(Muted, fmt.Sprintf("  %d of %d ", p.match+1, len(p.matches)))
		if row := p.matches[p.match]; row >= p.top && row < end {
			page.Body[row-p.top] = page.Body[row-p.top].Emphasize(0, len(page.Body[row-p.top].String()), Bold)
		}
	}
	switch {
	case p.prompt != nil && p.Searching():
		page.Status = Spread(p.prompt.Line(width-1-count.Width()), count, width-1)
	case p.prompt != nil:
		page.Status = p.prompt.Line(width - 1)
	case p.Searching():
		page.Status = Spread(Text(Accent|Bold, "/").Add(Plain, p.query), count, width-1)
	}
	return page
}

func (p *Pager) clamp(top int) int { return max(min(top, len(p.rows)-p.height), 0) }

func (p *Pager) showRow(row int) {
	if row < p.top || row >= p.top+p.height-p.height/4 {
		p.top = max(row-p.height/4, 0)
	}
}

func (p *Pager) search(query string) {
	p.query = query
	p.layout(0)
	p.top = p.origin
	first, _ := slices.BinarySearch(p.matches, p.top)
	p.jump(first)
}

func (p *Pager) jump(match int) {
	if n := len(p.matches); n > 0 {
		p.match = (match + n) % n
		p.cursor = p.matches[p.match]
		p.showRow(p.cursor)
	}
}

func (p *Pager) layout(top int) {
	var pattern *regexp.Regexp
	if p.Searching() {
		// As in vim and less, a capital makes the case count.
		flags := "(?i)"
		if p.query != strings.ToLower(p.query) {
			flags = ""
		}
		pattern, _ = regexp.Compile(flags + regexp.QuoteMeta(p.query))
	}
	chosen, into := p.Chosen(), 0
	if chosen < len(p.starts) {
		into = p.cursor - p.starts[chosen]
	}
	p.rows, p.starts, p.matches = nil, nil, nil
	for _, l := range p.lines {
		p.starts = append(p.starts, len(p.rows))
		p.addRows(l, pattern)
	}
	p.match = max(min(p.match, len(p.matches)-1), 0)
	if chosen < len(p.starts) {
		p.cursor = min(p.starts[chosen]+into, append(p.starts, len(p.rows))[chosen+1]-1)
	}
	p.ScrollTo(top)
}

// leadOfProse is what a line's further rows are indented past: blanks, and then a number, a mark or a label.
var leadOfProse = regexp.MustCompile(`^ *(\d+\. |[✓▲✗•] |\S(.{0,11}\S)? {2,})?`)

func (p *Pager) addRows(l Line, pattern *regexp.Regexp) {
	const mostPerLine = 200 // bounds the cost of one letter in a megabyte of base64
	s := l.String()
	var found [][]int
	if pattern != nil {
		found = pattern.FindAllStringIndex(s, mostPerLine)
	}
	for _, m := range found {
		l = l.Emphasize(m[0], m[1], Inverse)
	}
	rows := []Line{l}
	hang := Indent(min(len(s)-len(strings.TrimLeft(s, " ")), p.width/4)).Add(Muted, "↪ ")
	if p.Words {
		hang = Indent(min(cells(leadOfProse.FindString(s)), p.width/4))
	}
	if p.width > 0 {
		rows = l.wrap(p.width, hang, p.Words)
	}
	for _, m := range found {
		row := len(p.rows) + rowOf(rows, m[0], len(hang.String()))
		if len(p.matches) == 0 || p.matches[len(p.matches)-1] != row {
			p.matches = append(p.matches, row)
		}
	}
	p.rows = append(p.rows, rows...)
}

// rowOf returns which of a line's wrapped rows holds one of its bytes.
func rowOf(rows []Line, offset, hang int) int {
	for i, row := range rows {
		for _, s := range row {
			offset -= len(s.text)
		}
		if offset < 0 {
			return i
		}
		offset += hang
	}
	return len(rows) - 1
}
