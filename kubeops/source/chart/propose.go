package chart

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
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
			p.asEmbedded(l)
			p.asJoined(l)
			p.asAddition(l)
			p.asRemoval(l)
		}
	}
	p.asParts()
	p.asExtraObject()
	for _, k := range slices.Concat(found.switches, found.strict) {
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

// asRemoval takes away a knob whose value is in what goes, or else what it is part of.
func (p *proposer) asRemoval(l landing) {
	if len(p.come) >= len(p.gone) {
		return
	}
	for _, m := range l.holes {
		k := m.sample.knob
		if k.shape() == entries {
			old, _ := k.value.(object.Object)
			for _, key := range object.Keys(old) {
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
	case k.shape() == choice:
		p.offer(likely, k, set(p.values, k.path, k.word))
		return
	case k.value == nil:
		p.offer(possible, k, set(p.values, k.path, true))
	case len(p.come) < len(p.gone) || p.Removed:
		p.offer(possible, k, object.Remove(p.values, k.path))
	}
	if k.shape() != scalar {
		return
	}
	// It may be in other units.
	number := func(v any) int64 { return asA[int64](typed(spell(v))) }
	if from, product := number(p.From), number(p.To)*number(k.value); from != 0 && product != 0 && product%from == 0 {
		p.offer(possible, k, set(p.values, k.path, product/from))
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
