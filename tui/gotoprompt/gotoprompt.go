// Package gotoprompt is the prompt that goes to a type, a namespace or a
// context. It lies over any screen, and leaves that screen as it is until the
// destination is known to exist.
package gotoprompt

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Origin is where the user is.
type Origin struct {
	// Namespace is the one that is listed, or "" for all, and Home the last single one.
	Namespace, Home string
	// Recent has the types that were listed, the last one first.
	Recent []string
	// Types are the server's, as an earlier prompt found them. They may be nil.
	Types []cluster.Type
}

// stage is what the prompt is asking for, or doing.
type stage int

const (
	pickingType stage = iota
	pickingNamespace
	pickingContext
	resolvingType
)

// Model is the prompt.
type Model struct {
	screen.Base
	origin Origin
	stage  stage
	picker *picker.Model
}

type (
	typesMsg struct {
		types []cluster.Type
		err   error
	}
	namespacesMsg struct {
		names []string
		err   error
	}
	resolvedMsg struct {
		to  screen.GoTo
		err error
	}
	// lineMsg is a picker's reply, such as "pods", "pods kube-system", "ns" or "ctx prod".
	lineMsg string
)

// New returns the prompt.
func New(env screen.Env, origin Origin) *Model {
	m := &Model{Base: screen.Base{Env: env}, origin: origin}
	m.pick(pickingType, "", picker.Options{
		Title: "Go to", Label: ":", Other: "as typed: TYPE [NAMESPACE], ns NAME, ctx NAME or find TEXT",
		Rows: typeRows(origin.Types, origin.Recent), Loading: origin.Types == nil,
	})
	return m
}

// Types returns the server's types, as far as they are known.
func (m *Model) Types() []cluster.Type { return m.origin.Types }

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	env := m.Env
	return func() tea.Msg {
		types, err := env.Client.Types(env.Ctx)
		return typesMsg{types, err}
	}
}

// pick shows a picker whose reply is its value behind a prefix.
func (m *Model) pick(s stage, prefix string, o picker.Options) {
	o.Reply = func(value string) tea.Msg { return lineMsg(prefix + value) }
	m.stage, m.picker = s, picker.New(m.Env, o)
	m.picker.Update(m.Window)
}

// State implements screen.Model.
func (m *Model) State() screen.State {
	return screen.State{Loading: m.stage == resolvingType || m.picker.State().Loading}
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings { return m.picker.Bindings() }

// Waits implements screen.Model. A line that needs none of the server's types does not wait for them.
func (m *Model) Waits(action keymap.Action) bool {
	typed := m.picker.Query()
	_, builtIn := listing.Known(typed)
	if m.stage == pickingType && (builtIn || command(typed) != "" || strings.Contains(typed, " ")) {
		return false
	}
	return m.stage == resolvingType || m.picker.Waits(action)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
		m.picker.Update(msg)
	case tea.KeyMsg:
		return m, m.press(msg)
	case typesMsg:
		m.adoptTypes(msg)
	case namespacesMsg:
		m.adoptNamespaces(msg)
	case resolvedMsg:
		m.finish(msg.to, msg.err)
	}
	return m, nil
}

// press gives a key to the picker, and passes on those of its requests that are the root's.
func (m *Model) press(key tea.KeyMsg) tea.Cmd {
	_, cmd := m.picker.Update(key)
	for _, request := range m.picker.TakeRequests() {
		closing, _ := request.(screen.Close)
		line, accepted := closing.Reply.(lineMsg)
		if accepted {
			return m.obey(string(line))
		}
		m.Request(request)
	}
	return cmd
}

// View implements tea.Model.
func (m *Model) View() string {
	if m.stage == resolvingType {
		return m.Draw(views.Page{Title: views.Text(views.Bold, "Go to"), Body: m.LoadingBody("Looking for " + m.picker.Query())})
	}
	return m.picker.View()
}

