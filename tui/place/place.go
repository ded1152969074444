// Package place is the dialog that asks for another context, and then for a namespace in it.
package place

import (
	"cmp"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// Options say what to ask.
type Options struct {
	// Title is completed by "which context?" and "which namespace?".
	Title string
	// Namespace is the one that the user comes from. Without one, none is asked for.
	Namespace string
	// Then makes the request that follows once the dialog has closed.
	Then func(client *cluster.Client, namespace string) screen.Request
}

// Model is the dialog.
type Model struct {
	screen.Base
	options Options
	picker  *picker.Model
	// client is nil until the context is chosen.
	client *cluster.Client
}

type (
	chosenMsg     string
	namespacesMsg struct {
		of    *cluster.Client
		names []string
		err   error
	}
)

// New returns the dialog.
func New(env screen.Env, o Options) *Model {
	m := &Model{Base: screen.Base{Env: env}, options: o}
	m.askContext()
	return m
}

// Init implements tea.Model. It does not ask for the context if there is only one.
func (m *Model) Init() tea.Cmd {
	if m.hasChoice() || m.options.Namespace == "" {
		return nil
	}
	return m.askNamespace(m.Env.Client)
}

func (m *Model) hasChoice() bool { return len(m.Env.Client.Contexts()) > 1 }

func (m *Model) pick(o picker.Options) {
	o.Reply = func(value string) tea.Msg { return chosenMsg(value) }
	m.picker = picker.New(m.Env, o)
	m.picker.Update(m.Window)
}

func (m *Model) askContext() {
	current := m.Env.Client.Info.Context
	var rows []views.Choice
	for _, name := range m.Env.Client.Contexts() {
		row := views.Choice{Value: name}
		if m.Env.IsProtected(name) {
			row.Detail = views.Text(views.Bad|views.Bold, "protected ")
		}
		if name == current {
			row.Detail = row.Detail.Add(views.Good, "current")
		}
		rows = append(rows, row)
	}
	m.client = nil
	m.pick(picker.Options{Title: m.options.Title + " which context?", Label: "context: ", Rows: rows, Selected: current})
}

func (m *Model) askNamespace(client *cluster.Client) tea.Cmd {
	m.client = client
	m.pick(picker.Options{
		Title: m.options.Title + " which namespace of " + cmp.Or(client.Info.Context, "this cluster") + "?", Label: "namespace: ", Other: "as typed",
		Selected: m.options.Namespace, Loading: true,
	})
	ctx := m.Env.Ctx
	return func() tea.Msg {
		kind, _ := listing.Known("namespaces")
		names, err := client.Names(ctx, kind, cluster.Query{})
		return namespacesMsg{client, names, err}
	}
}

func (m *Model) adoptNamespaces(msg namespacesMsg) {
	if msg.err != nil {
		msg.names = []string{m.options.Namespace, m.client.Info.Namespace}
	}
	var rows []views.Choice
	for _, name := range slices.Compact(slices.Sorted(slices.Values(msg.names))) {
		row := views.Choice{Value: name}
		if name == m.options.Namespace && m.client == m.Env.Client {
			row.Detail = views.Text(views.Muted, "where you are coming from")
		}
		rows = append(rows, row)
	}
	m.picker.SetRows(rows)
	if apierrors.IsForbidden(msg.err) {
		m.picker.SetNote(views.Text(views.Warn, "type a name"))
	} else if msg.err != nil {
		m.Say(views.Bad, m.client.Explain(msg.err))
	}
}

func (m *Model) choose(name string) tea.Cmd {
	if m.client != nil && len(validation.IsDNS1123Label(name)) > 0 {
		m.Say(views.Bad, fmt.Sprintf("%q cannot be a namespace: a name has only a-z, 0-9 and dashes.", name))
		return nil
	}
	if m.client != nil {
		m.finish(m.client, name)
		return nil
	}
	client, err := m.Env.Client, error(nil)
	if name != client.Info.Context {
		client, err = client.WithContext(name)
	}
	switch {
	case err != nil:
		m.Complain(err)
	case m.options.Namespace == "":
		m.finish(client, "")
	default:
		return m.askNamespace(client)
	}
	return nil
}

func (m *Model) finish(client *cluster.Client, namespace string) {
	m.Close()
	m.Request(m.options.Then(client, namespace))
}

// State implements screen.Model.
func (m *Model) State() screen.State { return m.picker.State() }

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings { return m.picker.Bindings() }

// Waits implements screen.Model.
func (m *Model) Waits(action keymap.Action) bool { return m.picker.Waits(action) }

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case screen.WindowMsg:
		m.Window = msg
		m.picker.Update(msg)
	case tea.KeyMsg:
		return m, m.press(msg)
	case namespacesMsg:
		if msg.of == m.client {
			m.adoptNamespaces(msg)
		}
	}
	return m, nil
}

// press takes the picker's closing for an answer, or for a step back.
func (m *Model) press(key tea.KeyMsg) (cmd tea.Cmd) {
	m.picker.Update(key)
	for _, request := range m.picker.TakeRequests() {
		closing, closes := request.(screen.Close)
		name, chosen := closing.Reply.(chosenMsg)
		switch {
		case chosen:
			cmd = m.choose(string(name))
		case closes && m.client != nil && m.hasChoice():
			m.askContext()
		default:
			m.Request(request)
		}
	}
	return cmd
}

// View implements tea.Model.
func (m *Model) View() string { return m.picker.View() }
