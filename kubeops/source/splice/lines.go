package splice

import (
	"bytes"
	"slices"
	"strings"
)

// chunk is the lines of one entry. From gap to head lie blank lines and the
// comments that stand apart; from head to start the comments on the entry; and
// from end to tail the comments that are indented under it.
type chunk struct{ gap, head, start, end, tail int }

func (e *editor) chunks(n *node) []chunk {
	column := e.text.column(n.entries[0].start)
	chunks := make([]chunk, len(n.entries))
	for i, en := range n.entries {
		c := chunk{start: e.text.lineStart(en.start), end: e.text.nextLine(en.value.end)}
		switch {
		case i > 0:
			c.gap = chunks[i-1].tail
			c.head = e.text.commentsAbove(c.start, c.gap)
		case !e.text.startsLine(en.start):
			c.gap, c.head, c.start = en.start, en.start, en.start
		default:
			// Comments at the top of a document are about all of it.
			c.head = e.text.commentsAbove(c.start, max(n.lead, n.marked))
			c.gap = c.head
		}
		for c.tail = c.end; e.text.isComment(c.tail) && len(e.text.margin(c.tail)) > column; {
			c.tail = e.text.nextLine(c.tail)
		}
		chunks[i] = c
	}
	return chunks
}

// lines rewrites a collection that has lines for each entry. An entry takes its
// comments along when it moves, and leaves those above it when it is removed.
func (e *editor) lines(n *node, slots []slot) {
	chunks := e.chunks(n)
	first := n.entries[0].start
	kept := make([]bool, len(chunks))
	for _, s := range slots {
		if s.old >= 0 {
			kept[s.old] = true
		}
	}
	// The first entry may share its line with a dash. It is given a margin like
	// the others, which whatever then comes first gives back.
	afterDash := !e.text.startsLine(first)
	margin := e.text.margin(first)
	if afterDash {
		margin = spaces(e.text.column(first))
	}
	e.copyTo(chunks[0].gap)
	begin := len(e.out)
	spaced := e.isSpaced(n, chunks)
	lastEnd := n.entries[len(chunks)-1].value.end
	lastComma := e.text.pastComma(lastEnd) > lastEnd

	// next is the first old place that has not been passed.
	next := 0
	passRemoved := func() {
		for ; next < len(chunks) && !kept[next]; next++ {
			c := chunks[next]
			e.write(string(e.text[c.gap:c.start] + e.text[c.end:c.tail]))
		}
	}
	for i, s := range slots {
		comma := n.isFlow() && (i < len(slots)-1 || lastComma)
		if s.old < 0 {
			if spaced && i > 0 {
				e.write("\n")
			}
			e.add(n, s.added, margin, comma)
			continue
		}
		passRemoved()
		if spaced && i > 0 && next == 0 {
			e.write("\n")
		}
		e.write(string(e.text[chunks[next].gap:chunks[next].head]))
		next++
		if s.old == 0 && afterDash {
			e.write(margin)
		}
		e.at = chunks[s.old].head
		e.keep(n, n.entries[s.old].value, s.goal, comma)
		e.copyTo(chunks[s.old].tail)
	}
	passRemoved()
	e.at = chunks[len(chunks)-1].tail
	if afterDash {
		lead := len(e.out[begin:]) - len(bytes.TrimLeft(e.out[begin:], " \t\n"))
		e.out = slices.Delete(e.out, begin, begin+lead)
		if e.kept > begin {
			e.kept -= lead
		}
	}
}

// isSpaced reports whether n is a list with a blank line between all its items.
func (e *editor) isSpaced(n *node, chunks []chunk) bool {
	return n.entries[0].key == nil && len(chunks) > 1 &&
		!slices.ContainsFunc(chunks[1:], func(c chunk) bool { return !e.text.isBlank(c.gap) })
}

func (e *editor) add(n *node, p part, margin string, comma bool) {
	if !n.isFlow() {
		own := e.printer
		if like := p.like; p.isItem && like != nil && len(like.entries) > 0 && !like.isFlow() && !e.text.startsLine(like.body) {
			own.dashWidth = e.text.column(like.body) - like.indent
		}
		e.write(own.entries([]part{p}, len(margin)))
		return
	}
	e.write(margin + e.flowEntry(p, margin, true))
	if comma {
		e.write(",")
	}
	e.write("\n")
}

// keep changes the value of an entry of n, and between brackets its comma.
func (e *editor) keep(n, value *node, g goal, comma bool) {
	e.change(value, g)
	end := e.text.pastComma(value.end)
	switch {
	case !n.isFlow() || comma == (end > value.end):
	case comma && value.body == value.end && strings.HasSuffix(string(e.text[:value.end]), ":"):
		// A colon needs a space after it.
		e.put(value.end, end, " ,")
	case comma:
		e.put(value.end, end, ",")
	default:
		e.put(value.end, end, "")
	}
}
