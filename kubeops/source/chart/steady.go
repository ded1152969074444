package chart

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

// steady renders a release so that what is random, or tells the time, keeps its first value.
type steady struct {
	original release
	first    []document

	mu sync.Mutex
	// restless has, for each of first, the fields that came out otherwise from the same values. It is nil until that is known.
	restless []map[string]change.Op
}

var clock = regexp.MustCompile(`\{\{[^}]*\bnow\b`)

func (s *steady) render(ctx context.Context, r release) ([]document, error) {
	if s.isOriginal(r) {
		return s.first, nil
	}
	documents, err := r.render(ctx)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The time may not have moved yet. If it has for r, it has for a later rendering too.
	if s.restless == nil || s.readsClock() {
		again, err := s.original.render(ctx)
		if err != nil {
			return nil, err
		}
		s.learn(again)
	}
	for n, fields := range s.restless {
		if len(fields) == 0 {
			continue
		}
		if i := counterpart(s.first[n], s.first, documents); i >= 0 {
			documents[i].object = pin(documents[i].object, fields)
		}
	}
	return documents, nil
}

func (s *steady) isOriginal(r release) bool {
	o := s.original
	return r.name == o.name && r.namespace == o.namespace && r.chart.path == o.chart.path && slices.Equal(r.options, o.options) &&
		object.Equal(r.defaults, o.defaults) && object.Equal(r.given(), o.given())
}

func (s *steady) readsClock() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.original.chart.files)), clock.Match) ||
		slices.ContainsFunc(s.original.layers, func(l layer) bool { return clock.Match(l.text()) })
}

func (s *steady) learn(again []document) {
	for n, d := range s.first {
		if n == len(s.restless) {
			s.restless = append(s.restless, map[string]change.Op{})
		}
		i := counterpart(d, s.first, again)
		if i < 0 {
			continue
		}
		for _, op := range change.Diff(d.object, again[i].object, source.Schema(object.RefOf(d.object))) {
			if !op.Added && !op.Removed {
				s.restless[n][op.Path.String()] = op
			}
		}
	}
}

func pin(o object.Object, fields map[string]change.Op) object.Object {
	for _, op := range fields {
		now, present := op.Path.Get(o)
		if !present {
			continue
		}
		pinned := op.From
		if s, isText := now.(string); isText {
			pinned = pinLines(spell(op.From), spell(op.To), s)
		}
		o = set(o, op.Path, pinned)
	}
	return o
}

var settingName = regexp.MustCompile(`^\s*[^\s=:]+[\s=:]`)

// pinLines returns now with first's version of each line that differs between first and again.
func pinLines(first, again, now string) string {
	was, other, lines := strings.Split(first, "\n"), strings.Split(again, "\n"), strings.Split(now, "\n")
	// Some lines of two random certificates may be the same by chance.
	if len(was) != len(other) || strings.HasPrefix(first, "-----BEGIN ") {
		return first
	}
	for n, line := range was {
		if line == other[n] {
			continue
		}
		// The name of a setting tells its line from one that an edit has changed.
		name := settingName.FindString(line)
		if !strings.HasPrefix(other[n], name) {
			name = ""
		}
		i := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, name) && !slices.Contains(was, l) })
		if i >= 0 {
			lines[i] = line
		}
	}
	return strings.Join(lines, "\n")
}
