package views

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/finding"
)

// splitFrom is the width from which diffs start out side by side.
const splitFrom = 140

// Changes scrolls, folds and searches the diffs of one or more objects. The
// zero Changes is empty and ready.
type Changes struct {
	diffs []*Diff
	// summary stands before the diffs. It may be nil.
	summary *Summary
	// flipped turns the window's own choice of side by side around.
	flipped, unfolded bool
	// sought is a finding that the next layout brings into sight.
	sought *finding.Finding

	pager  Pager
	laid   layout
	query  string // that the rows were laid out for
	rows   []diffRow
	height int
	// picked is the row that Next or Previous came to, counted from 1.
	picked int
}

// SetDiffs replaces the diffs, and keeps the place.
func (c *Changes) SetDiffs(diffs ...*Diff) { c.diffs, c.laid = diffs, layout{} }

// SetSummary puts a summary, or with nil none, before the diffs.
func (c *Changes) SetSummary(s *Summary) { c.summary, c.laid = s, layout{} }

// Seek brings a finding into sight.
func (c *Changes) Seek(f finding.Finding) { c.sought = &f }

// Scope returns Input while a search is typed, and otherwise the given scope.
func (c *Changes) Scope(otherwise keymap.Scope) keymap.Scope { return c.pager.Scope(otherwise) }

// Handlers returns a screen's own handlers followed by those for moving about
// the diffs, or while a search is typed only the search's.
func (c *Changes) Handlers(own ...keymap.Handler) []keymap.Handler {
	previous := keymap.On(keymap.Previous, func() { c.step(-1) }).Unlisted()
	if c.pager.Searching() {
		previous = c.pager.Previous()
	}
	return c.pager.Handlers(append(slices.Clip(own), c.Next(), previous,
		keymap.On(keymap.SideBySide, func() { c.flipped = !c.flipped }),
		keymap.On(keymap.Unfold, func() { c.unfolded = !c.unfolded }),
		c.pager.Search(),
	)...)
}

// Next goes to the next match, or without a search to the next change or finding.
func (c *Changes) Next() keymap.Handler {
	if c.pager.Searching() {
		return c.pager.Next()
	}
	return keymap.On(keymap.Next, func() { c.step(1) })
}

// Back ends the search, or if there is none calls leave.
func (c *Changes) Back(leave func()) keymap.Handler { return c.pager.Back(leave) }

// Type gives the search prompt, if it is open, a key that has no handler.
func (c *Changes) Type(key tea.KeyMsg) { c.pager.Type(key) }

// cursor returns the picked row, if it is in sight.
func (c *Changes) cursor() (row int, ok bool) {
	row, top := c.picked-1, c.pager.Top()
	return row, row >= top && row < top+c.height
}

func (c *Changes) step(by int) {
	from, ok := c.cursor()
	if !ok {
		from = c.pager.Top() - max(by, 0)
	}
	for i, n := 1, len(c.rows); i <= n; i++ {
		if row := (from + by*i + 2*n) % n; c.rows[row].stop {
			c.picked = row + 1
			c.pager.Show(row)
			return
		}
	}
}

// Current returns the index of the diff that the user is at.
func (c *Changes) Current() int {
	row, ok := c.cursor()
	if !ok {
		row = c.pager.Top()
	}
	if row >= len(c.rows) {
		return 0
	}
	return c.rows[row].diff
}

// Finding returns the finding at or after the picked row, or else the gravest
// in sight, or else the gravest of all.
func (c *Changes) Finding() (finding.Finding, bool) {
	in := func(from, to int) (found []finding.Finding) {
		for _, row := range c.rows[min(from, len(c.rows)):min(to, len(c.rows))] {
			if row.finding != nil {
				found = append(found, *row.finding)
			}
		}
		return found
	}
	top := c.pager.Top()
	if row, ok := c.cursor(); ok {
		if found := in(row, top+c.height); found != nil {
			return found[0], true
		}
	}
	for _, found := range [][]finding.Finding{in(top, top+c.height), in(0, len(c.rows))} {
		if found != nil {
			finding.Sort(found)
			return found[0], true
		}
	}
	return finding.Finding{}, false
}

