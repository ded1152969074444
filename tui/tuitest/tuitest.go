// Package tuitest drives the screens without a terminal: it calls Update with
// keys and with the results of commands, and reads View. Every failure prints the screen.
package tuitest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/tui"
	"github.com/kamend/kamend/tui/screen/screentest"
)

// Connect returns a client, and gives the test a folder of its own for drafts and history.
func Connect(t *testing.T, cacheDir *string, kubeconfig, namespace string) *cluster.Client {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.Namespace, flags.CacheDir = &kubeconfig, &namespace, cacheDir
	client, err := cluster.Connect(flags, false)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// Program is the root model in a window of 80 by 24.
type Program struct {
	// Editor stands in for the user's editor. It returns the buffer as saved.
	Editor func(buffer string) string
	buffer string
	// Clipboard is the last text that was sent there.
	Clipboard string

	t     *testing.T
	model *tui.Model
	msgs  chan tea.Msg
	// signal stops the program as SIGTERM does.
	signal context.CancelFunc
	drawn  tui.Stamp
	ended  bool
}

// Start runs the model's Init. Messages are handled only while the test waits.
func Start(t *testing.T, options tui.Options, start tui.Start) *Program {
	ctx, signal := context.WithCancel(t.Context())
	p := &Program{t: t, msgs: make(chan tea.Msg), signal: signal, Editor: func(buffer string) string { return buffer }}
	p.model = tui.New(ctx, options, start, terminal{p})
	t.Cleanup(func() { p.model.Shutdown() })
	p.run(p.model.Init())
	p.Send(tea.WindowSizeMsg{Width: 80, Height: 24})
	return p
}

func (p *Program) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	go func() {
		select {
		case p.msgs <- cmd():
		case <-p.t.Context().Done():
		}
	}()
}

// Send handles one message as bubbletea's loop does, and draws nothing.
func (p *Program) Send(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.BatchMsg:
		for _, cmd := range msg {
			p.run(cmd)
		}
	case tea.QuitMsg:
		p.ended = true
	case editMsg:
		p.Send(msg.done(p.edit(msg.path)))
	default:
		_, cmd := p.model.Update(msg)
		p.run(cmd)
	}
}

// SaveAgain edits the last buffer once more, as an editor that is still open does.
func (p *Program) SaveAgain() {
	p.t.Helper()
	if err := p.edit(p.buffer); err != nil {
		p.t.Fatal(err)
	}
}

func (p *Program) edit(path string) error {
	p.buffer = path
	buffer, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(p.Editor(string(buffer))), 0o600)
}

// Type presses keys, spelled as for screentest.Keys.
func (p *Program) Type(keys string) {
	for _, key := range screentest.Keys(keys) {
		p.Send(key)
	}
}

// Screen returns the view. That does not count as drawing it.
func (p *Program) Screen() string {
	view, _, _ := tui.CutStamp([]byte(p.model.View()))
	return string(view)
}

// Footer returns the view's last line.
func (p *Program) Footer() string {
	screen := p.Screen()
	return screen[strings.LastIndex(screen, "\n")+1:]
}

// WaitFor handles messages until the view holds all of the texts, and then draws it.
func (p *Program) WaitFor(texts ...string) {
	p.t.Helper()
	p.WaitUndrawn(texts...)
	_, stamp, stamped := tui.CutStamp([]byte(p.model.View()))
	if stamped {
		p.drawn = stamp
	}
}

// WaitUndrawn is WaitFor on a terminal that has yet to be sent the view.
func (p *Program) WaitUndrawn(texts ...string) {
	p.t.Helper()
	p.waitUntil(fmt.Sprintf("%q", texts), func() bool {
		screen := p.Screen()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// WaitOn handles messages until a channel is closed.
func (p *Program) WaitOn(closed <-chan struct{}) {
	p.t.Helper()
	var done atomic.Bool
	p.run(func() tea.Msg {
		<-closed
		done.Store(true)
		return nil
	})
	p.waitUntil("a channel", done.Load)
}

// Lacks fails if the view holds one of the texts.
func (p *Program) Lacks(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.Screen(), text) {
			p.t.Fatalf("want no %q in\n%s", text, p.Screen())
		}
	}
}

// Exit handles messages until the model quits, and returns what it leaves behind.
func (p *Program) Exit() tui.Outcome {
	p.t.Helper()
	p.waitUntil("the exit", func() bool { return p.ended })
	return p.model.Shutdown()
}

// Signal tells the program to stop, as SIGTERM does.
func (p *Program) Signal() {
	p.signal()
	p.Send(struct{}{})
}

func (p *Program) waitUntil(what string, done func() bool) {
	p.t.Helper()
	deadline := time.After(time.Minute)
	for !done() {
		if p.ended {
			p.t.Fatalf("the program ended while waiting for %s: %+v", what, p.model.Shutdown())
		}
		select {
		case msg := <-p.msgs:
			p.Send(msg)
		case <-deadline:
			p.t.Fatalf("waited a minute for %s in\n%s", what, p.Screen())
		}
	}
}

// terminal is a Program as a tui.Terminal.
type terminal struct{ *Program }

type editMsg struct {
	path string
	done tea.ExecCallback
}

func (t terminal) LastDrawn() tui.Stamp { return t.drawn }

func (terminal) EnterAltScreen(done tea.Msg) tea.Cmd { return func() tea.Msg { return done } }

func (terminal) Edit(_ context.Context, editor *exec.Cmd, done tea.ExecCallback) tea.Cmd {
	return func() tea.Msg { return editMsg{editor.Args[len(editor.Args)-1], done} }
}

// Release does not call run, which would suspend the test.
func (terminal) Release(_ func() error, done tea.ExecCallback) tea.Cmd {
	return func() tea.Msg { return done(nil) }
}

func (t terminal) SetClipboard(_ context.Context, text string) tea.Cmd {
	t.Clipboard = text
	return nil
}
