package breakage

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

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

// selectors returns the Services, budgets and policies of a namespace.
func (w world) selectors(namespace string) (all []object.Object) {
	var lists []func() answer
	for _, source := range refs.Selectors {
		lists = append(lists, w.list(source, namespace))
	}
	for _, wait := range lists {
		all = append(all, wait().objects...)
	}
	return all
}

// unselected says what Pods lose when an object of a kind no longer selects them.
var unselected = map[string]string{
	"Service":             "Its traffic goes elsewhere, or nowhere.",
	"PodDisruptionBudget": "A drain then heeds no budget.",
	"NetworkPolicy":       "Its rules then no longer apply.",
}

// lostLabels returns the keys that a selection goes by, and whose values change.
func lostLabels(s refs.Selection, before, after labels.Set) (keys []string) {
	if !s.Matches(before) || s.Matches(after) {
		return nil
	}
	requirements, _ := s.Requirements()
	for _, r := range requirements {
		if !r.Matches(after) {
			keys = append(keys, r.Key())
		}
	}
	return keys
}

// lostPodLabels finds what selects a workload's Pods now, and will not after the change.
func lostPodLabels(w world, c Change) (findings []finding.Finding) {
	before, after, namespace := refs.PodLabels(c.Before), refs.PodLabels(c.After), c.Ref().Namespace
	if c.After == nil {
		return w.abandonedServices(c)
	}
	if maps.Equal(before, after) {
		return nil
	}
	_, at, _ := refs.PodTemplate(c.After)
	these := "these Pods"
	if len(at) == 0 {
		these = "this Pod"
	}
	for _, o := range w.selectors(namespace) {
		for _, s := range refs.Selections(o) {
			keys, ref := lostLabels(s, before, after), object.RefOf(o)
			if keys == nil || s.Picks != "Pod" {
				continue
			}
			effect := unselected[ref.Kind]
			if s.Peer {
				effect = "The traffic that it allows may then be blocked."
			}
			findings = append(findings, warning(slices.Concat(at, object.Fields("metadata", "labels", keys[0])), []object.Ref{ref},
				"%s stops selecting %s, as it goes by the label %s. %s Keep the label, or change both in one edit.", ref, these, text.List(keys), effect))
			break
		}
	}
	return findings
}

// abandonedServices finds the Services that have no Pods left once a workload is deleted.
func (w world) abandonedServices(c Change) (findings []finding.Finding) {
	if c.Ref() != workloadOf(c.Before) {
		return nil // its controller makes another
	}
	for _, service := range w.list(refs.Selectors[0], c.Ref().Namespace)().objects {
		selections, ref := refs.Selections(service), object.RefOf(service)
		if selections == nil || !selections[0].Matches(refs.PodLabels(c.Before)) {
			continue
		}
		if left := w.selected(ref.Namespace, selections[0])(); len(left.objects) == 0 {
			findings = append(findings, warning(nil, []object.Ref{ref}, "%s sends its traffic to these Pods, and has no others. Requests to it fail.", ref))
		}
	}
	return findings
}

func lostNamespaceLabels(w world, c Change) (findings []finding.Finding) {
	before, after := refs.LabelsOf(c.Before), refs.LabelsOf(c.After)
	if !slices.ContainsFunc(slices.Collect(maps.Keys(before)), func(key string) bool { return before[key] != after[key] }) {
		return nil
	}
	for _, policy := range w.list(refs.Selectors[2], "")().objects {
		for _, s := range refs.Selections(policy) {
			if keys, ref := lostLabels(s, before, after), object.RefOf(policy); keys != nil && s.Picks == "Namespace" {
				findings = append(findings, warning(object.Fields("metadata", "labels", keys[0]), []object.Ref{ref},
					"%s in %s stops selecting this namespace, as it goes by the label %s. The traffic that it allows may then be blocked.", ref, ref.Namespace, text.List(keys)))
				break
			}
		}
	}
	return findings
}
