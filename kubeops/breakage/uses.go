package breakage

import (
	"context"
	"slices"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/text"
)

// Link is another object that one uses, or is used by.
type Link struct {
	Relation Relation
	Ref      object.Ref
	// How says in a few words what the use is.
	How string
	// Fault says what is missing, or is "".
	Fault string
	// Absent is set if there is no such object.
	Absent bool
}

// Relation says which way a Link goes.
type Relation string

// The relations.
const (
	Uses   Relation = "uses"
	UsedBy Relation = "used by"
)

// Links returns what an object uses and then what uses it, as far as the user may read.
func Links(ctx context.Context, c *cluster.Client, target cluster.Target) ([]Link, error) {
	target.Subresource = ""
	o, err := c.Get(ctx, target)
	if err != nil {
		return nil, err
	}
	w := newWorld(ctx, NewSurvey(c, impact.NewLookups(c)), Batch{})
	incoming := parallel.Start(func() []Link { return w.linksTo(o) })
	return append(w.linksFrom(o), incoming()...), nil
}

// linkSet gathers the ways in which each object is linked.
type linkSet struct {
	relation Relation
	links    []Link
	ways     [][]string
}

func (set *linkSet) add(ref object.Ref, how, fault string) *Link {
	at := slices.IndexFunc(set.links, func(l Link) bool { return l.Ref.Same(ref) })
	if at < 0 {
		at, set.links, set.ways = len(set.links), append(set.links, Link{Relation: set.relation, Ref: ref}), append(set.ways, nil)
	}
	if !slices.Contains(set.ways[at], how) {
		set.ways[at] = append(set.ways[at], how)
	}
	set.links[at].How = text.List(set.ways[at])
	if fault != "" {
		set.links[at].Fault = fault
	}
	return &set.links[at]
}

func how(r refs.Reference) string {
	switch {
	case r.Key != "":
		return r.Key + " as " + string(r.Use)
	case r.Port != "":
		return string(r.Use) + ", port " + r.Port
	}
	return string(r.Use)
}

func fault(target answer, r refs.Reference) string {
	switch {
	case !target.whole, !isNeeded(r):
	case len(target.objects) == 0:
		return "not there"
	case missingPart(target.objects[0], r) != "":
		return "no " + missingPart(target.objects[0], r)
	}
	return ""
}

func (w world) linksFrom(o object.Object) []Link {
	set := linkSet{relation: Uses}
	references, selections := refs.Of(o), refs.Selections(o)
	selected := func() answer { return answer{} }
	if selections != nil {
		selected = w.selected(object.RefOf(o).Namespace, selections[0])
	}
	for i, target := range parallel.Map(references, func(r refs.Reference) answer { return w.get(r.Target)() }) {
		link := set.add(references[i].Target, how(references[i]), fault(target, references[i]))
		link.Absent = target.whole && len(target.objects) == 0
	}
	for _, ref := range workloadsOf(selected().objects) {
		set.add(ref, "selects its Pods", "")
	}
	return set.links
}

func (w world) linksTo(o object.Object) []Link {
	set := linkSet{relation: UsedBy}
	selectors := parallel.Start(func() []object.Object {
		if _, _, ok := refs.PodTemplate(o); !ok {
			return nil
		}
		return w.selectors(object.RefOf(o).Namespace)
	})
	for _, u := range w.usersOf(object.RefOf(o)) {
		set.add(u.Ref, how(u.Reference), fault(answer{objects: []object.Object{o}, whole: true}, u.Reference))
	}
	for _, other := range selectors() {
		if slices.ContainsFunc(refs.Selections(other), func(s refs.Selection) bool { return s.Picks == "Pod" && s.Matches(refs.PodLabels(o)) }) {
			set.add(object.RefOf(other), "selects its Pods", "")
		}
	}
	return set.links
}
