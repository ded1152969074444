package chart

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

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
	if !object.IsCollection(want) {
		want = get(p.want, at)
	}
	if !object.IsCollection(have) && !object.IsCollection(want) {
		return
	}
	k := m.sample.knob
	doubt := obvious
	if object.IsEmpty(k.value) {
		doubt = likely
	}
	carried := carry(k.value, have, want)
	// One null says it better than one for each key, and holds when the chart gains another.
	if _, isMap := carried.(object.Object); isMap && want == nil && object.IsEmpty(carried) {
		p.offer(doubt, k, object.Remove(p.values, k.path))
	}
	p.offer(doubt, k, set(p.values, k.path, carried))
	// Other changes in there may be for other knobs.
	others := slices.DeleteFunc(change.Diff(p.have, p.want, source.Schema(p.Object)), func(op change.Op) bool { return op.Path.Overlaps(p.Path) })
	p.offer(possible, k, set(p.values, k.path, carry(k.value, have, get(change.Revert(p.want, others), at))))
	// The template may print something else until the knob has a value.
	p.offer(unlikely, k, set(p.values, k.path, want))
}

// asEmbedded is for a map that the template prints as YAML or JSON inside a text.
func (p *proposer) asEmbedded(l landing) {
	m := l.holes[0]
	if !m.isKey || !samePlace(l.path, p.Path) {
		return
	}
	read := func(v any) object.Object {
		o, _ := readValues("", []byte(spell(v)))
		return o
	}
	walk(read(l.raw), nil, func(at object.Path, v any) {
		if _, isHere := asA[object.Object](v)[m.text]; isHere {
			k := m.sample.knob
			p.offer(likely, k, set(p.values, k.path, carry(k.value, get(read(p.From), at), get(read(p.To), at))))
		}
	})
}

// asJoined is for a list that the template joins into one line.
func (p *proposer) asJoined(l landing) {
	k := l.holes[0].sample.knob
	own := asA[[]any](k.value)
	if k.shape() != items || len(own) == 0 || len(l.holes) > 1 || spell(own[0]) == "" {
		return
	}
	last := spell(own[len(own)-1])
	start, end := strings.Index(l.literals[0], spell(own[0])), strings.LastIndex(l.literals[0], last)
	if start < 0 || end < start || end+len(last) == len(l.literals[0]) {
		return
	}
	whole := pattern{[]string{l.literals[0][:start], l.literals[1]}, l.holes}
	for _, a := range p.come {
		held, ok := whole.match(a.text)
		if !ok || !samePlace(a.path, l.path) {
			continue
		}
		var list []any
		for item := range strings.SplitSeq(held[l.holes[0]], l.literals[0][end+len(last):]) {
			list = append(list, spellings[0](item, own[0]))
		}
		p.offer(obvious, k, set(p.values, k.path, list))
	}
}

var extraObjects = regexp.MustCompile(`^extra(Deploy|Objects|Manifests|Resources)$`)

// asExtraObject is for the list of whole objects that many charts take. No marker would pass for one.
func (p *proposer) asExtraObject() {
	for _, key := range object.Keys(p.values) {
		if list, isList := p.values[key].([]any); isList && p.have == nil && extraObjects.MatchString(key) {
			at := object.Fields(key)
			p.offer(unlikely, knob{path: at, shapes: []shape{items}}, set(p.values, at.Item(len(list)), p.want))
		}
	}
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
				for _, at := range p.placesIn(list, a) {
					p.offer(likely+i, s.knob, set(p.values, s.path, slices.Concat(list[:at], []any{value}, list[at:])))
				}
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

// placesIn returns where in a list the item may belong that is to make a: beside
// the items that seem to make its neighbours in a text, or else at the end.
func (p *proposer) placesIn(list []any, a atom) (places []int) {
	lines := atomsOf(p.To, p.Path)
	n := slices.IndexFunc(lines, func(line atom) bool { return line.text == a.text })
	makes := func(item any, line int) bool {
		return line >= 0 && line < len(lines) && slices.ContainsFunc(atomsOf(item, nil), func(part atom) bool {
			return part.text != "" && strings.Contains(lines[line].text, part.text)
		})
	}
	for i, item := range list {
		if makes(item, n-1) {
			places = append(places, i+1)
		}
		if makes(item, n+1) {
			places = append(places, i)
		}
	}
	return append(places, len(list))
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
