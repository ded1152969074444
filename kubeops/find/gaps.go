package find

import (
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/text"
)

// Gaps are what a search did not read.
type Gaps struct {
	// Failed is set if a list went wrong, or a type that the user named is forbidden.
	Failed bool
	// InDoubt is set if anything is unread but for cluster-wide types that the user
	// may not list and did not ask for. Finding nothing then proves nothing.
	InDoubt bool

	unread      []unread
	helmRecords int
}

// unread are the types that were not read for one reason.
type unread struct {
	reason string
	types  []string
}

const (
	forbidden     = "you may not list them"
	forbiddenWide = "they are cluster-wide, and you may not list them"
)

func (g *Gaps) add(s Search, t cluster.Type, err error, explain func(error) string) {
	reason := explain(err)
	switch isNamed := s.Types != ""; {
	case !apierrors.IsForbidden(err):
		g.Failed, g.InDoubt = true, true
	case isNamed || t.Namespaced || s.Query.Namespace == "":
		reason, g.Failed, g.InDoubt = forbidden, g.Failed || isNamed, true
	default:
		reason = forbiddenWide
	}
	name := t.String()
	if cluster.BuiltIn(t.Group) {
		name = t.Resource
	}
	g.put(reason, name)
}

func (g *Gaps) addSilent(groupVersion string) {
	g.InDoubt = true
	g.put("their API server does not answer", "the types of "+groupVersion)
}

func (g *Gaps) put(reason, name string) {
	i := slices.IndexFunc(g.unread, func(u unread) bool { return u.reason == reason })
	if i < 0 {
		i, g.unread = len(g.unread), append(g.unread, unread{reason: reason})
	}
	g.unread[i].types = append(g.unread[i].types, name)
}

// Sentences says what was not searched and why, the gravest first. Unless in
// full, it names only the first few types for each reason.
func (g Gaps) Sentences(inFull bool) (sentences []string) {
	rank := func(u unread) int { return slices.Index([]string{forbidden, forbiddenWide}, u.reason) }
	for _, u := range slices.SortedStableFunc(slices.Values(g.unread), func(a, b unread) int { return rank(a) - rank(b) }) {
		types := text.List(u.types)
		if inFull {
			types = strings.Join(u.types, ", ")
		}
		sentences = append(sentences, text.Sentence(fmt.Sprintf("Not searched: %s (%s)", types, u.reason)))
	}
	if g.helmRecords > 0 {
		sentences = append(sentences, fmt.Sprintf("Not searched: %s of Helm releases (compressed; see helm get values).", text.Count(g.helmRecords, "record")))
	}
	return sentences
}

// Nothing says that a search has no hit, and how far it reached.
func (s Search) Nothing(g Gaps) string {
	said := "No match"
	if g.InDoubt {
		said += " in what could be read"
	}
	if s.Query.Namespace != "" {
		said += " in namespace " + s.Query.Namespace
	}
	if s.Types == "" {
		return said + ". Secrets, and what controllers own, are searched only if you name their type."
	}
	return said + "."
}
