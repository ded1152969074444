package views

import (
	"fmt"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/text"
)

// Table is a Grid of stored records with a cursor and a filter.
type Table struct {
	Title string
	// Empty is the sentence that stands in for no records.
	Empty string
	// Damaged says why some records are missing.
	Damaged []error
	Filter  Filter

	cursor Cursor
	// shown are the records that pass the filter, counted from 0.
	shown []int
}

// Chosen returns the index of the record under the cursor.
func (t *Table) Chosen() (record int, ok bool) {
	if t.cursor.At >= len(t.shown) {
		return 0, false
	}
	return t.shown[t.cursor.At], true
}

// Choose puts the cursor on a record, while there is no filter.
func (t *Table) Choose(record int) { t.cursor.At = record }

// Shown returns the indexes of the records that pass the filter.
func (t *Table) Shown() []int { return t.shown }

// Step moves the cursor down one record.
func (t *Table) Step() { t.cursor.Move(1, len(t.shown)) }

// Handlers returns a screen's own handlers followed by the table's. Back calls leave once there is no filter.
func (t *Table) Handlers(leave func(), own ...keymap.Handler) []keymap.Handler {
	return append(t.Filter.Handlers(append(own, t.Filter.Search(), t.Filter.Back(leave))...), t.cursor.Handlers(len(t.shown))...)
}

// Layout fits the rows of a grid that pass the filter to a window.
func (t *Table) Layout(all Grid, width, height int) Page {
	t.shown = all.Matching(t.Filter.Text)
	p := Page{Title: Text(Bold, t.Title).Add(Muted, fmt.Sprintf(" %d", len(t.shown)))}
	switch {
	case len(t.shown) > 0:
		grid := Grid{all[0]}
		for _, record := range t.shown {
			grid = append(grid, all[record+1])
		}
		p.Body = grid.Window(&t.cursor, width, height)
	case t.Filter.Text != "":
		p.Body = Paragraph(Muted, "\n Nothing matches.", width)
	default:
		p.Body = Paragraph(Muted, "\n "+t.Empty, width)
	}
	if t.Filter.Text != "" {
		p.Aside = Text(Accent|Bold, "/"+t.Filter.Text)
	}
	if len(t.Damaged) > 0 {
		p.Status = Notice(Warn, text.Count(len(t.Damaged), "record")+" cannot be read: "+t.Damaged[0].Error())
	}
	p.Status = t.Filter.Status(width, p.Status)
	return p
}
