package listing

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Sort returns rows in the order of a column: ages by length, quantities and
// numbers by size, and other text with its numbers by size, so that web-2 comes
// before web-10. Cells with no value come last either way; ties keep their order.
func (t Table) Sort(rows []*Row, column int, descending bool) []*Row {
	type entry struct {
		value
		index int
	}
	values := t.values(rows, column)
	entries := make([]entry, len(rows))
	for i, v := range values {
		entries[i] = entry{v, i}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.kind != b.kind {
			return cmp.Compare(a.kind, b.kind)
		}
		order := cmp.Compare(a.number, b.number)
		if a.kind == words {
			order = compareNatural(a.text, b.text)
		}
		if descending {
			order = -order
		}
		return cmp.Or(order, a.index-b.index)
	})
	sorted := make([]*Row, len(rows))
	for i, e := range entries {
		sorted[i] = rows[e.index]
	}
	return sorted
}

type valueKind uint8

const (
	amount valueKind = iota
	words
	absent
)

type value struct {
	kind   valueKind
	number float64
	text   string
}

// values reads a column as ages, or else as quantities, or else as text:
// whichever fits all of it. One cell cannot tell, since 5m is both of the first two.
func (t Table) values(rows []*Row, column int) []value {
	values := make([]value, len(rows))
	for i, r := range rows {
		if values[i] = (value{kind: words, text: r.cell(column)}); IsAbsent(values[i].text) {
			values[i].kind = absent
		}
	}
	c := t.Columns[column]
	age := func(r *Row, s string) (float64, bool) {
		d, ok := parseAge(s)
		if c.age {
			return d.Seconds() - float64(r.seen), ok
		}
		return d.Seconds(), ok
	}
	quantity := func(_ *Row, s string) (float64, bool) {
		if len(s) > 24 || strings.ContainsAny(s, "eE") || s[0] != '-' && !isDigit(s[0]) {
			return 0, false // a hash such as 9e99999999 would take minutes to expand
		}
		q, err := resource.ParseQuantity(s)
		return q.AsApproximateFloat64(), err == nil
	}
	for _, read := range []func(*Row, string) (float64, bool){age, quantity} {
		amounts, fits := slices.Clone(values), !c.Identifies
		for i := 0; i < len(rows) && fits; i++ {
			if amounts[i].kind == words {
				amounts[i].kind = amount
				amounts[i].number, fits = read(rows[i], values[i].text)
			}
		}
		if fits {
			return amounts
		}
	}
	return values
}

// IsAbsent reports whether a cell stands for no value.
func IsAbsent(cell string) bool {
	switch cell {
	case "", "<none>", "<unknown>", "<unset>", "<invalid>", "<pending>":
		return true
	}
	return false
}

func compareNatural(a, b string) int {
	for a != "" && b != "" {
		if !isDigit(a[0]) || !isDigit(b[0]) {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b = a[1:], b[1:]
			continue
		}
		var x, y string
		x, a = cutNumber(a)
		y, b = cutNumber(b)
		if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return len(a) - len(b)
}

func cutNumber(s string) (digits, rest string) {
	i := 0
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return strings.TrimLeft(s[:i], "0"), s[i:]
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
