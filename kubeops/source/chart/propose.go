package chart

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/textdiff"
)

// proposal is a guess at the values that would render a target. Only rendering it tells.
type proposal struct {
	values object.Object
	// doubt puts the plainer guesses first, and the knob's rank decides among equals.
	doubt int
	knob  knob
}

// How far-fetched a proposal is.
const (
	obvious = iota
	likely
	possible
	unlikely
)

// proposer works out from a trace what to give the knobs.
type proposer struct {
	target
	trace
	values    object.Object
	proposals []proposal
}

func propose(t target, found trace, values object.Object) []proposal {
	p := proposer{target: t, trace: found, values: values}
	for _, l := range found.landings {
		p.asSubtree(l)
		if !l.isKey {
			p.asScalar(l)
			p.asText(l)
			p.asAddition(l)
			p.asRemoval(l)
		}
	}
	p.asParts()
	for _, k := range found.switches {
		p.asSwitch(k)
	}
	slices.SortStableFunc(p.proposals, func(a, b proposal) int {
		return cmp.Or(cmp.Compare(a.doubt, b.doubt), cmp.Compare(a.knob.rank, b.knob.rank))
	})
	return p.proposals
}

func (p *proposer) offer(doubt int, k knob, values object.Object) {
	p.proposals = append(p.proposals, proposal{values, doubt, k})
}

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
			case m.sample.isBlank():
				doubt = max(doubt, likely)
			case !p.loses(m.was):
				doubt = possible
			}
		}
		p.offer(doubt+min(i, 1)*possible, first, values)
	}
}

// spellings are the ways to make a value of text. The first keeps the type of the one that it is like.
// The others are for a large number, which Helm would print with an exponent, and for a template that does not quote.
var spellings = []func(text string, like any) any{
	func(text string, like any) any {
		if _, isText := like.(string); isText {
			return text
		}
		return bare(text)
	},
	func(text string, _ any) any { return text },
	func(text string, _ any) any { return bare(text) },
	func(text string, _ any) any { return strconv.Quote(text) },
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
	before, after := l.text.around(slices.IndexFunc(l.text.holes, func(other *marker) bool { return other == m }))
	if inner, ok := strings.CutPrefix(to, before); ok {
		inner = outdent(strings.TrimSuffix(strings.TrimRight(inner, "\n"), strings.TrimRight(after, "\n")))
		p.offer(likely, m.sample.knob, set(p.values, m.sample.path, inner+"\n"))
		p.offer(likely, m.sample.knob, set(p.values, m.sample.path, inner))
	}
}

// asSubtree is for a value that the template prints as it is, with toYaml or a plain range.
func (p *proposer) asSubtree(l landing) {
	m, at := l.holes[0], l.path
	switch {
	case !l.isWhole() || l.isKey != m.isKey:
		return
	case m.sample.shape() == items && len(at) > len(m.at):
		at = at[:len(at)-len(m.at)-1]
		// The sample of an empty list is a map, and comes out as text in a list of texts.
		if last := len(l.path) - 1; l.path[last].Item {
			at = l.path[:last]
		}
	case m.sample.shape() == entries && !l.isKey:
		return
	}
	shared := min(len(at), len(p.Path))
	at = slices.Concat(p.Path[:shared], at[shared:])
	have, want := get(p.have, at), get(p.want, change.Translate(at, p.have, p.want, source.Schema(p.Object)))
	if !isCollection(want) {
		want = get(p.want, at)
	}
	if !isCollection(have) && !isCollection(want) {
		return
	}
	k := m.sample.knob
	doubt := obvious
	if object.IsEmpty(k.value) {
		doubt = likely
	}
	p.offer(doubt, k, set(p.values, k.path, carry(k.value, have, want)))
	// Other changes in there may be for other knobs.
	others := slices.DeleteFunc(change.Diff(p.have, p.want, source.Schema(p.Object)), func(op change.Op) bool { return op.Path.Overlaps(p.Path) })
	p.offer(possible, k, set(p.values, k.path, carry(k.value, have, get(change.Revert(p.want, others), at))))
	// The template may print something else until the knob has a value.
	p.offer(unlikely, k, set(p.values, k.path, want))
}

