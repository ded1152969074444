package views

import (
	"encoding/binary"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/verdict"
)

// fact is one thing that is so of one object: it has a tag, a change or a finding.
type fact struct {
	// of is the object's place in its batch.
	of   int
	gist factGist

	tag     Line
	op      *change.Op
	marks   []verdict.Mark
	finding *finding.Finding
}

// factGist is all that is shown of a fact. Facts with equal gists are alike.
type factGist struct {
	// place and words may hold the object's own name. Exact never does.
	place, words, exact string
}

func findingFact(of int, f *finding.Finding) fact {
	return fact{of: of, finding: f, gist: factGist{f.Path.String(), f.Message, string(f.Severity)}}
}

// group is some objects of a batch, and the facts that are so of just these.
type group struct {
	members Members
	// facts are as the first of the objects has them, with the gist that all share.
	facts []fact
}

// groupAlike puts each fact under the objects that share it, in the order in
// which they first come. The facts must be in the order of their objects.
func groupAlike(all Members, facts []fact) (groups []*group) {
	shareGists(all, facts)
	var firsts []fact
	sharers := map[factGist][]int{}
	for _, f := range facts {
		known := sharers[f.gist]
		if known == nil {
			firsts = append(firsts, f)
		}
		if known == nil || known[len(known)-1] != f.of {
			sharers[f.gist] = append(known, f.of)
		}
	}
	bySharers := map[string]*group{}
	for _, f := range firsts {
		var key []byte
		for _, i := range sharers[f.gist] {
			key = binary.AppendUvarint(key, uint64(i))
		}
		g := bySharers[string(key)]
		if g == nil {
			g = &group{}
			for _, i := range sharers[f.gist] {
				g.members = append(g.members, all[i])
			}
			bySharers[string(key)], groups = g, append(groups, g)
		}
		g.facts = append(g.facts, f)
	}
	return groups
}

// shareGists takes an object's own name out of each gist that more objects share without it.
func shareGists(all Members, facts []fact) {
	general, count := make([]factGist, len(facts)), map[factGist]int{}
	for i, f := range facts {
		general[i] = factGist{all[f.of].generalize(f.gist.place), all[f.of].generalize(f.gist.words), f.gist.exact}
		count[f.gist]++
		if general[i] != f.gist {
			count[general[i]]++
		}
	}
	for i, f := range facts {
		if count[general[i]] > count[f.gist] {
			facts[i].gist = general[i]
		}
	}
}

func (g *group) has(test func(fact) bool) bool { return slices.ContainsFunc(g.facts, test) }

// findings returns the group's findings, the gravest first, worded for all its objects.
func (g *group) findings() (worded []wordedFinding) {
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		for _, f := range g.facts {
			if f.finding != nil && f.finding.Severity == severity {
				place, inPlace := g.members.spell(f.gist.place)
				message, inMessage := g.members.spell(f.gist.words)
				worded = append(worded, wordedFinding{f.finding, place, message, inPlace || inMessage})
			}
		}
	}
	return worded
}

// wordedFinding is the first object's finding, with its place and message as they are for a group.
type wordedFinding struct {
	first          *finding.Finding
	place, message string
	hasStandIn     bool
}
