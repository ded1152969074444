package views

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

// excerpt returns as much of a line as fits a width, with its first match in sight.
func excerpt(l match.Line, width int) Line {
	first := l.Spans[0]
	// No more than this many bytes can fit, however long the line is.
	reach := utf8.UTFMax * max(width, 1)
	from, to := runeStart(l.Text, first.From-reach), runeStart(l.Text, first.From+reach)
	before := l.Text[from:first.From]
	if from == 0 {
		before = strings.TrimLeft(before, " \t")
	}
	var rest Line
	at := first.From
	for _, s := range l.Spans {
		if s.From >= to {
			break
		}
		rest, at = rest.Add(Plain, l.Text[at:s.From]).Add(Warn|Bold, l.Text[s.From:min(s.To, to)]), min(s.To, to)
	}
	rest = rest.Add(Plain, l.Text[at:to])
	matched := Text(Plain, l.Text[first.From:min(first.To, to)]).Width()
	room := max(width-rest.Width(), (width-matched)/2, 1)
	return Join(clipLeft(Text(Plain, before), room), rest).Clip(width)
}

// runeStart returns the nearest position in s, at or before i, where a character begins.
func runeStart(s string, i int) int {
	i = max(min(i, len(s)), 0)
	for i > 0 && i < len(s) && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}

// clipLeft is Clip for a line whose end matters most.
func clipLeft(l Line, width int) Line {
	over := l.Width() - width
	if over <= 0 {
		return l
	}
	_, tail := l.Cut(over + 1)
	if tail.Width() >= width { // the cut fell in a wide character
		_, tail = l.Cut(over + 2)
	}
	return Join(Text(Muted, "…"), tail)
}

// matchedLine is a line of a field's value behind its number, masked unless revealed.
func matchedLine(f match.Field, l match.Line, revealed bool, width int) Line {
	var number Line
	if l.Number > 0 {
		number = Text(Muted, fmt.Sprintf("%d: ", l.Number))
	}
	if f.IsSecret && !revealed {
		return number.Add(Muted, secret.Masked)
	}
	return Join(number, excerpt(l, width-number.Width()))
}

// Matches returns the fields of an object that hold a text, each with its lines that do.
func Matches(ref object.Ref, fields []match.Field, revealed bool, width int) []Line {
	heading := Text(Bold, ref.String())
	if ref.Namespace != "" {
		heading = heading.Add(Muted, " in "+ref.Namespace)
	}
	rows := heading.Wrap(width, Indent(1))
	for _, f := range fields {
		path, first := Indent(2).Add(Accent, f.Path.String()), f.Lines[0]
		if first.Number == 0 {
			whole := Join(path.Add(Muted, ": "), matchedLine(f, first, revealed, width))
			if whole.Width() <= width {
				rows = append(rows, whole)
				continue
			}
		}
		rows = append(rows, pathRows(f.Path, width)...)
		for _, l := range f.Lines {
			rows = append(rows, Join(Indent(4), matchedLine(f, l, revealed, width-4)))
		}
	}
	return rows
}

// pathRows breaks a long path between its steps, and only a long step within itself.
func pathRows(p object.Path, width int) (rows []Line) {
	row, spelled := Indent(2), ""
	for n := range p {
		step := Text(Accent, p[:n+1].String()[len(spelled):])
		if n > 0 && row.Width()+step.Width() > width {
			rows, row = append(rows, row.Wrap(width, Indent(3))...), Indent(3)
		}
		row, spelled = Join(row, step), p[:n+1].String()
	}
	return append(rows, row.Wrap(width, Indent(3))...)
}

// MatchHeight is the number of rows of a MatchEntry.
const MatchHeight = 2

// MatchEntry is one matching line in a list with a cursor: where it is, and its text.
func MatchEntry(object string, f match.Field, l match.Line, revealed, chosen bool, width int) []Line {
	name := Text(Bold, object).Clip(width*2/3).Add(Plain, "  ")
	place := Join(name, clipLeft(Text(Accent, f.Path.String()), width-2-name.Width()))
	return []Line{Row(place, chosen, width), Join(Indent(4), matchedLine(f, l, revealed, width-4))}
}
