package views

import (
	"fmt"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/textdiff"
)

// layout is a way of drawing a Diff.
type layout struct {
	// width is 0 for printed text, which is never wrapped.
	width           int
	split, unfolded bool
}

// wrap breaks prose to the layout's width, and indents its later rows.
func (o layout) wrap(l Line, hang int) []Line {
	if o.width == 0 {
		return []Line{l}
	}
	return l.WrapWords(o.width, Indent(hang))
}

// diffRow is one row of a drawn Diff.
type diffRow struct {
	text Line
	// diff and line say where the row is from, whatever the layout.
	diff, line int
	// inSummary rows come before all others. Their diff is that of the first object that they are about.
	inSummary bool
	// stop is set where a change or a finding starts.
	stop    bool
	finding *finding.Finding
	// whole has the texts that start on this row and are wrapped over height rows.
	whole  []string
	height int
}

var signs = map[textdiff.Op]struct {
	sign string
	tone Style
}{textdiff.Same: {" ", Plain}, textdiff.Removed: {"-", Bad}, textdiff.Added: {"+", Good}}

func (d *Diff) rows(o layout) (rows []diffRow) {
	add := func(line int, stop bool, f *finding.Finding, texts ...Line) {
		for i, l := range texts {
			rows = append(rows, diffRow{text: l, line: line, stop: stop && i == 0, finding: f})
		}
	}
	remark := func(line int) {
		for i, f := range d.findings[line] {
			add(line, true, &d.findings[line][i], findingRows(f, line == unplaced, o.width)...)
		}
	}
	switch {
	case d.Heading == nil:
	case o.width == 0:
		add(unplaced, true, nil, d.Heading)
	default:
		add(unplaced, true, nil, d.Heading.WrapWords(o.width, Indent(2))...)
	}
	remark(unplaced)
	added, removed := d.count()
	if added+removed == 0 && len(d.findings) == min(len(d.findings[unplaced]), 1) && !o.unfolded {
		return rows
	}
	if o.width > 0 && d.findings[unplaced] != nil {
		add(unplaced, false, nil, nil)
	}

	const narrowest = 40
	o.split = o.split && o.width >= narrowest && d.before.content != nil && d.after.content != nil
	brief := o.width > 0 && !o.unfolded
	pairs, keep := d.pairs(o.split), d.kept(brief)
	folded, changing := 0, false
	for _, pair := range pairs {
		line := max(pair[0], pair[1])
		if line < d.firstDrawn || brief && d.isInRecord(pair[0]) && d.isInRecord(pair[1]) {
			continue
		}
		if !keep[line] && !o.unfolded {
			folded, changing = folded+1, false
			continue
		}
		if folded > 0 {
			// The row's first line follows the folded ones.
			add(line-1, false, nil, d.fold(folded, line, o.width))
		}
		changed := !isSame(d.lines[line])
		first := len(rows)
		add(line, changed && !changing, nil, d.pairRows(pair, o)...)
		for _, i := range pair {
			if height := len(rows) - first; i >= 0 && height > 1 {
				rows[first].whole, rows[first].height = append(rows[first].whole, d.lines[i].Text), height
			}
		}
		folded, changing = 0, changed
		if pair[0] >= 0 && pair[0] != line {
			remark(pair[0])
		}
		remark(line)
	}
	if folded > 0 {
		add(len(d.lines), false, nil, d.fold(folded, len(d.lines), o.width))
	}
	return rows
}

func (d *Diff) pairs(split bool) [][2]int {
	if split {
		return textdiff.Pairs(d.lines)
	}
	pairs := make([][2]int, len(d.lines))
	for i := range pairs {
		pairs[i] = [2]int{i, i}
	}
	return pairs
}

func (d *Diff) pairRows(pair [2]int, o layout) []Line {
	if !o.split {
		return d.lineRows(pair[0], o.width, o.unfolded)
	}
	half := (o.width - 3) / 2
	left, right := d.lineRows(pair[0], half, o.unfolded), d.lineRows(pair[1], half, o.unfolded)
	rows := make([]Line, max(len(left), len(right)))
	for i := range rows {
		rows[i] = Join(rowAt(left, i).Fit(half).Add(Muted, " │ "), rowAt(right, i))
	}
	return rows
}