// asAddition is for an item or an entry that the template spells in its own way, such as a variable for each key.
func (p *proposer) asAddition(l landing) {
	s := l.holes[0].sample
	if s.shape() == scalar {
		return
	}
	for _, a := range p.come {
		held, ok := l.match(a.text)
		if !ok || !samePlace(a.path, l.path) {
			continue
		}
		p.matchSiblings(l, a, held)
		for i, as := range spellings[:3] {
			key, value := s.filled(held, as)
			if list, _ := s.value.([]any); s.shape() == items {
				p.offer(likely+i, s.knob, set(p.values, s.path.Item(len(list)), value))
			} else if key != "" {
				p.offer(likely+i, s.knob, set(p.values, s.path.Field(key), value))
			}
		}
		// The entry's value may be the rest of the item, as with a valueFrom.
		item, _ := get(p.want, a.path[:len(a.path)-1]).(object.Object)
		if key := held[s.markers[0]]; s.shape() == entries && len(item) > 1 && key != "" {
			p.offer(possible, s.knob, set(p.values, s.path.Field(key), object.Without(item, a.path[len(a.path)-1].Field)))
		}
	}
}

// matchSiblings adds what the sample's other markers hold, in the new item that a is part of.
func (p *proposer) matchSiblings(l landing, a atom, held map[*marker]string) {
	item := min(len(p.Path), len(a.path))
	if i := slices.IndexFunc(a.path[item:], func(s object.Step) bool { return s.Item }); i >= 0 && !p.Path[len(p.Path)-1].Item {
		item += i + 1
	}
	for _, other := range p.landings {
		if other.holes[0].sample != l.holes[0].sample || other.isKey || samePlace(other.path, l.path) {
			continue
		}
		for _, b := range p.come {
			more, ok := other.match(b.text)
			if ok && samePlace(b.path, other.path) && b.path.Under(a.path[:item]) {
				maps.Copy(held, more)
				break
			}
		}
	}
}

// filled returns the new entry or item, with what its markers hold.
func (s *sample) filled(held map[*marker]string, as func(string, any) any) (key string, value any) {
	value = s.template
	for _, m := range s.markers {
		text, isHeld := held[m]
		like := m.original
		if like == nil {
			like = ""
		}
		switch {
		case m.isKey:
			key = text
		case isHeld && len(held) == 1 && s.shape() == items && object.IsEmpty(s.value):
			return "", as(text, like)
		case isHeld:
			value = setIn(value, m.at, as(text, like))
		}
	}
	return key, value
}

// asRemoval takes away a knob whose value is in what goes, or else what it is part of.
func (p *proposer) asRemoval(l landing) {
	if len(p.come) >= len(p.gone) {
		return
	}
	for _, m := range l.holes {
		k := m.sample.knob
		if k.shape() == entries {
			old, _ := k.value.(object.Object)
			for _, key := range keysOf(old) {
				if p.loses(key) {
					p.offer(likely, k, object.Remove(p.values, k.path.Field(key)))
				}
			}
		}
		if k.shape() != scalar || !p.loses(m.was) {
			continue
		}
		for end := len(k.path); end > 0 && end > len(k.path)-3; end-- {
			p.offer(likely+len(k.path)-end, k, object.Remove(p.values, k.path[:end]))
		}
		p.offer(possible, k, set(p.values, k.path, ""))
	}
}

// asSwitch is for a knob whose value does not show as it is.
func (p *proposer) asSwitch(k knob) {
	switch {
	case k.shape() == flip:
		p.offer(obvious, k, set(p.values, k.path, k.value == false))
		return
	case k.value == nil:
		p.offer(possible, k, set(p.values, k.path, true))
	case len(p.come) < len(p.gone) || p.Removed:
		p.offer(possible, k, object.Remove(p.values, k.path))
	}
	if k.shape() != scalar {
		return
	}
	for _, a := range p.come[:min(len(p.come), 2)] {
		p.offer(possible, k, set(p.values, k.path, a.value))
		// A template may refuse a marker, and still print the value within a line.
		for _, old := range p.gone {
			if before, after, found := strings.Cut(old.text, spell(k.value)); found && !k.isBlank() {
				m := &marker{sample: &sample{knob: k}, original: k.value, was: spell(k.value)}
				p.fill(pattern{[]string{before, after}, []*marker{m}}, a)
			}
		}
	}
}
