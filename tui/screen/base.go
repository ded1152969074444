package screen

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/views"
)

// Base is the part that all screens have in common. Each embeds one.
type Base struct {
	Env Env
	// Window is the last WindowMsg, which the screen's Update stores.
	Window   WindowMsg
	requests []Request
}

// Init implements tea.Model for a screen that loads nothing.
func (b *Base) Init() tea.Cmd { return nil }

// Waits implements Model for a screen that is always ready.
func (b *Base) Waits(keymap.Action) bool { return false }

// State implements Model for a screen that has nothing to tell.
func (b *Base) State() State { return State{} }

// Connection implements Model.
func (b *Base) Connection() *cluster.Client { return b.Env.Client }

// TakeRequests implements Model.
func (b *Base) TakeRequests() []Request {
	requests := b.requests
	b.requests = nil
	return requests
}

// Request asks the root for something. It is done as soon as Update returns, before the next key.
func (b *Base) Request(r Request) { b.requests = append(b.requests, r) }

// Close asks to be closed.
func (b *Base) Close() { b.Request(Close{}) }

// Say shows a sentence until the next key.
func (b *Base) Say(tone views.Style, sentence string) {
	b.Request(Notify{views.Notice(tone, sentence)})
}

// Complain says what went wrong.
func (b *Base) Complain(err error) { b.Say(views.Bad, b.Env.Explain(err)) }

// Ask handles an action by making a request.
func (b *Base) Ask(action keymap.Action, r Request) keymap.Handler {
	return keymap.On(action, func() { b.Request(r) })
}

// Bind gives a screen's handlers their keys, and adds the keys that work anywhere.
func (b *Base) Bind(in keymap.Scope, handlers ...keymap.Handler) keymap.Bindings {
	return b.Env.Keys.Bind(in, append(slices.Clip(handlers),
		b.Ask(keymap.Help, ShowHelp{in}).Unlisted(),
		b.Ask(keymap.GoTo, ShowGoTo{}).Unlisted(),
		b.Ask(keymap.Quit, Quit{}).Unlisted(),
		b.Ask(keymap.Interrupt, Quit{Interrupt: true}).Unlisted(),
		b.Ask(keymap.Suspend, Suspend{}).Unlisted(),
		b.Ask(keymap.Redraw, Redraw{}).Unlisted(),
	)...)
}

// Press runs a key's handler, or says why it is disabled. A key without a handler goes to typed.
func (b *Base) Press(bindings keymap.Bindings, key tea.KeyMsg, typed func(tea.KeyMsg)) tea.Cmd {
	handler, found := bindings.Match(key)
	switch {
	case !found:
		typed(key)
	case handler.Disabled != "":
		b.Say(views.Plain, handler.Disabled)
	default:
		return handler.Run()
	}
	return nil
}

// BodySize returns the room for a page's body.
func (b *Base) BodySize() (width, height int) {
	return b.Window.Width, views.BodyHeight(b.Window.Height)
}

// Spinning returns a label behind the spinner.
func (b *Base) Spinning(tone views.Style, label string) views.Line {
	return views.Text(views.Accent, b.Window.Spinner+" ").Add(tone, label)
}

// LoadingBody returns the body of a page that has nothing to show yet.
func (b *Base) LoadingBody(label string) []views.Line {
	return []views.Line{nil, views.Join(views.Indent(2), b.Spinning(views.Muted, label))}
}

// Draw renders a page in the window, with the window's notice.
func (b *Base) Draw(p views.Page) string {
	p.Notice = b.Window.Notice
	return b.Env.Theme.RenderAll(p.Lines(b.Window.Width, b.Window.Height))
}
