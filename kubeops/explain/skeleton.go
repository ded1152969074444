package explain

import (
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

const (
	bufferWidth = 80
	// screenful is the height up to which a skeleton shows a second level.
	screenful = 30
	// longestMeaning keeps a long description from pushing the fields off the screen.
	longestMeaning = 6
)

// skeleton is YAML for the user to fill in, with its notes as comments. Each
// line leaves room for being indented and commented out.
type skeleton struct {
	width int
	lines []string
}

func newSkeleton(column int) *skeleton { return &skeleton{width: bufferWidth - column - len("# ")} }

func (s *skeleton) room(indent int) int { return max(s.width-indent-len("# "), narrowest) }

func (s *skeleton) say(indent int, words string) {
	for _, line := range wrap(words, s.room(indent)) {
		s.lines = append(s.lines, strings.Repeat(" ", indent)+"# "+line)
	}
}

// introduce says what f is and means.
func (s *skeleton) introduce(f Field) {
	s.say(0, f.name()+": "+f.facts())
	top := len(s.lines)
	s.say(0, f.meaning())
	if len(s.lines) > top+longestMeaning {
		s.lines = s.lines[:top+longestMeaning-1]
		s.say(0, "... kamend explain has the rest.")
	}
}

// fit adds two levels of fields if they fit a screen, and else one.
func (s *skeleton) fit(add func(levels int)) {
	top := len(s.lines)
	add(2)
	if len(s.lines)-top > screenful {
		s.lines = s.lines[:top]
		add(1)
	}
}

// field adds f's line, and so many levels of its fields. Lead is the indentation and any dash.
func (s *skeleton) field(f Field, lead string, levels int, withNote bool) {
	line := lead + manifest.Inline(f.name()) + ":"
	opens := levels > 0 && hasInsides(f)
	if !opens {
		line += " " + placeholder(f)
	}
	if withNote {
		s.annotate(f, line, len(lead))
	} else {
		s.lines = append(s.lines, line)
	}
	switch {
	case opens && f.Schema.Is(schema.Array):
		s.insides(f, len(lead), levels, nil)
	case opens:
		s.insides(f, len(lead)+2, levels, nil)
	}
}

// annotate adds a line with the facts of its field: beside it if they fit, and
// else above. The field's meaning takes what room is left.
func (s *skeleton) annotate(f Field, line string, indent int) {
	const leastGist = 20
	noted := line + "  # " + printable(f.facts())
	room := s.width - ansi.StringWidth(noted) - len(". ")
	switch gist := f.gist(max(room, leastGist)); {
	case ansi.StringWidth(noted) > s.width:
		s.say(indent, f.facts()+":")
		s.lines = append(s.lines, line)
	case room >= leastGist && gist != "":
		s.lines = append(s.lines, noted+". "+gist)
	default:
		s.lines = append(s.lines, noted)
	}
}

func hasInsides(f Field) bool {
	return f.Schema != nil && (f.Schema.Type == schema.Array || len(f.Schema.Properties) > 0 || f.Schema.Values != nil)
}

// insides adds what f may hold: an item, an entry, or each field that present lacks.
func (s *skeleton) insides(f Field, indent, levels int, present object.Object) {
	lead := strings.Repeat(" ", indent)
	if f.Schema.Is(schema.Array) {
		f, lead = f.item(anyItem), lead+"- "
	}
	fields := slices.DeleteFunc(f.fields(), func(child Field) bool { return object.Has(present, object.Fields(child.name())) })
	for _, child := range fields {
		s.field(child, lead, levels-1, true)
		lead = strings.Repeat(" ", len(lead))
	}
	switch {
	case len(fields) > 0:
	case f.Schema != nil && f.Schema.Values != nil:
		key := "KEY"
		for object.Has(present, object.Fields(key)) {
			key = "NEW_" + key
		}
		s.field(f.field(key), lead, levels-1, false)
	case len(lead) > indent:
		s.lines = append(s.lines, lead+placeholder(f))
	case f.isFree():
		s.say(indent, "Any fields may go here.")
	default:
		s.say(indent, "No other field may go here.")
	}
}

// placeholder is a value of the field's type: its default, or else a plain one.
func placeholder(f Field) string {
	s := f.Schema
	switch v := f.defaultValue(); {
	case s.Is(schema.Array):
		return "[]"
	case s == nil || s.Type == schema.Object || s.Type == schema.Any:
		return "{}"
	case v != nil:
		return manifest.Inline(v)
	case len(s.Enum) > 0:
		return manifest.Inline(s.Enum[0])
	case s.Type == schema.Boolean:
		return "false"
	case s.Format == "date-time":
		return `"2030-01-31T12:00:00Z"`
	case s.Type == schema.String:
		return `""`
	case s.Limits != nil && s.Limits.Minimum != nil:
		return manifest.Inline(math.Ceil(*s.Limits.Minimum))
	}
	return "0"
}

// additions adds what a field that has this value may gain.
func (s *skeleton) additions(f Field, value any, indent int) {
	_, isList := value.([]any)
	_, isMap := value.(object.Object)
	if fits := isList && f.Schema.Is(schema.Array) || isMap && f.Schema.Is(schema.Object); !fits {
		return
	}
	if object.IsEmpty(value) {
		s.say(indent, deleteEmpty(manifest.Inline(value)))
	}
	s.fit(func(levels int) { s.insides(f, indent, levels, asMap(value)) })
}

func deleteEmpty(brackets string) string { return "To add these, delete the " + brackets + " above." }
