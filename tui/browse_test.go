package tui_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/tui"
	"github.com/kamend/kamend/tui/tuitest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

// browser is the list of a namespace's ConfigMaps.
type browser struct {
	*tuitest.Program
	*sandboxtest.Env
	objects map[string]object.Object
}

func browse(t *testing.T, keys keymap.Map, names ...string) browser {
	b := browser{Env: sandboxtest.Shared(t), objects: map[string]object.Object{}}
	ns := b.Namespace(t)
	for _, name := range names {
		b.objects[name] = b.Create(t, ns, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {mode: calm}}", name))
	}
	b.Program = tuitest.Start(t, tui.Options{Client: tuitest.Connect(t, sandboxtest.CacheDir(t), b.Kubeconfig, ns), Keys: keys}, tui.Browse("cm", cluster.Query{Namespace: ns}))
	b.Editor = func(buffer string) string { return strings.ReplaceAll(buffer, "calm", "loud") }
	return b
}

func TestTheFooterFollowsTheList(t *testing.T) {
	b := browse(t, keymap.Map{}, "a")
	for _, step := range []struct{ keys, shows, footer string }{
		{"", "› a", " enter view  e edit  = set  / search  : go to  space mark  o owners"},
		{"/zz", "No ConfigMaps match.", " enter accept esc back"},
		{"\r", "/zz", " / search  : go to  q quit  0 all ns  L labels  ctrl+r reload  esc back"},
	} {
		b.Type(step.keys)
		b.WaitFor(step.shows)
		if got := regexp.MustCompile(` {3,}`).ReplaceAllString(strings.TrimRight(strings.TrimSuffix(b.Footer(), "? help"), " "), " "); got != step.footer {
			t.Errorf("after %q the footer is %q", step.keys, got)
		}
	}
}

func TestADisabledKeySaysWhy(t *testing.T) {
	b := browse(t, keymap.Map{}, "a")
	for _, step := range [][2]string{
		{"/zz\re", "No row is chosen."},
		{"\x1bl", "No columns lie to the right."},
		{"\rx", "Only a Secret has masked values."},
		{"R", "Last-applied needs no repair."},
		{"n", "There is no search."},
		{"Hu", "No push is chosen."},
		{"\x1bDd", "No draft is chosen."},
	} {
		b.Type(step[0])
		b.WaitFor(step[1])
	}
	b.Type("j")
	b.Lacks("No draft is chosen.")
}

func TestAConfiguredKeyWinsOverADefault(t *testing.T) {
	keys, err := keymap.New(map[keymap.Action][]string{keymap.Open: {"j"}})
	if err != nil {
		t.Fatal(err)
	}
	b := browse(t, keys, "a", "b")
	b.Type("↓j")
	b.WaitFor("ConfigMap b", "mode: calm")
}

func TestGoToOpensOnEveryScreen(t *testing.T) {
	b := browse(t, keymap.Map{}, "a")
	for _, screen := range [][2]string{
		{"", "ConfigMaps 1"}, {"\r", "[clean]"}, {"o", "[owners]"}, {"?", "Keys"}, {"s", "Sort ConfigMaps"},
		{"H", "No pushes are on record"}, {"\rH", "No push to configmap/a is on record"}, {"D", "Drafts 0"}, {":ns\r", "Namespaces"},
	} {
		b.Type(screen[0])
		b.WaitFor(screen[1])
		b.Type(":serviceacc")
		b.WaitFor("Go to", "› serviceaccounts")
		b.Type("\r")
		b.WaitFor("ServiceAccounts 1")
		b.Type(":cm\r")
		b.WaitFor("ConfigMaps 1")
	}
}

func TestAGoToThatFailsLeavesTheScreenAsItIs(t *testing.T) {
	b := browse(t, keymap.Map{}, "a")
	b.Type("\r")
	for line, want := range map[string]string{
		":nosuchthing\r\t": `no resource type "nosuchthing"`,
		":pods Shop\r":     `"Shop" cannot be a namespace`,
		":ctx nowhere\r":   "nowhere",
	} {
		b.Type(line)
		b.WaitFor(want, "ConfigMap a", "[clean]")
	}
}

