package keymap

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

var update = flag.Bool("update", false, "rewrite the key tables in docs/keys.md")

func runes(s string) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(s)} }

func TestDefaultsAreValidAndDoNotClash(t *testing.T) {
	names := Actions()
	slices.Sort(names)
	if len(slices.Compact(names)) != len(table) {
		t.Error("an action is defined twice")
	}
	for _, d := range table {
		if problem := (Map{}).check(d.action); problem != "" {
			t.Errorf("%s: %s", d.action, problem)
		}
	}
}

func TestLookup(t *testing.T) {
	custom, err := New(map[Action][]string{Edit: {"i", "f2"}, Quit: nil})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		keys Map
		in   Scope
		key  tea.KeyMsg
		want Action
	}{
		{Map{}, List, runes("s"), Sort},
		{Map{}, Review, runes("s"), Strategy},
		{Map{}, List, runes("p"), None},
		{Map{}, List, tea.KeyMsg{Type: tea.KeySpace, Runes: []rune{' '}}, Mark},
		{Map{}, Input, runes("j"), None},
		{Map{}, Input, runes("q"), None},
		{Map{}, Input, tea.KeyMsg{Type: tea.KeyDown}, Down},
		{Map{}, Input, tea.KeyMsg{Type: tea.KeyCtrlC}, Interrupt},
		{Map{}, Review, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("p"), Paste: true}, None},
		{custom, List, runes("e"), None},
		{custom, List, runes("i"), Edit},
		{custom, Object, tea.KeyMsg{Type: tea.KeyF2}, Edit},
		{custom, List, runes("q"), None},
	} {
		if got := c.keys.Lookup(c.in, c.key); got != c.want {
			t.Errorf("%q in %s is %q, want %q", c.key, c.in, got, c.want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct {
		action    Action
		key, want string
	}{
		{Edit, "p", `"p" is also the key of push (Review)`},
		{Sort, "j", `"j" is also the key of down (List)`},
		{Edit, "ctlr+e", `"ctlr+e" is not a key`},
		{Edit, "alt+e", "is not a key"},
		{Back, "b", "needs a key that does not print"},
		{"edti", "x", "no such action"},
	} {
		_, err := New(map[Action][]string{c.action: {c.key}})
		if fault := new(Error); !errors.As(err, &fault) || fault.Action != c.action || !strings.Contains(fault.Problem, c.want) {
			t.Errorf("%s: %s gives %v, want %q", c.action, c.key, err, c.want)
		}
	}
	if _, err := New(map[Action][]string{Edit: {"p"}, Push: {"e"}}); err != nil {
		t.Errorf("swapping two keys: %v", err)
	}
}

func TestSplit(t *testing.T) {
	for want, msg := range map[string]tea.KeyMsg{
		"j j 界":   runes("jj界"),
		"esc q":   {Type: tea.KeyRunes, Runes: []rune("q"), Alt: true},
		"esc esc": {Type: tea.KeyEsc, Alt: true},
		"enter":   {Type: tea.KeyCtrlJ},
		"[pq]":    {Type: tea.KeyRunes, Runes: []rune("pq"), Paste: true},
	} {
		var got []string
		for _, key := range Split(msg) {
			got = append(got, key.String())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDocsListTheKeys(t *testing.T) {
	const path, marker = "../docs/keys.md", "<!-- Generated: go test ./keymap -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(page), marker)
	want := intro + marker + Map{}.Markdown()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/keys.md is out of date; run go test ./keymap -update")
	}
}
