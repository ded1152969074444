package textdiff

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kamend/kamend/kubeops/text"
)

const tabStop = 4

// Segment is a part of a line, safe to print.
type Segment struct {
	Text    string
	Changed bool
}

// Segments returns the line in parts for a terminal, with tabs expanded. White
// space shows as · and → where it is all that changed, and where it is added or
// removed at the end of a line.
func (l Line) Segments() []Segment {
	tail := len(strings.TrimRightFunc(l.Text, isInvisible))
	changed := l.Changed
	if changed == nil && l.Op != Same && tail < len(l.Text) {
		changed = []Span{{tail, len(l.Text)}}
	}
	var p pen
	var out []Segment
	add := func(s string, changed bool) {
		if s != "" {
			out = append(out, Segment{s, changed})
		}
	}
	done := 0
	for _, s := range changed {
		add(p.plain(l.Text[done:s.Start]), false)
		marked := min(max(tail, s.Start), s.End)
		if isBlank(l.Text[s.Start:s.End]) {
			marked = s.Start
		}
		add(p.plain(l.Text[s.Start:marked])+p.marked(l.Text[marked:s.End]), true)
		done = s.End
	}
	add(p.plain(l.Text[done:]), false)
	return out
}

// pen spells the parts of one line in turn, and keeps count for the tab stops.
type pen struct{ column int }

func (p *pen) plain(s string) string {
	var b strings.Builder
	for more := true; more; {
		var part string
		part, s, more = strings.Cut(s, "\t")
		p.write(&b, text.Safe(part))
		if more {
			p.writeTab(&b, " ")
		}
	}
	return b.String()
}

func (p *pen) marked(blanks string) string {
	var b strings.Builder
	for _, r := range blanks {
		switch r {
		case ' ':
			p.write(&b, "·")
		case '\t':
			p.writeTab(&b, "→")
		default:
			p.write(&b, strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

func (p *pen) write(b *strings.Builder, s string) {
	b.WriteString(s)
	p.column += utf8.RuneCountInString(s)
}

func (p *pen) writeTab(b *strings.Builder, mark string) {
	p.write(b, mark+strings.Repeat(" ", tabStop-1-p.column%tabStop))
}