func TestMarksGoOnceTheirRowsArePushed(t *testing.T) {
	b := browse(t, keymap.Map{}, "a", "b", "c")
	b.Type("  e")
	b.WaitFor("Review 2 objects", "✓ ok ·")
	b.Type("\x1b")
	b.WaitFor("2 marked", "Your edit is kept")
	b.Type("e")
	b.WaitFor("never pushed")
	b.Type("\r")
	b.WaitFor("Review 2 objects", "✓ ok ·")
	b.Type("p")
	b.WaitFor("ConfigMaps 3", "Pushed 2 objects")
	b.Type("/c\re")
	b.WaitFor("Review configmap/c")
}

func TestHistoryUndoesAndDraftsResume(t *testing.T) {
	b := browse(t, keymap.Map{}, "a", "b")
	b.Type("e")
	b.WaitFor("✓ ok ·")
	b.Type("p")
	b.WaitFor("configmap/a: pushed")
	b.Type("je")
	b.WaitFor("Review configmap/b", "✓ ok ·")
	b.Type("\x1bD/zz")
	b.WaitFor("Drafts 0", "Nothing matches.")
	b.Type("\x1b\r")
	b.WaitFor("Review configmap/b", "+   mode: loud")
	b.Type("\x1b")
	b.WaitFor("Drafts 1")
	b.Type("d↓\r")
	b.WaitFor("Drafts 0", "Discarded draft")

	b.Type("\x1bH\r")
	b.WaitFor("to configmap/a", "+ mode: loud")
	b.Type("u")
	b.WaitFor("+   mode: calm", "✓ ok ·")
	b.Type("p")
	b.WaitFor("History 2", "undo: mode")
	b.Type("q")
	if lines := strings.Join(b.Exit().Lines, "\n"); strings.Contains(lines, "resume") {
		t.Errorf("a discarded draft is offered:\n%s", lines)
	}
	if mode := object.String(b.Get(t, b.objects["a"]), "data", "mode"); mode != "calm" {
		t.Errorf("after the undo the mode is %q", mode)
	}
}

func TestEveryScreenFillsAnyWindowExactly(t *testing.T) {
	b := browse(t, keymap.Map{}, "a")
	for _, screen := range [][2]string{
		{"", "› a"}, {"L(\r", "selector is not like"}, {"\x1b\r", "[clean]"}, {"H", "is on record"}, {"\x1be", "✓ ok ·"},
		{"w", "save as"}, {"\x1bs", "Strategy"}, {":", "Go to"},
	} {
		b.Type(screen[0])
		b.WaitFor(screen[1])
		for _, width := range []int{1, 2, 9, 30, 200} {
			for height := 1; height <= 12; height++ {
				b.Send(tea.WindowSizeMsg{Width: width, Height: height})
				if w, h := lipgloss.Size(b.Screen()); w > width || h != height {
					t.Fatalf("at %dx%d:\n%s", width, height, b.Screen())
				}
			}
		}
		b.Send(tea.WindowSizeMsg{Width: 80, Height: 24})
	}
}

func TestASignalEndsTheBrowserWithAnError(t *testing.T) {
	b := browse(t, keymap.Map{})
	b.WaitFor("No ConfigMaps")
	b.Signal()
	if err := b.Exit().Err; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestADraftIsPreviewedAndAnOutdatedOneIsNotTheDefault(t *testing.T) {
	b := browse(t, keymap.Map{}, "a")
	b.Type("e")
	b.WaitFor("✓ ok ·")
	b.Type("\x1bD")
	b.WaitFor("Drafts 1", "- mode: calm", "+ mode: loud")
	b.Type("v")
	b.WaitFor("Draft of configmap/a", "+ mode: loud")
	b.Type("\x1b\x1be")
	b.WaitFor("› resume", "ago · mode: loud", "+ mode: loud")
	b.Type("\x1b")
	b.Patch(t, b.objects["a"], "colleague", `{"data":{"size":"big"}}`)
	b.Type("e")
	b.WaitFor("› start afresh", "outdated · mode: loud")
}
