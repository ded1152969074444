// Package listing keeps the server's own table of one type up to date, and
// filters and sorts its rows.
package listing

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// Table is a list at one moment. Nothing in it changes afterwards.
type Table struct {
	Columns []Column
	// Rows are in order of namespace and name.
	Rows []*Row
	// Complete is set once all rows have been read.
	Complete bool
	// Polling is set if the rows cannot be watched, and are read every PollEvery.
	Polling bool
	// Err is why the rows are missing or may be out of date.
	Err error
	// Stale is when the rows were last known to be right, or zero if they are now.
	Stale time.Time
	// Halted is set if there will be no further try, as it would ask for a login again.
	Halted bool
}

// Column is one of the server's columns, the namespace in a list of all of them, or the notes.
type Column struct {
	Name string
	// Wide is set on those that kubectl shows only with -o wide.
	Wide bool
	// Identifies is set on the namespace and the name.
	Identifies bool
	// Width is the most terminal cells that a value has taken.
	Width int

	age, notes bool
}

// IsUnused reports whether this is the column of notes, and no row has had one.
func (c Column) IsUnused() bool { return c.notes && c.Width == 0 }

// Key identifies a row.
type Key struct{ Namespace, Name string }

func (k Key) compare(other Key) int {
	return cmp.Or(strings.Compare(k.Namespace, other.Namespace), strings.Compare(k.Name, other.Name))
}

// Row is one object. It is kept small, since a list may hold a great many.
type Row struct {
	Key
	cells  string // each ended by a NUL, which text.Safe leaves in none
	search string // the cells in lower case, less ages, with the wide ones last
	narrow int    // the length of search without the wide ones
	seen   int64  // the second in which the cells' ages were true
}

// newRow packs one cell for each column, and widens the columns to hold them.
func newRow(key Key, cells []string, columns []Column, seen time.Time) *Row {
	r := &Row{Key: key, cells: strings.Join(cells, "\x00") + "\x00", seen: seen.Unix()}
	var narrow, wide []string
	for i, cell := range cells {
		c := &columns[i]
		if len(cell) > c.Width {
			c.Width = max(c.Width, ansi.StringWidth(cell))
		}
		switch {
		case c.age:
		case c.Wide:
			wide = append(wide, cell)
		default:
			narrow = append(narrow, cell)
		}
	}
	r.search = strings.ToLower(strings.Join(narrow, " "))
	r.narrow = len(r.search)
	r.search += " " + strings.ToLower(strings.Join(wide, " "))
	return r
}

func (r *Row) cell(column int) string {
	rest := r.cells
	for range column {
		_, rest, _ = strings.Cut(rest, "\x00")
	}
	cell, _, _ := strings.Cut(rest, "\x00")
	return cell
}

// Filter returns the rows that show every word of the filter, in any case, and
// none of those that start with "!". Wide says whether the wide columns count.
func (t Table) Filter(filter string, wide bool) []*Row {
	words := strings.Fields(strings.ToLower(filter))
	if len(words) == 0 {
		return t.Rows
	}
	var rows []*Row
	for _, r := range t.Rows {
		text := r.search
		if !wide {
			text = text[:r.narrow]
		}
		fails := func(word string) bool {
			word, negated := strings.CutPrefix(word, "!")
			return word != "" && strings.Contains(text, word) == negated
		}
		if !slices.ContainsFunc(words, fails) {
			rows = append(rows, r)
		}
	}
	return rows
}

// Has reports whether a row is in the table.
func (t Table) Has(key Key) bool {
	_, found := find(t.Rows, key)
	return found
}

func find(rows []*Row, key Key) (int, bool) {
	return slices.BinarySearchFunc(rows, key, func(r *Row, k Key) int { return r.compare(k) })
}
