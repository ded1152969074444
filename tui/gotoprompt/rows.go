package gotoprompt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/views"
)

// The words that the type picker takes besides types.
const (
	namespaceCommand = "ns"
	contextCommand   = "ctx"
	findCommand      = "find"
	quitCommand      = "q"
	allNamespaces    = "(all)"
)

var commands = []views.Choice{
	{Value: namespaceCommand, Detail: views.Text(views.Muted, "switch namespace")},
	{Value: contextCommand, Aliases: []string{"context"}, Detail: views.Text(views.Muted, "switch context")},
	{Value: findCommand, Detail: views.Text(views.Muted, "find a text in any field")},
	{Value: quitCommand, Aliases: []string{"quit", "q!"}, Detail: views.Text(views.Muted, "quit")},
}

// command returns the command that a word stands for, or "".
func command(word string) string {
	for _, c := range commands {
		if word == c.Value || slices.Contains(c.Aliases, word) {
			return c.Value
		}
	}
	return ""
}

// typeRows puts recent types first, and the present one last of those.
func typeRows(types []cluster.Type, recent []string) []views.Choice {
	recency := func(t cluster.Type) int {
		switch i := slices.Index(recent, t.String()); i {
		case -1:
			return len(recent) + 1
		case 0:
			return len(recent)
		default:
			return i
		}
	}
	// Of two types with one name, the plain name means the server's first, as in kubectl.
	names, taken := map[string]string{}, map[string]bool{}
	for _, t := range types {
		names[t.String()] = t.Resource
		if taken[t.Resource] {
			names[t.String()] = t.String()
		}
		taken[t.Resource] = true
	}
	common := func(t cluster.Type) int {
		if _, known := listing.Known(t.String()); known {
			return 0
		}
		return 1
	}
	types = slices.Clone(types)
	slices.SortStableFunc(types, func(a, b cluster.Type) int {
		return cmp.Or(recency(a)-recency(b), common(a)-common(b), strings.Compare(a.Resource, b.Resource))
	})
	var choices []views.Choice
	recents := 0
	for _, t := range types {
		short := slices.DeleteFunc(slices.Clone(t.ShortNames), func(name string) bool { return command(name) != "" })
		choices = append(choices, views.Choice{
			Value: names[t.String()], Aliases: append([]string{t.Singular, t.Kind, t.String()}, short...),
			Detail: views.Text(views.Accent, strings.Join(short, " ")).Fit(11).Add(views.Muted, " "+t.GVK().GroupVersion().String()),
		})
		if slices.Contains(recent, t.String()) {
			recents++
		}
	}
	return slices.Insert(choices, recents, commands...)
}

func namespaceRows(names []string, current string) []views.Choice {
	all := views.Choice{Value: allNamespaces, Detail: views.Text(views.Muted, "every namespace")}
	return slices.Insert(markCurrent(slices.Compact(slices.Sorted(slices.Values(names))), current), 0, all)
}

func contextRows(names []string, current string, isProtected func(string) bool) []views.Choice {
	rows := markCurrent(names, current)
	for i, row := range rows {
		if isProtected(row.Value) {
			rows[i].Detail = views.Join(views.Text(views.Bad|views.Bold, "protected "), row.Detail)
		}
	}
	return rows
}

func markCurrent(names []string, current string) []views.Choice {
	choices := make([]views.Choice, len(names))
	for i, name := range names {
		choices[i].Value = name
		if name == current {
			choices[i].Detail = views.Text(views.Good, "current")
		}
	}
	return choices
}
