package ptytest

import (
	"os/exec"
	"strings"
	"testing"
	"time"
)

func shell(t T, script string, o Options) *Terminal {
	return Start(t, exec.Command("sh", "-c", script), o)
}

func TestConversation(t *testing.T) {
	term := shell(t, `printf '\n  name? '; read -r name; printf '\033[2J\033[2;3H\033[31m%s\033[m' "$name"; read -r _; stty size; exit 3`, Options{})
	term.WaitFor("name?")
	term.Send("日本", Enter)
	term.WaitGone("name?")
	term.WaitFor("日本")
	if got := term.Screen(); got != "\n  日本" {
		t.Errorf("screen = %q", got)
	}
	if cell := term.Cells()[1][2]; cell.Content != "日" || cell.Width != 2 || cell.Style.Fg == nil {
		t.Errorf("cell = %+v", cell)
	}
	if !strings.Contains(term.Styled(), "\x1b[31m") || !strings.Contains(term.Output(), "\x1b[2J") {
		t.Errorf("styled = %q, output = %q", term.Styled(), term.Output())
	}
	before := term.BytesWritten()
	term.Resize(100, 30)
	term.Send(Enter)
	if code := term.Wait(); code != 3 || !strings.Contains(term.Screen(), "30 100") || term.BytesWritten() <= before {
		term.Fatalf("exit code %d", code)
	}
}

func TestQueriesAreAnsweredOnlyOnRequest(t *testing.T) {
	// The first byte read is the reply's escape (033), or else the typed x.
	for answer, want := range map[bool]string{false: "got x", true: "got 033"} {
		term := shell(t, `stty raw -echo; printf '\033[6nasked '; echo got $(dd bs=1 count=1 2>/dev/null | od -An -c)`, Options{AnswerQueries: answer})
		if !answer {
			term.WaitFor("asked")
			term.Send("x")
		}
		term.WaitFor(want)
	}
}

func TestHangup(t *testing.T) {
	term := shell(t, `echo ready; exec sleep 600`, Options{})
	term.WaitFor("ready")
	term.Resize(90, 30)
	term.Hangup()
	if code := term.Wait(); code != 129 {
		t.Errorf("exit code = %d, want that of SIGHUP", code)
	}
}

func TestRestored(t *testing.T) {
	for script, want := range map[string]bool{
		`true`: true, `stty -echo`: false, `printf '\033[?1049h'`: false, `printf '\033[?25l'`: false,
	} {
		term := shell(t, script+"; echo done; read -r _", Options{})
		term.WaitFor("done")
		if got := term.Restored(); got != want {
			t.Errorf("after %s: Restored = %v", script, got)
		}
	}
}

func TestPipedInputKeepsTheTerminal(t *testing.T) {
	cmd := exec.Command("sh", "-c", `cat; read -r key </dev/tty; echo "$key $TERM"`)
	cmd.Stdin = strings.NewReader("piped\n")
	term := Start(t, cmd, Options{})
	term.Send("typed", Enter)
	term.WaitFor("piped", "typed xterm-256color")
}

func TestFailuresShowTheScreen(t *testing.T) {
	err := Run(func(t T) { shell(t, `echo oops; exit 2`, Options{}).WaitFor("never") })
	if err == nil || !strings.Contains(err.Error(), "status 2") || !strings.Contains(err.Error(), "│oops") {
		t.Errorf("when the command ends: %v", err)
	}
	err = Run(func(t T) { shell(t, `read -r _`, Options{Timeout: time.Millisecond}).WaitFor("never") })
	if err == nil || !strings.Contains(err.Error(), `waited 1ms for ["never"]`) {
		t.Errorf("when time runs out: %v", err)
	}
}