func (c *Changes) makeRows(o layout) {
	var place diffRow
	top := c.pager.Top()
	if top < len(c.rows) {
		place = c.rows[top]
	}
	c.laid, c.query, c.rows, c.picked = o, c.pager.query, nil, 0
	if c.summary != nil {
		c.rows = c.summary.rows(o)
		for _, l := range []Line{nil, rule(Text(Muted, "Each object in full"), nil, o.width)} {
			c.rows = append(c.rows, diffRow{text: l, line: len(c.rows), inSummary: true})
		}
	}
	for i, d := range c.diffs {
		if i > 0 {
			c.rows = append(c.rows, diffRow{diff: i, line: unplaced})
		}
		for _, row := range d.rows(o) {
			row.diff = i
			c.rows = append(c.rows, row)
		}
	}
	lines := make([]Line, len(c.rows))
	for i, row := range c.rows {
		lines[i] = Join(Indent(1), row.text)
	}
	c.pager.SetLines(lines)
	if top > 0 {
		c.pager.ScrollTo(slices.IndexFunc(c.rows, place.isReachedBy))
	}
}

// isReachedBy reports whether a row, which may be of another layout, is at r or after it.
func (r diffRow) isReachedBy(other diffRow) bool {
	switch {
	case r.inSummary != other.inSummary:
		return r.inSummary
	case r.inSummary || r.diff == other.diff:
		return other.line >= r.line
	}
	return other.diff > r.diff
}

// findWrapped adds the matches that the pager misses because a line breaks in them.
func (c *Changes) findWrapped() {
	p := &c.pager
	for i, row := range c.rows {
		if len(row.whole) == 0 {
			continue
		}
		matches := slices.ContainsFunc(row.whole, func(s string) bool {
			return strings.Contains(s, c.query) || strings.Contains(strings.ToLower(s), c.query)
		})
		if at, _ := slices.BinarySearch(p.matches, i); matches && (at == len(p.matches) || p.matches[at] >= i+row.height) {
			p.matches = slices.Insert(p.matches, at, i)
		}
	}
}

// Layout fits the diffs to a window, and returns it with the count of changed lines as its aside.
func (c *Changes) Layout(width, height int) Page {
	const least = 8 // the pager must never wrap rows again, or they would not be its lines
	width, c.height = max(width, least), height
	c.pager.Resize(width, height)
	// A search looks at the folded lines too.
	o := layout{width - 2, (width >= splitFrom) != c.flipped, c.unfolded || c.pager.Searching()}
	if o != c.laid || c.query != c.pager.query {
		c.makeRows(o)
		if c.pager.Searching() {
			c.findWrapped()
			first, _ := slices.BinarySearch(c.pager.matches, c.pager.top)
			c.pager.jump(first)
		}
	}
	if f := c.sought; f != nil {
		c.sought = nil
		c.pager.Show(slices.IndexFunc(c.rows, func(r diffRow) bool {
			return r.finding != nil && r.finding.Message == f.Message && r.finding.Path.String() == f.Path.String()
		}))
	}
	p := c.pager.Layout(width, height)
	if row, ok := c.cursor(); ok && row-c.pager.Top() < len(p.Body) {
		_, rest := p.Body[row-c.pager.Top()].Cut(1)
		p.Body[row-c.pager.Top()] = Join(Text(Accent|Bold, "›"), rest)
	}
	added, removed := 0, 0
	for _, d := range c.diffs {
		a, r := d.count()
		added, removed = added+a, removed+r
	}
	counts := Text(Good, fmt.Sprintf("+%d", added)).Add(Plain, " ").Add(Bad, fmt.Sprintf("-%d", removed))
	if p.Aside != nil {
		counts = Join(counts.Add(Muted, " · "), p.Aside)
	}
	p.Aside = counts
	return p
}
