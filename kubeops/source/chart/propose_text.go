package chart

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/textdiff"
)

// asScalar fills the holes of a line from each new line in its place.
func (p *proposer) asScalar(l landing) {
	for _, a := range p.come {
		if samePlace(a.path, l.path) {
			p.fill(l.pattern, a)
		}
	}
}

func (p *proposer) fill(line pattern, a atom) {
	held, ok := line.match(a.text)
	if !ok || slices.ContainsFunc(line.holes, func(m *marker) bool { return m.sample.shape() != scalar }) {
		return
	}
	for i, as := range spellings {
		values, doubt, first := p.values, obvious, knob{}
		for _, m := range slices.Backward(line.holes) {
			if held[m] == m.was && len(line.holes) > 1 {
				continue
			}
			like := m.original
			if m.sample.isBlank() && line.isWhole() {
				like = a.value
			}
			values, first = set(values, m.sample.path, as(held[m], like)), m.sample.knob
			switch {
			case m.sample.isBlank(), m.sample.path[len(m.sample.path)-1].Item && !line.isWhole():
				doubt = max(doubt, likely)
			case !p.loses(m.was):
				doubt = possible
			}
		}
		p.offer(doubt+min(i, 1)*possible, first, values)
	}
}

// spellings are the ways to make a value of text. The first keeps the type of the one that it is like.
// The others are for a large number, which Helm would print with an exponent, and for quotes that come or go.
var spellings = []func(text string, like any) any{
	func(text string, like any) any {
		if _, isText := like.(string); isText {
			return text
		}
		return bare(text)
	},
	func(text string, _ any) any { return text },
	func(text string, _ any) any { return bare(text) },
	func(text string, _ any) any {
		if inner := strings.Trim(text, `"'`); inner != text {
			return inner
		}
		return strconv.Quote(text)
	},
}

// bare returns the number or boolean that is spelled exactly so, or else the text.
func bare(text string) any {
	if v := typed(text); v != text && spell(v) == text {
		return v
	}
	f, err := strconv.ParseFloat(text, 64)
	if err == nil && spell(f) == text && strings.Contains(text, ".") {
		return f
	}
	return text
}

// span is the part of an old line that a knob has made.
type span struct {
	start, end int
	marker     *marker
}

// asParts changes several knobs of one line that were probed apart, such as an image's repository and its blank tag.
func (p *proposer) asParts() {
	for _, old := range p.gone {
		spans := p.spansIn(old)
		for i := range spans {
			line := cut(old.text, slices.Concat(spans[i:i+1], spans))
			for _, a := range p.come {
				if len(line.holes) > 1 && samePlace(a.path, old.path) {
					p.fill(line, a)
				}
			}
		}
	}
}

func (p *proposer) spansIn(old atom) (spans []span) {
	for _, l := range p.landings {
		for i, m := range l.holes {
			before, after := l.around(i)
			start, end := len(before), len(old.text)-len(after)
			if m.sample.shape() == scalar && samePlace(l.path, old.path) && start < end && old.text[:start] == before && old.text[end:] == after {
				seen := *m
				seen.was = old.text[start:end]
				spans = append(spans, span{start, end, &seen})
			}
		}
	}
	return spans
}

// cut makes holes of the spans, less any that overlaps an earlier one.
func cut(line string, spans []span) (p pattern) {
	var apart []span
	for _, s := range spans {
		if !slices.ContainsFunc(apart, func(other span) bool { return s.start < other.end && other.start < s.end }) {
			apart = append(apart, s)
		}
	}
	slices.SortFunc(apart, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	end := 0
	for _, s := range apart {
		p.literals, p.holes, end = append(p.literals, line[end:s.start]), append(p.holes, s.marker), s.end
	}
	p.literals = append(p.literals, line[end:])
	return p
}

// asText is for a value of several lines, such as a whole config file.
func (p *proposer) asText(l landing) {
	m := l.holes[0]
	from, to := spell(p.From), spell(p.To)
	if m.sample.shape() != scalar || !strings.Contains(from+to, "\n") || !samePlace(l.path, p.Path) || strings.TrimSpace(l.literals[0]) != "" {
		return
	}
	outdent := func(s string) string { return strings.ReplaceAll(s, "\n"+l.literals[0], "\n") }
	// A merge keeps the lines that the chart expands with tpl.
	merged, ok := textdiff.Merge(outdent("\n" + from)[1:], outdent("\n" + to)[1:], m.was)
	if ok && m.was != "" {
		p.offer(obvious, m.sample.knob, set(p.values, m.sample.path, merged))
	}
	before, after := l.text.around(slices.Index(l.text.holes, m))
	if inner, ok := strings.CutPrefix(to, before); ok {
		inner = outdent(strings.TrimSuffix(strings.TrimRight(inner, "\n"), strings.TrimRight(after, "\n")))
		p.offer(likely, m.sample.knob, set(p.values, m.sample.path, inner+"\n"))
		p.offer(likely, m.sample.knob, set(p.values, m.sample.path, inner))
	}
}