// lineRows draws a line behind its sign, which each of its rows repeats.
func (d *Diff) lineRows(i, width int, unfolded bool) []Line {
	if i < 0 {
		return nil
	}
	line := d.lines[i]
	s := signs[line.Op]
	var l Line
	// A line that resembles no other is a change from end to end.
	whole := unfolded || len(line.Text) < longLine || !isSame(line) && line.Changed == nil
	for _, segment := range line.Segments() {
		switch {
		case segment.Changed:
			l = append(l, Text(s.tone|Inverse, segment.Text)...)
		case whole:
			l = append(l, Text(s.tone, segment.Text)...)
		default:
			l = append(l, abridge(s.tone, segment.Text)...)
		}
	}
	if n := d.recordLines(i); n > 0 && width > 0 && !unfolded {
		l = l.Add(Muted, " ⋯ "+text.Count(n, "line")+" of record")
	}
	if mark := d.marks[i]; mark != "" {
		l = l.Add(Warn, "  # "+mark)
	}
	sign := Text(s.tone|Bold, s.sign)
	if width == 0 {
		return []Line{Join(sign, l)}
	}
	sign = sign.Add(Plain, " ")
	indent := len(line.Text) - len(strings.TrimLeft(line.Text, " -"))
	return Join(sign, l).Wrap(width, Join(sign, Indent(min(indent, width/4))).Add(Muted, "↪ "))
}

// longLine is the length from which a line is shown without most of what stays the same in it.
const longLine = 400

// abridge keeps the two ends of a long text, and counts what is between them.
func abridge(style Style, s string) Line {
	const end, leastSaved = 30, 40
	runes := []rune(s)
	left := len(runes) - 2*end
	if left < leastSaved {
		return Text(style, s)
	}
	return Text(style, string(runes[:end])).Add(Muted, " ⋯ "+text.Count(left, "character")+" ⋯ ").Add(style, string(runes[end+left:]))
}

// fold stands for lines that are left out before line next, and says where that is.
func (d *Diff) fold(lines, next, width int) Line {
	count, path := Text(Muted, "⋯ "+text.Count(lines, "line")), ""
	switch {
	case d.ofFile && lines > 1:
		last := d.lines[next-1].Old + 1
		count = Text(Muted, fmt.Sprintf("⋯ lines %d to %d", last-lines+1, last))
	case !d.ofFile && next < len(d.lines):
		path = d.placeAhead(next)
	}
	if path != "" {
		count = count.Add(Muted, " · ")
	}
	if width == 0 {
		return Join(Indent(1), count).Add(Accent, path)
	}
	count = Join(Indent(2), count)
	return Join(count, clipLeft(Text(Accent, path), max(width-count.Width(), 1))).Clip(width)
}

// severity returns a glyph and a word, so that colour is not the only signal.
func severity(s finding.Severity) (tone Style, glyph string) {
	switch s {
	case finding.Error:
		return Bad, "✗"
	case finding.Warning:
		return Warn, "▲"
	}
	return Accent, "•"
}

func findingLine(f finding.Finding, withPath bool) Line {
	tone, glyph := severity(f.Severity)
	l := Text(tone|Bold, glyph+" "+string(f.Severity)+": ")
	// A server's warning that has a path starts with it, though in its own spelling.
	if withPath && f.Path != nil && f.Kind != finding.ServerWarning && !strings.Contains(f.Message, f.Path.String()) {
		l = l.Add(Bold, f.Path.String()+": ")
	}
	return l.Add(Plain, f.Message)
}

func findingRows(f finding.Finding, withPath bool, width int) []Line {
	return barred(f.Severity, findingLine(f, withPath), width)
}

// barred wraps a finding's line behind a bar in its tone.
func barred(s finding.Severity, l Line, width int) []Line {
	tone, _ := severity(s)
	if width == 0 {
		return []Line{Join(Indent(2), l)}
	}
	bar := Indent(2).Add(tone, "▌ ")
	return Join(bar, l).WrapWords(width, Join(bar, Indent(2)))
}

// DiffText returns a unified diff and its findings, with no line wrapped.
func DiffText(d report.Diff, theme Theme) string { return NewDiff(d).text(theme) }

func (d *Diff) text(theme Theme) string { return rowsText(d.rows(layout{}), theme) }

func rowsText(rows []diffRow, theme Theme) string {
	var b strings.Builder
	for _, row := range rows {
		b.WriteString(theme.Render(row.text) + "\n")
	}
	return b.String()
}
