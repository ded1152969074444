package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/views"
)

// The words that the type picker takes besides types.
const (
	namespaceCommand = "ns"
	contextCommand   = "ctx"
	quitCommand      = "q"
	allNamespaces    = "(all)"
)

var commands = []views.Choice{
	{Value: namespaceCommand, Detail: views.Text(views.Muted, "switch namespace")},
	{Value: contextCommand, Aliases: []string{"context"}, Detail: views.Text(views.Muted, "switch context")},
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

// goTo opens the go-to prompt over any screen. What is typed next is text, so
// that the p of ":pods" cannot push a review.
func (a *app) goTo() {
	list, ok := a.stack[0].(*listScreen)
	if !ok {
		info := a.Client.Info
		list = &listScreen{app: a, query: cluster.Query{Namespace: info.Namespace}, home: info.Namespace, typeName: "deployments.apps"}
	}
	list.pickType()
}

// raise closes every other screen, and reports whether it could. A review is
// kept as a draft, and a push that is under way is not left.
func (s *listScreen) raise() bool {
	a := s.app
	for _, other := range a.stack {
		if f, ok := other.(*flow); ok && f.job != nil && f.job.pushes {
			return f.mayQuit(keymap.Quit)
		}
	}
	if a.stack[0] == screen(s) {
		a.popTo(1)
		return true
	}
	a.popTo(0)
	a.open(s)
	s.goTo(s.typeName)
	return true
}

func (s *listScreen) pickType() {
	picker := views.NewPicker(":", s.typeChoices())
	picker.Other = "as typed: TYPE [NAMESPACE], ns NAME or ctx NAME"
	dialog := s.app.pick("Go to", picker, func(c views.Choice) {
		if s.raise() {
			s.obey(c.Value)
		}
	})
	dialog.loading = s.types == nil
	dialog.instant = func(query string) bool {
		_, known := listing.Known(query)
		return known || command(query) != "" || strings.Contains(query, " ")
	}
	client := s.app.Client
	s.app.background(func(ctx context.Context) func() {
		types, err := client.Types(ctx)
		return func() {
			if dialog.loading = false; err != nil {
				dialog.note = views.Notice(views.Warn, s.app.explain(err))
			}
			if len(types) > 0 && client == s.app.Client {
				s.types = types
				picker.SetChoices(s.typeChoices())
			}
		}
	})
}

// typeChoices puts recent types first, and the present one last of those.
func (s *listScreen) typeChoices() []views.Choice {
	recency := func(t cluster.Type) int {
		switch i := slices.Index(s.recent, t.String()); i {
		case -1:
			return len(s.recent) + 1
		case 0:
			return len(s.recent)
		default:
			return i
		}
	}
	// Of two types with one name, the plain name means the server's first, as in kubectl.
	names, taken := map[string]string{}, map[string]bool{}
	for _, t := range s.types {
		if names[t.String()] = t.Resource; taken[t.Resource] {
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
	types := slices.Clone(s.types)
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
		if slices.Contains(s.recent, t.String()) {
			recents++
		}
	}
	return slices.Insert(choices, recents, commands...)
}

// obey carries out a line such as "pods", "pods kube-system", "ns" or "ctx prod".
func (s *listScreen) obey(line string) {
	word, argument, _ := strings.Cut(line, " ")
	if argument = strings.TrimSpace(argument); argument == "all" && command(word) != contextCommand {
		argument = allNamespaces
	}
	switch c := command(word); {
	case c == quitCommand:
		s.app.quit(nil)
	case c == contextCommand && argument == "":
		s.pickContext()
	case c == contextCommand:
		s.setContext(argument)
	case c == namespaceCommand && argument == "":
		s.pickNamespace()
	case argument != "" && !s.setNamespace(argument), c == namespaceCommand:
	default:
		s.setType(word)
	}
}

// setType leaves the list as it is if the server has no such type.
func (s *listScreen) setType(name string) {
	switchTo := func() {
		s.filter, s.list.SortedBy, s.query.Labels, s.query.Fields = "", "", "", ""
		s.goTo(name)
	}
	if _, known := listing.Known(name); known || slices.ContainsFunc(s.types, func(t cluster.Type) bool { return name == t.Resource || name == t.String() }) {
		switchTo()
		return
	}
	client := s.app.Client
	s.asking++
	s.app.background(func(ctx context.Context) func() {
		_, err := client.Resolve(ctx, name)
		return func() {
			if s.asking--; err != nil {
				s.app.held = nil // they were typed for another list
				s.app.complain(err)
			} else {
				switchTo()
			}
		}
	})
}

func (s *listScreen) pickNamespace() {
	choices := []views.Choice{{Value: allNamespaces, Detail: views.Text(views.Muted, "every namespace")}}
	picker := views.NewPicker("namespace: ", choices)
	picker.Other = "as typed"
	dialog := s.app.pick("Namespaces", picker, func(c views.Choice) { s.setNamespace(c.Value) })
	dialog.loading = true
	client := s.app.Client
	s.app.background(func(ctx context.Context) func() {
		kind, _ := listing.Known("namespaces")
		found, err := client.List(ctx, kind, cluster.Query{})
		return func() {
			names := []string{s.home, client.Info.Namespace}
			for _, ns := range found {
				names = append(names, object.RefOf(ns).Name)
			}
			slices.Sort(names)
			choices = append(choices, markCurrent(slices.Compact(names), s.query.Namespace)...)
			picker.SetChoices(choices)
			if picker.Query() == "" {
				picker.Select(s.query.Namespace)
			}
			if dialog.loading = false; apierrors.IsForbidden(err) {
				dialog.note = views.Text(views.Warn, "you may not list them: type a name")
			} else if err != nil {
				dialog.note = views.Notice(views.Warn, s.app.explain(err))
			}
		}
	})
}

func markCurrent(names []string, current string) []views.Choice {
	choices := make([]views.Choice, len(names))
	for i, name := range names {
		if choices[i].Value = name; name == current {
			choices[i].Detail = views.Text(views.Good, "current")
		}
	}
	return choices
}

// setNamespace lists a namespace, or all of them, and reports whether the name could be one.
func (s *listScreen) setNamespace(name string) bool {
	if name == allNamespaces {
		name = ""
	}
	if name != "" && len(validation.IsDNS1123Label(name)) > 0 {
		s.app.say(views.Bad, fmt.Sprintf("%q cannot be a namespace: a name has only a-z, 0-9 and dashes.", name))
		return false
	}
	s.query.Namespace, s.home = name, cmp.Or(name, s.home)
	s.load()
	return true
}

func (s *listScreen) pickContext() {
	a := s.app
	choices := markCurrent(a.Client.Contexts(), a.Client.Info.Context)
	for i, c := range choices {
		if a.Protected != nil && a.Protected(c.Value) {
			choices[i].Detail = views.Join(views.Text(views.Bad|views.Bold, "protected "), c.Detail)
		}
	}
	picker := views.NewPicker("context: ", choices)
	picker.Select(a.Client.Info.Context)
	a.pick("Contexts", picker, func(c views.Choice) { s.setContext(c.Value) })
}

func (s *listScreen) setContext(name string) {
	client, err := s.app.Client.WithContext(name)
	if err != nil {
		s.app.held = nil // they were typed for another cluster
		s.app.complain(err)
		return
	}
	s.app.Client, s.types, s.home, s.starting = client, nil, client.Info.Namespace, false
	if s.query.Namespace != "" {
		s.query.Namespace = s.home
	}
	s.goTo(s.typeName)
}

func (s *listScreen) askLabels() {
	s.app.ask("labels: ", s.query.Labels, func(selector string) error {
		if _, err := labels.Parse(selector); err != nil {
			return fmt.Errorf("the selector is not like app=web,tier!=db: %w", err)
		}
		s.query.Labels = selector
		s.load()
		return nil
	})
}

func (s *listScreen) pickSort() {
	l := &s.list
	var choices []views.Choice
	for _, c := range l.Table.Columns {
		choice := views.Choice{Value: c.Name}
		if c.Name == l.SortedBy {
			choice.Detail = views.Text(views.Good, "current; choose it to reverse")
		} else if c.Wide {
			choice.Detail = views.Text(views.Muted, "wide")
		}
		choices = append(choices, choice)
	}
	picker := views.NewPicker("sort by: ", choices)
	picker.Select(l.SortedBy)
	s.app.pick("Sort "+s.plural(), picker, func(c views.Choice) {
		l.Wide = l.Wide || slices.ContainsFunc(l.Table.Columns, func(col listing.Column) bool { return col.Name == c.Value && col.Wide })
		l.SortedBy, l.Descending, l.Cursor.At = c.Value, c.Value == l.SortedBy && !l.Descending, 0
		s.arrange()
	})
}

func (a *app) askCopy(target cluster.Target) {
	a.ask("copy as: ", target.Name+"-copy", func(name string) error {
		if name == "" || name == target.Name {
			return errors.New("the copy needs a name of its own")
		}
		a.handle(copyRequest{target: target, name: name})
		return nil
	})
}
