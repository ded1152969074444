package explain

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/rules"
)

// narrowest is the least width that text is wrapped to, whatever the room.
const narrowest = 24

// Page returns all that is known of the field, as lines of safe text. Minor is the
// server's minor version, or 0.
func (f Field) Page(minor, width int) (lines []string) {
	const labelWidth = 12
	say := func(label, s string) {
		for _, line := range wrap(s, max(width-labelWidth, narrowest)) {
			lines, label = append(lines, label+strings.Repeat(" ", labelWidth-len(label))+line), ""
		}
	}
	say("Kind", f.kind.Kind+" ("+f.kind.APIVersion+")")
	if len(f.Path) > 0 {
		say("Field", strings.ReplaceAll(f.Path.String(), "[-1]", "[*]"))
		say("Type", f.typeName())
		say("Required", map[bool]string{true: "yes", false: "no"}[f.Required])
		if v := f.defaultValue(); v != nil {
			say("Default", manifest.Inline(v))
		}
		say("Values", f.allowed())
		say("Bounds", strings.Join(f.bounds(), ", "))
		label := "Can change"
		for _, answer := range f.changes(minor) {
			say(label, answer)
			label = ""
		}
	}
	if f.Description != "" {
		lines = append(append(lines, ""), paragraphs(f.Description, max(width, narrowest))...)
	}
	fields := f.element().fields()
	if len(fields) > 0 {
		lines = append(lines, "", "Fields")
	}
	for _, child := range fields {
		indent := "  "
		for _, line := range wrap(child.name()+": "+child.facts(), max(width-6, narrowest)) {
			lines, indent = append(lines, indent+line), "      "
		}
		if gist := child.gist(max(width-6, narrowest)); gist != "" {
			lines = append(lines, "      "+gist)
		}
	}
	return lines
}

// paragraphs wraps a description. It keeps blank lines, and the lines of a list apart.
func paragraphs(description string, width int) (lines []string) {
	var words []string
	flush := func() { lines, words = append(lines, wrap(strings.Join(words, " "), width)...), nil }
	for line := range strings.Lines(strings.TrimSpace(description)) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") {
			flush()
		}
		if line == "" && lines[len(lines)-1] != "" {
			lines = append(lines, "")
		}
		words = append(words, line)
	}
	flush()
	return lines
}

// changes says whether the field can change in an object that exists.
func (f Field) changes(minor int) (answers []string) {
	inPart := false
	for _, r := range rules.Restrictions(f.kind, f.Path, f.root, minor) {
		fate := "refused"
		if r.Ignored {
			fate = "ignored"
		}
		switch {
		case r.InPart:
			inPart = true
		case r.Condition == "":
			return []string{"no: a change is " + fate}
		default:
			answers = append(answers, "not always: a change is "+fate+" ("+strings.ReplaceAll(r.Condition, "`", "")+")")
		}
	}
	switch {
	case len(answers) > 0:
		return slices.Compact(answers)
	case inPart:
		return []string{"in part: some of its fields cannot"}
	}
	return []string{"yes"}
}
