package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
)

// Member is one object of a batch.
type Member struct {
	object.Ref
	// Plural names its type, as "deployments". It may be empty.
	Plural string
}

// Members are objects that something is said of together.
type Members []Member

// MembersOf returns the objects of trials.
func MembersOf(trials ...*push.Trial) Members {
	members := make(Members, len(trials))
	for i, t := range trials {
		members[i] = Member{t.Plan.Ref, t.Plan.Target.Type.Resource}
	}
	return members
}

// Namespaces returns those that the objects are in, in order of their names.
func (ms Members) Namespaces() (namespaces []string) {
	for _, m := range ms {
		if m.Namespace != "" {
			namespaces = append(namespaces, m.Namespace)
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

func (ms Members) areOfOneType() bool {
	return !slices.ContainsFunc(ms, func(m Member) bool { return m.Plural == "" || m.Type() != ms[0].Type() })
}

// title names one object, and counts several: "12 deployments".
func (ms Members) title() string {
	switch {
	case len(ms) == 1:
		return ms[0].String()
	case ms.areOfOneType():
		return fmt.Sprintf("%d %s", len(ms), ms[0].Plural)
	}
	return text.Count(len(ms), "object")
}

// names lists the objects, with a line for each namespace if these are to be told apart.
func (ms Members) names(byNamespace bool) (lines []Line) {
	names, bare := map[string][]string{}, ms.areOfOneType()
	for _, m := range ms {
		name := m.String()
		if bare {
			name = m.Name
		}
		if !byNamespace {
			m.Namespace = ""
		}
		names[m.Namespace] = append(names[m.Namespace], name)
	}
	for _, namespace := range append([]string{""}, ms.Namespaces()...) {
		if names[namespace] == nil {
			continue
		}
		var l Line
		if namespace != "" {
			l = Text(Muted, "in "+namespace+": ")
		}
		lines = append(lines, l.Add(Plain, strings.Join(names[namespace], ", ")))
	}
	return lines
}

// heading names the objects, with what is said of them after their title. Where
// the names fit width they share its line.
func (ms Members) heading(said Line, byNamespace bool, width int) []Line {
	title := Text(Bold, ms.title())
	if len(ms) == 1 {
		if byNamespace && ms[0].Namespace != "" {
			title = title.Add(Muted, " in "+ms[0].Namespace)
		}
		return []Line{Join(title, said)}
	}
	names := ms.names(byNamespace)
	var parts []Line
	for i, l := range names {
		if i > 0 {
			parts = append(parts, Text(Muted, " · "))
		}
		parts = append(parts, l)
	}
	if one := Join(title, said, Indent(2), Join(parts...)); one.Width() <= width {
		return []Line{one}
	}
	lines := []Line{Join(title, said)}
	for _, l := range names {
		lines = append(lines, Join(Indent(2), l))
	}
	return lines
}

// headingRows wraps a heading, and folds a long one, so that a thousand names do not push all else out of sight.
func (ms Members) headingRows(said Line, byNamespace bool, o layout) (rows []Line) {
	const most = 6
	lines, hang := ms.heading(said, byNamespace, o.width), 2
	if byNamespace {
		hang = 4
	}
	for _, l := range lines {
		rows = append(rows, o.wrap(l, hang)...)
	}
	if len(rows) > most && !o.unfolded && o.width > 0 {
		more := Indent(2).Add(Muted, "⋯ "+text.Count(len(rows)-most+1, "more line")+" of names")
		rows = append(rows[:most-1], more.Clip(o.width))
	}
	return rows
}

// These stand, in a text about several objects, for each one's own name and
// namespace. They are not UTF-8, so no text from a cluster holds them.
const ownName, ownNamespace = "\xfe", "\xff"

// generalize takes the object's own name and namespace out of a text, so that
// it equals the same text about another object.
func (m Member) generalize(s string) string {
	if m.Namespace != "" {
		s = replaceWord(s, "-n "+m.Namespace, "-n "+ownNamespace)
	}
	return replaceWord(s, m.Name, ownName)
}

// spell undoes generalize as far as the objects agree. It reports whether a stand-in is left.
func (ms Members) spell(s string) (spelled string, hasStandIn bool) {
	name, namespace := ms[0].Name, ms[0].Namespace
	for _, m := range ms {
		if m.Name != ms[0].Name && strings.Contains(s, ownName) {
			name, hasStandIn = "NAME", true
		}
		if m.Namespace != ms[0].Namespace && strings.Contains(s, ownNamespace) {
			namespace, hasStandIn = "NAMESPACE", true
		}
	}
	return strings.NewReplacer(ownName, name, ownNamespace, namespace).Replace(s), hasStandIn
}

// replaceWord replaces word where it is no part of a longer name.
func replaceWord(s, word, with string) string {
	inName := func(at int) bool {
		return at >= 0 && at < len(s) && (s[at] == '-' || s[at] >= '0' && s[at] <= '9' || s[at]|' ' >= 'a' && s[at]|' ' <= 'z')
	}
	var b strings.Builder
	for at := 0; at < len(s); {
		if word != "" && strings.HasPrefix(s[at:], word) && !inName(at-1) && !inName(at+len(word)) {
			b.WriteString(with)
			at += len(word)
		} else {
			b.WriteByte(s[at])
			at++
		}
	}
	return b.String()
}
