//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/tui"
)

func TestBrowserRestoresTheTerminalOnEveryExit(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT} {
		b := u.browser()
		b.WaitFor("No Deployments")
		b.Signal(signal)
		b.endsRestored(exitRefused)
	}
	b := u.browser()
	b.WaitFor("No Deployments")
	b.Send("/typing", ptytest.CtrlC)
	b.endsRestored(0)

	b = u.browser()
	b.WaitFor("No Deployments")
	b.Hangup()
	if code := b.Wait(); code > exitTrouble {
		t.Errorf("a hang-up ends with status %d", code)
	}
}

type panickingTransport struct{}

func (panickingTransport) RoundTrip(*http.Request) (*http.Response, error) { panic("a fault") }

func TestBrowserRestoresTheTerminalAfterAPanic(t *testing.T) {
	const where = "KAMEND_TEST_PANIC"
	if place := os.Getenv(where); place != "" {
		client, err := cluster.Connect(genericclioptions.NewConfigFlags(false), true)
		if err != nil {
			t.Fatal(err)
		}
		options := tui.Options{Client: client}
		if place == "drawing" {
			options.Protected = func(string) bool { panic("a fault") }
		} else {
			client.REST().Client.Transport = panickingTransport{}
		}
		_, err = tui.Run(t.Context(), options, tui.Browse("pods", cluster.Query{}))
		first, _, _ := strings.Cut(fmt.Sprint(err), "\n")
		fmt.Println(first)
		return
	}
	t.Parallel()
	u := newUser(t)
	for _, place := range []string{"drawing", "background"} {
		cmd := u.command()
		cmd.Args, cmd.Env = []string{cmd.Path, "-test.run=^" + t.Name() + "$"}, append(cmd.Env, beKamend+"=", where+"="+place)
		b := browser{ptytest.Start(t, cmd, ptytest.Options{})}
		b.endsRestored(0)
		b.WaitFor("internal error: a fault")
	}
}

// browserInShell runs a script in which "$@" is kamend.
func (u *user) browserInShell(script string, args ...string) browser {
	kamend := u.command(args...)
	cmd := exec.Command("sh", append([]string{"-c", script, "sh"}, kamend.Args...)...)
	cmd.Env = kamend.Env
	return browser{ptytest.Start(u.t, cmd, ptytest.Options{})}
}

func TestBrowserSuspendsAndGoesOn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.configMaps("a", "b")
	b := u.browserInShell(`set -m; "$@"; echo in the shell; read -r _; fg`, "cm")
	b.WaitFor("› a")
	b.Send(ptytest.CtrlZ)
	b.WaitFor("in the shell")
	if !b.Restored() {
		b.Fatalf("the shell does not have the terminal")
	}
	b.Send(ptytest.Enter)
	b.WaitFor("› a")
	b.Send("j")
	b.WaitFor("› b")
	b.Send("q")
	b.endsRestored(0)
}

func TestBrowserReadsKeysWhenInputIsAPipe(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.configMaps("a", "b")
	b := u.browserInShell(`echo q | "$@"`, "cm")
	b.WaitFor("› a")
	b.Send("j")
	b.WaitFor("› b")
}

func TestBrowserFitsAnyWindow(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for i := range 30 {
		u.configMaps(fmt.Sprintf("c%02d", i))
	}
	b := u.browser("cm")
	b.Send("G")
	b.WaitFor("› c29")
	b.Resize(1, 1)
	b.Resize(20, 3)
	b.matches(`^ san[^\n]*\n  NAME[^\n]*\n› c29[^\n]*$`)
	b.Resize(120, 40)
	b.WaitFor("c00", "› c29", "s sort")
}

func TestBrowserDrawsOnALineThatHasNoSize(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.configMaps("a", "b")
	b := u.browserInShell(`stty rows 0 cols 0; "$@"`, "cm")
	b.WaitFor("› a", "? help")
	b.Send("\r")
	b.WaitFor("ConfigMap a")
	b.WaitGone("AGE")
}

func TestBrowserNeedsNeitherColourNorUnicode(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.configMaps("a", "b")
	u.vars = append(u.vars, "NO_COLOR=1", "LC_ALL=C")
	b := u.browser("cm")
	b.Send(" ")
	b.WaitFor("1 marked", "* a", "> b")
	if i := strings.IndexFunc(b.Output(), func(r rune) bool { return r > 127 }); i >= 0 {
		t.Errorf("not ASCII: %.20q", b.Output()[i:])
	}
	for _, m := range regexp.MustCompile(`\x1b\[([\d;]*)m`).FindAllStringSubmatch(b.Output(), -1) {
		if slices.ContainsFunc(strings.Split(m[1], ";"), func(code string) bool { return len(code) > 1 }) {
			t.Fatalf("a colour: %q", m[0])
		}
	}
}
