package chart

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
)

// maxProbes bounds the renderings that are spent on finding the knobs of one target.
const maxProbes = 400

// landing is where markers came out: in a scalar, in a line of a text, or as a key of the map at path.
type landing struct {
	path object.Path
	pattern
	isKey bool
	// raw is the whole scalar, and text its pattern.
	raw  string
	text pattern
}

// trace is what probes have shown of a target.
type trace struct {
	landings []landing
	// switches have a say in the target, though no marker of theirs came out in it.
	switches []knob
	// strict are the knobs whose marker the templates refuse, so that nothing is known of them.
	strict []knob
	// gates are the switches that bring a missing field in, whatever value it then has.
	gates []string
}

// reaching names the values that are seen to make the field at p.
func (t trace) reaching(p object.Path) (names []string) {
	for _, l := range t.landings {
		if s := l.holes[0].sample; samePlace(l.path, p) && s.shape() == scalar {
			names = append(names, flagName(s.path))
		}
	}
	for _, k := range t.switches {
		if k.shape() == scalar && !k.isBlank() {
			names = append(names, flagName(k.path))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// prober finds the knobs that reach a target, by turning many at once and splitting
// a group only where that fails or hides something.
type prober struct {
	target  target
	release release
	values  object.Object
	// plain is the rendering with no marker, and document the target's in it.
	plain    []document
	document document
	taken    map[string]bool
	spent    int
}

var sixDigits = regexp.MustCompile(`[789]\d{5}`)

func newProber(ctx context.Context, r release, t target) (p *prober, err error) {
	p = &prober{target: t, release: r.flattened(), values: r.values(), taken: map[string]bool{}}
	// A template may depend on another in ways that do not show. Then all are needed.
	for _, template := range []string{t.template, ""} {
		p.release.chart = r.chart.only(template)
		p.plain, err = p.release.render(ctx)
		i := slices.IndexFunc(p.plain, func(d document) bool { return object.RefOf(d.object) == t.Object })
		if i >= 0 {
			p.document = p.plain[i]
			break
		}
	}
	for _, digits := range sixDigits.FindAll(manifest.Print(p.document.object), -1) {
		p.taken[string(digits)] = true
	}
	return p, err
}

// follow adds to a trace what the knobs do.
func (p *prober) follow(ctx context.Context, knobs []knob, t *trace) {
	for groups := grouped(knobs); len(groups) > 0 && p.spent < maxProbes && ctx.Err() == nil; {
		batch := groups[:min(len(groups), maxProbes-p.spent)]
		p.spent += len(batch)
		groups = nil
		var refused []knob
		for _, o := range parallel.Map(batch, func(group []knob) outcome { return p.probe(ctx, group) }) {
			t.landings = append(t.landings, o.landings...)
			t.switches, t.strict = append(t.switches, o.switches...), append(t.strict, o.strict...)
			t.gates = append(t.gates, o.gates...)
			groups, refused = append(groups, o.next...), append(refused, o.reshaped...)
		}
		groups = append(groups, grouped(refused)...)
	}
}

// grouped keeps apart the sorts of knobs that are apt to hide one another.
func grouped(knobs []knob) [][]knob {
	groups := make([][]knob, 5)
	words := map[string]int{}
	for _, k := range knobs {
		i := 0
		switch {
		case k.shape() == choice:
			// A value has one word at a time.
			i = 5 + words[k.path.String()]
			words[k.path.String()]++
			groups = append(groups, nil)
		case k.value == true:
			i = 1
		case k.value == false:
			i = 2
		case k.shape() != scalar:
			i = 3
		case k.isBlank():
			i = 4
		}
		groups[i] = append(groups[i], k)
	}
	return slices.DeleteFunc(groups, func(g []knob) bool { return g == nil })
}

// outcome is what one probe shows, and what is to be probed because of it.
type outcome struct {
	trace
	next     [][]knob
	reshaped []knob
}

func (p *prober) probe(ctx context.Context, group []knob) (o outcome) {
	marks := stamps{markers: map[string]*marker{}, taken: p.taken}
	values := p.values
	for _, k := range group {
		values = marks.mark(values, k)
	}
	marked, _ := p.release.with(values) // nothing is fixed in a flattened release
	documents, err := marked.render(ctx)
	found := p.find(documents)
	o.landings = p.landings(found, marks.markers)
	switch {
	case len(o.landings) > 0:
		o.next = remaining(group, o.landings)
	case err == nil && p.target.state(found) == p.target.state(p.document.object):
	case len(group) > 1:
		o.next = [][]knob{group[:len(group)/2], group[len(group)/2:]}
	case err != nil && len(group[0].shapes) > 1:
		k := group[0]
		k.shapes = k.shapes[1:]
		o.reshaped = []knob{k}
	case err != nil:
		o.strict = group
	default:
		o.switches = group
		if t := p.target; group[0].shape() == flip && t.Added && spell(get(found, t.Path)) != "" {
			o.gates = []string{flagName(group[0].path)}
		}
	}
	return o
}

// remaining returns the knobs that those which landed may have hidden. A blank one that
// shares a line is probed alone too, since the line does not show what it replaced.
func remaining(group []knob, landings []landing) (next [][]knob) {
	landed, crowded := map[int]bool{}, map[int]bool{}
	for _, l := range landings {
		for _, m := range l.holes {
			landed[m.sample.rank] = true
			if m.sample.isBlank() && slices.ContainsFunc(l.holes, func(other *marker) bool { return other.sample != m.sample }) {
				crowded[m.sample.rank] = true
			}
		}
	}
	var rest []knob
	for _, k := range group {
		if !landed[k.rank] {
			rest = append(rest, k)
		} else if crowded[k.rank] {
			next = append(next, []knob{k})
		}
	}
	if rest != nil {
		next = append(next, rest)
	}
	return next
}

func (p *prober) find(documents []document) object.Object {
	i := slices.IndexFunc(documents, func(d document) bool { return object.RefOf(d.object) == p.target.Object })
	if i < 0 && p.target.Path != nil {
		i = counterpart(p.document, p.plain, documents)
	}
	if i < 0 {
		return nil
	}
	return documents[i].object
}

// landings returns those in o that bear on the target.
func (p *prober) landings(o object.Object, markers map[string]*marker) (found []landing) {
	if p.target.Path == nil {
		return nil
	}
	walkKeyed(o, nil, nameKey, func(at object.Path, v any) {
		if len(at) == 0 {
			return
		}
		parent := at[:len(at)-1]
		if key := patternOf(at[len(parent)].Field, markers); key.holes != nil && alongside(parent, p.target.Path) {
			found = append(found, landing{path: parent, pattern: key, isKey: true})
		}
		text := patternOf(spell(v), markers)
		if text.holes == nil || !alongside(at, p.target.Path) && !isInNewItem(at, text, p.target.Path) {
			return
		}
		for line := range strings.SplitSeq(spell(v), "\n") {
			if l := patternOf(line, markers); l.holes != nil {
				found = append(found, landing{path: at, pattern: l, raw: spell(v), text: text})
			}
		}
	})
	return found
}

// isInNewItem reports whether text is part of an item that a sample has added to a list that the target lies in.
func isInNewItem(at object.Path, text pattern, target object.Path) bool {
	m := text.holes[0]
	depth := len(at) - len(m.at) - 1
	return m.sample.shape() == items && depth > 0 && at[depth].Item && alongside(at[:depth], target)
}