func (m *Model) obey(line string) tea.Cmd {
	word, argument, _ := strings.Cut(line, " ")
	argument = strings.TrimSpace(argument)
	if argument == "all" && m.stage == pickingType && command(word) != contextCommand && command(word) != findCommand {
		argument = allNamespaces
	}
	switch {
	case command(word) == quitCommand:
		m.Close()
		m.Request(screen.Quit{})
	case command(word) == findCommand:
		m.Close()
		m.Request(screen.Find{Text: argument})
	case command(word) == contextCommand && argument == "":
		m.pickContext()
	case command(word) == contextCommand:
		client, err := m.Env.Client.WithContext(argument)
		m.finish(screen.GoTo{Client: client}, err)
	case command(word) == namespaceCommand && argument == "":
		return m.pickNamespace()
	case command(word) == namespaceCommand:
		m.finish(inNamespace(argument))
	default:
		return m.goToType(word, argument)
	}
	return nil
}

// inNamespace returns the destination for a namespace as it was typed, which may be empty.
func inNamespace(name string) (screen.GoTo, error) {
	switch {
	case name == allNamespaces:
		return screen.GoTo{AllNamespaces: true}, nil
	case name != "" && len(validation.IsDNS1123Label(name)) > 0:
		return screen.GoTo{}, fmt.Errorf("%q cannot be a namespace: a name has only a-z, 0-9 and dashes", name)
	}
	return screen.GoTo{Namespace: name}, nil
}

func (m *Model) goToType(name, namespace string) tea.Cmd {
	to, err := inNamespace(namespace)
	to.Type = name
	_, builtIn := listing.Known(name)
	listed := slices.ContainsFunc(m.origin.Types, func(t cluster.Type) bool { return name == t.Resource || name == t.String() })
	if err != nil || builtIn || listed {
		m.finish(to, err)
		return nil
	}
	m.stage = resolvingType
	env := m.Env
	return func() tea.Msg {
		_, err := env.Client.Resolve(env.Ctx, name)
		return resolvedMsg{to, err}
	}
}

func (m *Model) finish(to screen.GoTo, err error) {
	m.Close()
	if err != nil {
		m.Request(screen.DropKeys{}) // they were typed for the destination
		m.Complain(err)
		return
	}
	m.Request(to)
}

func (m *Model) adoptTypes(msg typesMsg) {
	if len(msg.types) > 0 {
		m.origin.Types = msg.types
	}
	if m.stage != pickingType {
		return
	}
	m.picker.SetRows(typeRows(m.origin.Types, m.origin.Recent))
	if msg.err != nil {
		m.picker.SetNote(views.Notice(views.Warn, m.Env.Explain(msg.err)))
	}
}

func (m *Model) pickNamespace() tea.Cmd {
	m.pick(pickingNamespace, namespaceCommand+" ", picker.Options{
		Title: "Namespaces", Label: "namespace: ", Other: "as typed",
		Rows: namespaceRows(nil, ""), Selected: m.origin.Namespace, Loading: true,
	})
	env := m.Env
	return func() tea.Msg {
		kind, _ := listing.Known("namespaces")
		found, err := env.Client.List(env.Ctx, kind, cluster.Query{})
		msg := namespacesMsg{err: err}
		for _, ns := range found {
			msg.names = append(msg.names, object.RefOf(ns).Name)
		}
		return msg
	}
}

func (m *Model) adoptNamespaces(msg namespacesMsg) {
	m.picker.SetRows(namespaceRows(append(msg.names, m.origin.Home, m.Env.Client.Info.Namespace), m.origin.Namespace))
	if apierrors.IsForbidden(msg.err) {
		m.picker.SetNote(views.Text(views.Warn, "you may not list them: type a name"))
	} else if msg.err != nil {
		m.picker.SetNote(views.Notice(views.Warn, m.Env.Explain(msg.err)))
	}
}

func (m *Model) pickContext() {
	current := m.Env.Client.Info.Context
	m.pick(pickingContext, contextCommand+" ", picker.Options{
		Title: "Contexts", Label: "context: ", Rows: contextRows(m.Env.Client.Contexts(), current, m.Env.IsProtected), Selected: current,
	})
}
