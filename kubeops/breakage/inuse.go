package breakage

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/text"
)

// takesFromUsers reports whether the object goes, or loses a key or a port.
func takesFromUsers(c Change) bool {
	loses := func(r refs.Reference) bool {
		kept := map[string]bool{}
		for _, part := range parts(c.After, r) {
			kept[part] = true
		}
		return slices.ContainsFunc(parts(c.Before, r), func(part string) bool { return !kept[part] })
	}
	switch {
	case c.Before == nil, c.After == nil:
		return c.Before != nil
	case c.Ref().Type() == "Service":
		return loses(refs.Reference{Port: "any"})
	}
	return refs.IsConfig(c.Ref()) && loses(refs.Reference{})
}

// user is an object with one of its references.
type user struct {
	object.Ref
	refs.Reference
}

// usersOf returns each reference to an object from its own namespace, or from any if it has none.
func (w world) usersOf(target object.Ref) (users []user) {
	sources, byPods := refs.SourcesOf(target)
	var lists []func() answer
	if byPods {
		lists = append(lists, w.workloads(target.Namespace))
	}
	for _, source := range sources {
		lists = append(lists, w.list(source, target.Namespace))
	}
	seen := map[identity]bool{}
	for _, wait := range lists {
		for _, o := range wait().objects {
			if seen[identify(object.RefOf(o))] {
				continue
			}
			seen[identify(object.RefOf(o))] = true
			if r, uses := refs.UsesOwnClaim(o, target); uses {
				users = append(users, user{object.RefOf(o), r})
			}
			for _, r := range refs.Of(o) {
				if r.Target.Same(target) {
					users = append(users, user{workloadOf(o), r})
				}
			}
		}
	}
	return users
}

func brokenUsers(w world, c Change) (findings []finding.Finding) {
	type loss struct{ part, consequence string }
	broken, order := map[loss][]object.Ref{}, []loss(nil)
	for _, u := range w.usersOf(c.Ref()) {
		l := loss{consequence: consequence(u.Reference, c.After != nil)}
		if c.After != nil {
			l.part = missingPart(c.After, u.Reference)
		}
		breaks := c.After == nil || l.part != "" && missingPart(c.Before, u.Reference) == ""
		if !breaks || !isNeeded(u.Reference) || slices.Contains(broken[l], u.Ref) {
			continue
		}
		if broken[l] == nil {
			order = append(order, l)
		}
		broken[l] = append(broken[l], u.Ref)
	}
	for _, l := range order {
		who, what, when := broken[l], "this", "first"
		if l.part != "" {
			what, when = "the "+l.part, "first, or in the same edit"
		}
		findings = append(findings, warning(partPath(c, l.part), who, "%s still %s %s. %s Change %s %s.",
			text.ListOf(who), verb(who, "uses", "use"), what, l.consequence, verb(who, "that", "those"), when))
	}
	return findings
}

// lostVariables finds each $(NAME) that gets its value through envFrom, from a key that the change removes.
func lostVariables(w world, c Change) (findings []finding.Finding) {
	if !takesFromUsers(c) {
		return nil
	}
	isLost := func(r refs.Reference) bool {
		return r.Target.Same(c.Ref()) && missingPart(c.Before, r) == "" && missingPart(c.After, r) != ""
	}
	mayGive := func(r refs.Reference) bool {
		source := w.get(r.Target)()
		return !source.whole || len(source.objects) > 0 && missingPart(source.objects[0], r) == ""
	}
	type loss struct{ key, name string }
	users, order := map[loss][]object.Object{}, []loss(nil)
	for _, o := range w.workloads(c.Ref().Namespace)().objects {
		for _, e := range refs.Expansions(o) {
			at := slices.IndexFunc(e.Sources, isLost)
			if at < 0 || slices.Contains(parallel.Map(e.Sources, mayGive), true) {
				continue
			}
			l := loss{e.Sources[at].Key, e.Name}
			if users[l] == nil {
				order = append(order, l)
			}
			users[l] = append(users[l], o)
		}
	}
	for _, l := range order {
		who := workloadsOf(users[l])
		findings = append(findings, warning(partPath(c, "key "+l.key), who,
			"%s still %s the key %s, as $(%s). New Pods get that text in place of a value. Change %s first, or in the same edit.",
			text.ListOf(who), verb(who, "uses", "use"), l.key, l.name, verb(who, "that", "those")))
	}
	return findings
}

// partPath returns where a key or port was.
func partPath(c Change, part string) object.Path {
	sort, name, _ := strings.Cut(part, " ")
	switch {
	case sort == "port":
		return object.Fields("spec", "ports")
	case sort == "":
		return nil
	case object.At(c.Before, "binaryData", name) != nil:
		return object.Fields("binaryData", name)
	}
	return object.Fields("data", name)
}
