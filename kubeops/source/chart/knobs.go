package chart

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// shape is what a knob is given to see where it leads.
type shape int

const (
	// scalar is a marker in place of the value.
	scalar shape = iota
	// items is one more item of a list, and entries one more key of a map.
	items
	entries
	// flip is the other boolean. It leaves no marker, so only its effect can be seen.
	flip
	// choice is a word that a template compares the value with, and leaves no marker either.
	choice
)

// knob is a value that could be changed.
type knob struct {
	path  object.Path
	value any
	// shapes are tried in turn, while the templates refuse them.
	shapes []shape
	// word is the one that a choice is given.
	word string
	// rank is its place among the knobs, the likeliest first.
	rank int
}

func (k knob) shape() shape { return k.shapes[0] }

// isBlank reports whether the knob has no value yet, so that giving it one may switch something.
func (k knob) isBlank() bool { return k.value == nil || k.value == "" }

// knobsOf returns one for each of values, and for each mention that has none.
func knobsOf(values object.Object, mentions map[string]mention) (knobs []knob) {
	parents := map[string]bool{}
	for _, m := range mentions {
		for i := range m.keys {
			parents[object.Fields(m.keys[:i]...).String()] = true
		}
	}
	add := func(p object.Path, v any) {
		if len(p) == 0 {
			return
		}
		shapes := []shape{scalar}
		switch v.(type) {
		case bool:
			shapes = []shape{flip}
		case object.Object:
			shapes = []shape{entries}
		case []any:
			shapes = []shape{items}
		case nil:
			shapes = []shape{scalar, items, entries}[mentions[p.String()].shape:]
			if parents[p.String()] {
				shapes = []shape{entries}
			}
		}
		knobs = append(knobs, knob{path: p, value: v, shapes: shapes})
		for _, word := range slices.Compact(slices.Sorted(slices.Values(mentions[p.String()].choices))) {
			if word != spell(v) {
				knobs = append(knobs, knob{path: p, value: v, shapes: []shape{choice}, word: word})
			}
		}
	}
	walk(values, nil, add)
	for _, name := range slices.Sorted(maps.Keys(mentions)) {
		if p := object.Fields(mentions[name].keys...); hasRoom(values, p) {
			add(p, nil)
		}
	}
	return knobs
}

// hasRoom reports whether values lack p, and could have it with nothing else replaced.
func hasRoom(values object.Object, p object.Path) bool {
	for i := range p {
		v, present := p[:i+1].Get(values)
		if _, isMap := v.(object.Object); !isMap {
			return !present || v == nil && i < len(p)-1
		}
	}
	return false
}

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

func wordsOf(s string) []string {
	words := word.FindAllString(s, -1)
	for i, w := range words {
		words[i] = strings.TrimSuffix(strings.ToLower(w), "s")
	}
	return words
}

// ranked puts first the knobs whose names share most with a field's name, and then with its surroundings.
func ranked(knobs []knob, field, surroundings string) []knob {
	weights := map[string]int{}
	for _, w := range wordsOf(surroundings) {
		weights[w] = 4
	}
	for _, w := range wordsOf(field) {
		weights[w] = 10
	}
	knobs = slices.Clone(knobs)
	for i, k := range knobs {
		words := wordsOf(k.path.String())
		slices.Sort(words)
		for _, w := range slices.Compact(words) {
			knobs[i].rank += 1 - weights[w]
		}
	}
	slices.SortStableFunc(knobs, func(a, b knob) int { return cmp.Compare(a.rank, b.rank) })
	for i := range knobs {
		knobs[i].rank = i
	}
	return knobs
}

// marker is one hole of a sample.
type marker struct {
	sample *sample
	// at leads to it within a new item or the value of a new entry.
	at object.Path
	// original is the value that it stands in for, and was is that as text.
	original any
	was      string
	isKey    bool
	// text is the marker itself, if it is a key.
	text string
}

// sample is a knob as it is set for one probe.
type sample struct {
	knob
	// template is the new item, or the value of the new entry, before any marker is put in.
	template any
	markers  []*marker
}

// stamps hands out markers, by their digits.
type stamps struct {
	markers map[string]*marker
	next    int
	// taken are digits that the output has anyway.
	taken map[string]bool
}

func (s *stamps) stamp(m *marker) any {
	for s.next++; s.taken[strconv.Itoa(firstMarker+s.next)]; {
		s.next++
	}
	digits := strconv.Itoa(firstMarker + s.next)
	m.was = spell(m.original)
	m.sample.markers, s.markers[digits] = append(m.sample.markers, m), m
	switch m.original.(type) {
	case int64, float64:
		return int64(firstMarker + s.next)
	}
	if _, isNumber := typed(m.was).(int64); isNumber {
		return digits
	}
	return markerFence + digits + markerFence
}

// mark returns values with the knob turned.
func (s *stamps) mark(values object.Object, k knob) object.Object {
	sample := &sample{knob: k}
	switch k.shape() {
	case flip:
		return set(values, k.path, k.value == false)
	case choice:
		return set(values, k.path, k.word)
	case items:
		list, _ := get(values, k.path).([]any)
		sample.template = object.Object{"name": nil, "value": nil}
		if old, _ := k.value.([]any); len(old) > 0 {
			sample.template = old[len(old)-1]
		}
		return set(values, k.path.Item(len(list)), s.fill(sample))
	case entries:
		old, _ := k.value.(object.Object)
		// In a map of maps, the templates expect another like them.
		if keys := object.Keys(old); len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool { return !object.IsCollection(old[key]) }) {
			sample.template = old[keys[0]]
		}
		key := &marker{sample: sample, isKey: true}
		key.text = spell(s.stamp(key))
		return set(values, k.path.Field(key.text), s.fill(sample))
	}
	return set(values, k.path, s.stamp(&marker{sample: sample, original: k.value}))
}

// fill returns a sample's template with a marker for each scalar.
func (s *stamps) fill(sample *sample) any {
	filled := sample.template
	walk(sample.template, nil, func(p object.Path, v any) {
		if _, isBool := v.(bool); !isBool && !object.IsCollection(v) {
			filled = setIn(filled, p, s.stamp(&marker{sample: sample, at: p, original: v}))
		}
	})
	return filled
}
