package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/views"
)

// screen is one level of the stack. Only the top one is drawn and given keys.
// Its methods run on the event loop, and must not block: see app.background.
type screen interface {
	// scope says which keys apply now.
	scope() keymap.Scope
	// press handles one key, whose action may be None. The app keeps Help, Quit,
	// Interrupt, Suspend and Redraw; Back is the screen's, to call app.close.
	press(action keymap.Action, key tea.KeyMsg)
	// page draws a body of at most height lines.
	page(width, height int) views.Page
}

// What a screen may also be.
type (
	// closer is told when it leaves the stack, also as the program ends.
	closer interface{ closed() }
	// resumer is told when the screens over it have closed.
	resumer interface{ resumed() }
	// waiter has a key, and all after it, kept until it is ready for the action.
	waiter interface{ waits(keymap.Action) bool }
	// locator amends the header, for itself and the screens over it.
	locator interface{ locate(*views.Header) }
	// watched is told each time that it has reached the terminal.
	watched interface{ drawn() }
	// quitter may answer Quit and Interrupt itself, by returning false.
	quitter interface{ mayQuit(keymap.Action) bool }
)

// app is the root model. Only background, post and ctx are for other goroutines.
type app struct {
	Options
	ctx      context.Context
	abort    context.CancelCauseFunc
	send     func(tea.Msg)
	terminal *terminal
	work     sync.WaitGroup

	width, height int
	stack         []screen
	message       views.Line
	held          []tea.KeyMsg
	heldSince     time.Time
	pending       []tea.Cmd
	loans         int
	lent          atomic.Bool
	alarm         *time.Timer
	alarmAt       time.Time

	// dark leaves the terminal as the shell had it, until the editor has run.
	dark bool

	// farewell is printed, and err returned, once the terminal is restored.
	farewell []string
	err      error
}

// step is a message that runs on the event loop.
type step func()

// post runs f on the event loop. It blocks, so the loop itself must not call it.
func (a *app) post(f func()) { a.send(step(f)) }

// background runs work off the event loop, and then on it the function that
// work returns, if any. The screen that asked may have closed by then.
func (a *app) background(work func(ctx context.Context) func()) {
	a.work.Go(func() {
		a.guard(func() {
			if then := work(a.ctx); then != nil {
				a.post(then)
			}
		})
	})
}

// open puts a screen on top.
func (a *app) open(s screen) { a.stack = append(a.stack, s) }

// close removes a screen and those over it. The program ends with the last.
func (a *app) close(s screen) {
	if i := slices.Index(a.stack, s); i >= 0 {
		if a.popTo(i); i > 0 {
			if r, ok := a.top().(resumer); ok {
				r.resumed()
			}
		}
	}
}

func (a *app) popTo(depth int) {
	for len(a.stack) > depth {
		s := a.top()
		a.stack = a.stack[:len(a.stack)-1]
		if c, ok := s.(closer); ok {
			c.closed()
		}
	}
}

func (a *app) top() screen { return a.stack[len(a.stack)-1] }

// quit ends the program, with err as Run's result.
func (a *app) quit(err error) {
	a.err = cmp.Or(a.err, err)
	a.popTo(0)
}

// say shows a sentence over the footer until the next key.
func (a *app) say(tone views.Style, sentence string) { a.message = views.Notice(tone, sentence) }

// complain says what went wrong.
func (a *app) complain(err error) { a.say(views.Bad, a.explain(err)) }

// explain puts an error in a sentence for the screen.
func (a *app) explain(err error) string {
	s := a.Client.Explain(err)
	if word, _, _ := strings.Cut(s, " "); slices.Contains([]string{"the", "your", "no", "cannot"}, word) {
		r, size := utf8.DecodeRuneInString(s)
		s = string(unicode.ToUpper(r)) + s[size:]
	}
	return s
}

// fail ends the program with an error from the cluster, in one sentence.
func (a *app) fail(err error) { a.quit(errors.New(a.Client.Explain(err))) }

func (a *app) protected() bool { return a.Protected != nil && a.Protected(a.Client.Info.Context) }

// Init implements tea.Model.
func (a *app) Init() tea.Cmd { return a.commands() }

