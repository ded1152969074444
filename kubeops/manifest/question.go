package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/object"
)

// Question is a bare ? that the user typed for help: as a field's value, as a list
// item, or alone on a line. It is not valid YAML, or means a null key, so it takes
// no value's place. A quoted "?", and one inside a block of text, is a value.
type Question struct {
	// Document counts from 0, and Ref is what that document spells of its identity.
	Document int
	Ref      object.Ref
	// Typed is the document, with null for a field that asks, and an empty map for an item.
	Typed object.Object
	// Places lead from the document's root to the field, item or lone ?.
	Places []Place
	// Comment is the one that follows the ?, or "".
	Comment string
	// HasValue is set if the field has a value on the lines below, and IsRepeat
	// if its map has another key of that name.
	HasValue, IsRepeat bool
	// ValueColumn is that of the value's first key or dash.
	ValueColumn int
}

// Place is where a field or list item starts in the text.
type Place struct {
	// Step is empty for a lone ?.
	Step object.Step
	Lone bool
	// Line counts from 1. Column counts from 0, and is that of the key or the dash.
	Line, Column int
	// Siblings counts the fields or items of its map or list, itself included.
	Siblings int
}

// questionLine matches a line that is a question unless it is inside a scalar.
// Its parts are the indentation and dashes, a key with its colon, and a comment.
var questionLine = regexp.MustCompile(`^( *(?:- +)*)(?:((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s#'"](?:[^\s]| [^\s#])*?):)[ \t]+)?\?(?:[ \t]+(#.*)?)?\n$`)

// loneKey stands in for a lone ? while the text is parsed.
const loneKey = "?lone"

// Questions returns those of a normalized text, in their order. If it seems to
// have some and does not parse even without them, the error is an [*Error].
func Questions(data []byte) ([]Question, error) {
	if !bytes.Contains(data, []byte("?")) {
		return nil, nil
	}
	f := questionFinder{lines: slices.Collect(bytes.Lines(data)), asked: map[int]suspect{}}
	parsable := slices.Clone(f.lines)
	for i, line := range f.lines {
		if !bytes.Contains(line, []byte("?")) {
			continue
		}
		if m := questionLine.FindSubmatch(line); m != nil {
			lead, key := string(m[1]), string(m[2])
			f.asked[i+1] = suspect{column: len(lead), lone: key == "", comment: string(m[3])}
			if key == "" {
				key = loneKey + ":"
			}
			parsable[i] = []byte(lead + key + "\n")
		}
	}
	if len(f.asked) == 0 {
		return nil, nil
	}
	err := f.search(bytes.Join(parsable, nil))
	if err == nil {
		return f.found, nil
	}
	if _, asTyped := parse(data); asTyped == nil {
		return nil, nil // the ? goes on with a value from the line above
	}
	return nil, err
}

type suspect struct {
	column  int
	lone    bool
	comment string
}

type questionFinder struct {
	lines [][]byte
	// asked holds the lines that look like questions, by number.
	asked     map[int]suspect
	documents int
	found     []Question
}

func (f *questionFinder) search(data []byte) *Error {
	for p := range pieces(data) {
		if mostValues(p.text) > maxValues {
			return tooManyValues(p.line)
		}
		roots, err := p.parse()
		if err != nil {
			return err
		}
		for _, root := range roots {
			f.searchDocument(root)
		}
	}
	return nil
}

func (f *questionFinder) searchDocument(root *yaml.Node) {
	if root.Kind != yaml.MappingNode {
		return
	}
	ref := (&Document{root: root}).Ref()
	if items := child(root, "items"); ref.Kind == "List" && items != nil {
		for _, item := range items.Content {
			f.searchDocument(item)
		}
		return
	}
	first := len(f.found)
	typed, _ := f.walk(root, nil).(object.Object)
	for i := first; i < len(f.found); i++ {
		f.found[i].Document, f.found[i].Ref, f.found[i].Typed = f.documents, ref, typed
	}
	f.documents++
}

// walk notes the questions under n, and returns its content without them. Aliases are left as null.
func (f *questionFinder) walk(n *yaml.Node, places []Place) any {
	if len(places) > MaxDepth {
		return nil
	}
	switch n.Kind {
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			place := f.dashBefore(item)
			place.Step, place.Siblings = object.Step{Item: true, Index: i}, len(n.Content)
			list[i] = f.walk(item, append(slices.Clip(places), place))
		}
		return list
	case yaml.MappingNode:
		m := object.Object{}
		for i := 0; i < len(n.Content); i += 2 {
			key, value := n.Content[i], n.Content[i+1]
			place := Place{Step: object.Step{Field: key.Value}, Line: key.Line, Column: key.Column - 1, Siblings: len(n.Content) / 2}
			if !f.note(n, key, value, places, place) {
				m[key.Value] = f.walk(value, append(slices.Clip(places), place))
			} else if _, has := m[key.Value]; !has && key.Value != loneKey {
				m[key.Value] = nil
			}
		}
		return m
	case yaml.ScalarNode:
		v, _ := decode(n, nil, nil) // a fault shows when the document is read
		return v
	}
	return nil
}

// note takes down the question that a key of the map m asks, if any. It reports
// whether that is all that there is to the key.
func (f *questionFinder) note(m, key, value *yaml.Node, places []Place, place Place) (onlyAsks bool) {
	s, ok := f.isAsked(key)
	if !ok || m.Style&yaml.FlowStyle != 0 {
		return false
	}
	q := Question{Comment: s.comment, HasValue: !isNull(value), ValueColumn: value.Column - 1}
	if s.lone {
		place.Step, place.Lone = object.Step{}, true
	}
	for i := 0; i < len(m.Content) && !s.lone; i += 2 {
		other := m.Content[i]
		_, asksToo := f.isAsked(other)
		q.IsRepeat = q.IsRepeat || other != key && other.Value == key.Value && (!asksToo || other.Line < key.Line)
	}
	q.Places = append(slices.Clip(places), place)
	f.found = append(f.found, q)
	return !q.HasValue || s.lone
}

func (f *questionFinder) isAsked(key *yaml.Node) (suspect, bool) {
	s, ok := f.asked[key.Line]
	return s, ok && s.column == key.Column-1
}

// dashBefore finds the dash of a list item, which the parser does not place.
func (f *questionFinder) dashBefore(item *yaml.Node) Place {
	for line := min(item.Line, len(f.lines)); line > 0; line-- {
		lead, _, _ := strings.Cut(string(f.lines[line-1]), "#")
		if line == item.Line {
			lead = lead[:min(item.Column-1, len(lead))]
		}
		// In a list on one line, there is no dash and no question.
		if lead = strings.TrimRight(lead, " \n"); lead != "" {
			return Place{Line: line, Column: len(lead) - 1}
		}
	}
	return Place{}
}

// Inline returns v as YAML on one line, if it is a scalar or is empty.
func Inline(v any) string {
	spelled, _ := appendScalar(nil, v)
	return string(spelled)
}
