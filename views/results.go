package views

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
)

// MembersOfResults returns the objects of results.
func MembersOfResults(results []push.Result) (members Members) {
	for _, r := range results {
		members = append(members, MembersOf(r.Trial)...)
	}
	return members
}

// ResultLine says what became of one object, and if asked in which namespace.
func ResultLine(r push.Result, withNamespace bool) string {
	return MembersOf(r.Trial).heading(fate(r), withNamespace, 0)[0].String()
}

// fate is what a result's summary says after the object's name.
func fate(r push.Result) Line {
	return Text(Plain, strings.TrimPrefix(r.Summary(), r.Trial.Plan.Ref.String()))
}

// ResultLines says what a push did, with what it found and what its review
// warned of. Many objects that fared alike share their lines.
func ResultLines(results []push.Result) (lines []string) {
	all := MembersOfResults(results)
	var groups []*group
	var facts []fact
	for i, r := range results {
		own := []fact{{of: i, tag: fate(r), gist: factGist{exact: fate(r).String()}}}
		warnings := slices.DeleteFunc(slices.Clone(r.Trial.Findings), func(f finding.Finding) bool { return f.Severity == finding.Note })
		for _, f := range slices.Concat(r.News, warnings) {
			own = append(own, findingFact(i, &f))
		}
		groups, facts = append(groups, &group{all[i : i+1], own}), append(facts, own...)
	}
	byNamespace := len(all.Namespaces()) > 1
	if len(results) >= summaryFrom {
		groups, byNamespace = groupAlike(all, facts), true
	}
	hasStandIn := false
	for _, g := range groups {
		said := Text(Plain, ":")
		if i := slices.IndexFunc(g.facts, func(f fact) bool { return f.tag != nil }); i >= 0 {
			said = g.facts[i].tag
		}
		// Names stay whole where something is still to be done about the objects.
		o := layout{width: 80, unfolded: !results[g.facts[0].of].Status.Done()}
		if len(g.members) == 1 {
			o.width = 0
		}
		for _, l := range g.members.headingRows(said, byNamespace, o) {
			lines = append(lines, l.String())
		}
		for _, f := range g.findings() {
			lines = append(lines, Text(Plain, "  "+string(f.first.Severity)+": "+f.message).String())
			hasStandIn = hasStandIn || f.hasStandIn
		}
	}
	if hasStandIn {
		lines = append(lines, standInLegend)
	}
	return lines
}

// PushCommand runs a verb on an object's latest push, or with batch on all that went with it.
func PushCommand(verb string, ref object.Ref, batch bool, flags func(namespace string) string) string {
	if batch {
		verb += " --batch"
	}
	return text.Safe(text.Program + " " + verb + " " + text.Shell(ref.String()) + flags(ref.Namespace))
}