// Update implements tea.Model.
func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case step:
		msg()
	case tea.WindowSizeMsg:
		a.width, a.height = a.terminal.size()
		a.terminal.painter.Forget()
	case tea.KeyMsg:
		for _, key := range keymap.Split(msg) {
			if len(a.held) == 0 || a.givesUp(key) {
				a.held, a.heldSince = nil, time.Now()
			}
			a.held = append(a.held, key)
			a.pressHeld()
		}
	}
	a.pressHeld()
	return a, a.commands()
}

// givesUp reports whether a key withdraws those that are still waiting, as it
// must when they wait on a dead link.
func (a *app) givesUp(key tea.KeyMsg) bool {
	const patience = 2 * time.Second
	if len(a.stack) == 0 {
		return false
	}
	action := a.Keys.Lookup(a.top().scope(), key)
	return action == keymap.Interrupt || (action == keymap.Back || action == keymap.Quit) && time.Since(a.heldSince) > patience
}

func (a *app) commands() tea.Cmd {
	cmds := a.pending
	a.pending = nil
	if len(a.stack) == 0 && a.loans == 0 {
		return tea.Quit
	}
	return tea.Batch(cmds...)
}

func (a *app) pressHeld() {
	for len(a.held) > 0 && len(a.stack) > 0 && a.loans == 0 {
		s, key := a.top(), a.held[0]
		action := a.Keys.Lookup(s.scope(), key)
		if w, ok := s.(waiter); ok && action != keymap.Interrupt && action != keymap.Quit && w.waits(action) {
			return
		}
		a.held, a.message = a.held[1:], nil
		s.page(a.width, views.BodyHeight(a.height)) // paging needs the layout, drawn yet or not
		a.press(s, action, key)
	}
}

func (a *app) press(s screen, action keymap.Action, key tea.KeyMsg) {
	switch action {
	case keymap.Quit, keymap.Interrupt:
		for _, s := range slices.Backward(a.stack) {
			if q, ok := s.(quitter); ok && !q.mayQuit(action) {
				return
			}
		}
		a.quit(nil)
	case keymap.GoTo:
		a.goTo()
	case keymap.Suspend:
		a.lend(suspend, func() {})
	case keymap.Redraw:
		a.terminal.painter.Forget()
	case keymap.Help:
		if t, ok := s.(*textScreen); ok && t.title == helpTitle {
			a.close(s)
		} else {
			a.read(helpTitle, views.Help(a.Keys.Help(s.scope())))
		}
	default:
		s.press(action, key)
	}
}

// View implements tea.Model. It draws by itself, and gives bubbletea nothing.
func (a *app) View() string {
	if len(a.stack) > 0 && !a.dark {
		a.alarmAt = time.Time{}
		a.terminal.write(a.terminal.painter.Paint(a.frame(), a.width))
		if w, ok := a.top().(watched); ok {
			w.drawn()
		}
		if a.alarm != nil {
			a.alarm.Stop()
		}
		if !a.alarmAt.IsZero() {
			a.alarm = time.AfterFunc(time.Until(a.alarmAt), func() { a.post(func() {}) })
		}
	}
	return ""
}

// redrawAt asks, while a frame is drawn, for another when its text will be out
// of date. Nothing else wakes an idle screen. The zero time asks for none.
func (a *app) redrawAt(t time.Time) {
	if !t.IsZero() && (a.alarmAt.IsZero() || t.Before(a.alarmAt)) {
		a.alarmAt = t
	}
}

func (a *app) frame() []views.Line {
	s, info := a.top(), a.Client.Info
	f := views.Frame{
		Header: views.Header{
			Context: cmp.Or(info.Context, info.Server), Namespace: info.Namespace, User: cmp.Or(info.User, "-"),
			ReadOnly: info.ReadOnly, Protected: a.protected(),
		},
		Page:    s.page(a.width, views.BodyHeight(a.height)),
		Message: a.message,
		Help:    a.Keys.Hints(s.scope(), keymap.Help),
	}
	for _, s := range a.stack {
		if l, ok := s.(locator); ok {
			l.locate(&f.Header)
		}
	}
	if f.Hints == nil {
		f.Hints = a.Keys.Hints(s.scope())
	}
	return f.Lines(a.width, a.height)
}
