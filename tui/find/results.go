package find

import (
	"slices"
	"strings"

	kubefind "github.com/kamend/kamend/kubeops/find"
	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// results are the hits so far, with a cursor on one of their lines.
type results struct {
	all []kubefind.Hit
	// shown have only the fields that pass the filter. A field passes whole, as it is replaced whole.
	shown []kubefind.Hit
	rows  []row

	filter     views.Filter
	filteredBy string
	cursor     views.Cursor
}

// row is one line that holds the text.
type row struct {
	hit   *kubefind.Hit
	field *match.Field
	line  match.Line
}

func (r row) place() screen.ShowPlace {
	return screen.ShowPlace{Target: r.hit.Target, Place: object.Place{Path: r.field.Path, Line: r.line.Number}}
}

func (r row) is(other row) bool {
	return r.line.Number == other.line.Number && kubefind.Compare(*r.hit, *other.hit) == 0 && r.field.Path.Under(other.field.Path)
}

func (r *results) clear() { *r = results{filter: r.filter, filteredBy: r.filteredBy} }

func (r *results) chosen() (row, bool) {
	if r.cursor.At >= len(r.rows) {
		return row{}, false
	}
	return r.rows[r.cursor.At], true
}

// add keeps a cursor that has left the top on its row.
func (r *results) add(hits []kubefind.Hit) {
	was, _ := r.chosen()
	r.all = append(r.all, hits...)
	slices.SortFunc(r.all, kubefind.Compare)
	r.arrange()
	if r.cursor.At > 0 && was.hit != nil {
		r.cursor.Follow(slices.IndexFunc(r.rows, was.is))
	}
}

// refilter applies the filter, if that has changed.
func (r *results) refilter() {
	if r.filter.Text != r.filteredBy {
		r.filteredBy, r.cursor = r.filter.Text, views.Cursor{}
		r.arrange()
	}
}

func (r *results) arrange() {
	r.shown, r.rows = nil, nil
	for _, hit := range r.all {
		if r.filteredBy != "" {
			hit.Fields = slices.DeleteFunc(slices.Clone(hit.Fields), func(f match.Field) bool { return !r.passes(hit, f) })
		}
		if len(hit.Fields) > 0 {
			r.shown = append(r.shown, hit)
		}
	}
	for h := range r.shown {
		hit := &r.shown[h]
		for f := range hit.Fields {
			for _, line := range hit.Fields[f].Lines {
				r.rows = append(r.rows, row{hit, &hit.Fields[f], line})
			}
		}
	}
}

func (r *results) passes(hit kubefind.Hit, f match.Field) bool {
	wanted := strings.ToLower(r.filteredBy)
	holds := func(s string) bool { return strings.Contains(strings.ToLower(s), wanted) }
	return holds(hit.Target.Namespace+" "+hit.Target.Ref().String()) || holds(f.Path.String()) ||
		!f.IsSecret && slices.ContainsFunc(f.Lines, func(l match.Line) bool { return holds(l.Text) })
}
