package keymap

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/bits"
	"os"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

var update = flag.Bool("update", false, "rewrite the key tables in docs/keys.md")

func runes(s string) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(s)} }

// actionOf returns what a key does on a screen that handles every action.
func actionOf(m Map, in Scope, pressed tea.KeyMsg) Action {
	var handlers []Handler
	for _, d := range table {
		handlers = append(handlers, Handler{Action: d.action})
	}
	first, _ := m.Bind(in, handlers...).Match(pressed)
	slices.Reverse(handlers)
	last, _ := m.Bind(in, handlers...).Match(pressed)
	if first.Action != last.Action {
		return first.Action + " and " + last.Action
	}
	return first.Action
}

type config = map[Action][]string

func TestDefaultsAreValidAndDoNotClash(t *testing.T) {
	all := config{}
	for _, d := range table {
		all[d.action] = strings.Fields(d.keys)
	}
	if len(all) != len(table) {
		t.Error("an action is defined twice")
	}
	if _, err := New(all); err != nil {
		t.Error(err)
	}
	for _, n := range scopeNames[:len(scopeNames)-1] {
		if got := actionOf(Map{}, n.scope, runes(":")); got != GoTo {
			t.Errorf("the colon in %s is %q", n.name, got)
		}
	}
}

func TestWhatAKeyDoes(t *testing.T) {
	custom := config{Edit: {"i", "f2"}, Quit: nil}
	for _, c := range []struct {
		config config
		in     Scope
		key    tea.KeyMsg
		want   Action
	}{
		{nil, List, runes("s"), Sort},
		{nil, Review, runes("s"), Strategy},
		{nil, List, runes("p"), None},
		{nil, List, tea.KeyMsg{Type: tea.KeySpace, Runes: []rune{' '}}, Mark},
		{nil, List, runes(" "), Mark},
		{nil, Input, runes("j"), None},
		{nil, Input, runes("q"), None},
		{nil, Input, tea.KeyMsg{Type: tea.KeyDown}, Down},
		{nil, Input, tea.KeyMsg{Type: tea.KeyCtrlC}, Interrupt},
		{nil, Review, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("p"), Paste: true}, None},
		{custom, List, runes("e"), None},
		{custom, List, runes("i"), Edit},
		{custom, Object, tea.KeyMsg{Type: tea.KeyF2}, Edit},
		{custom, List, runes("q"), None},

		// A configured key wins over a default, on the screens of its action.
		{config{Edit: {"j"}}, List, runes("j"), Edit},
		{config{Edit: {"j"}}, List, tea.KeyMsg{Type: tea.KeyDown}, Down},
		{config{Edit: {"j"}}, History, runes("j"), Down},
		{config{Push: {"d"}}, Review, runes("d"), Push},
		{config{Push: {":"}}, Review, runes(":"), Push},
		{config{Push: {":"}}, List, runes(":"), GoTo},
		{config{Edit: {"p"}, Push: {"e"}}, Review, runes("e"), Push},

		// A configured go-to key wins in the list, and gives way elsewhere.
		{config{GoTo: {"j"}}, List, runes("j"), GoTo},
		{config{GoTo: {"j"}}, Object, runes("j"), Down},
		{config{GoTo: {"p"}}, Review, runes("p"), Push},
		{config{GoTo: {"p"}}, Object, runes("p"), GoTo},
		{config{GoTo: {";"}, Push: {";"}}, Review, runes(";"), Push},

		// A configured undo key gives way in the list.
		{config{Undo: {"z"}}, List, runes("z"), Undo},
		{config{Undo: {"e"}}, List, runes("e"), Edit},
		{config{Undo: {"z"}, Sort: {"z"}}, List, runes("z"), Sort},
	} {
		m, err := New(c.config)
		if err != nil {
			t.Errorf("%v: %v", c.config, err)
		}
		if got := actionOf(m, c.in, c.key); got != c.want {
			t.Errorf("with %v, %q in %s is %q, want %q", c.config, c.key, c.in, got, c.want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, c := range map[string]config{
		`keys.edit: "x" is also the key of push (Review)`: {Edit: {"x"}, Push: {"x"}},
		`keys.go-to: "x" is also the key of sort (List)`:  {GoTo: {"x"}, Sort: {"x"}},
		`keys.edit: "ctlr+e" is not a key`:                {Edit: {"ctlr+e"}},
		`keys.edit: "alt+e" is not a key`:                 {Edit: {"alt+e"}},
		`keys.back: it needs a key that does not print`:   {Back: {"b"}},
		`keys.complete: "esc" is the key of back`:         {Complete: {"esc"}},
		`keys.down: "enter" is the key of accept`:         {Down: {"enter"}},
		`keys.edti: there is no such action`:              {"edti": {"x"}},
	} {
		_, err := New(c)
		if !errors.As(err, new(*Error)) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", c, err, want)
		}
	}
}

func TestTheFooterListsOnlyWhatApplies(t *testing.T) {
	m, err := New(config{Manager: nil, Edit: {"space"}})
	if err != nil {
		t.Fatal(err)
	}
	b := m.Bind(Review,
		On(Push, nil).DisabledIf(false, "Not this.").DisabledIf(true, "It was refused.").DisabledIf(true, "Nor this."),
		On(Edit, nil), On(Manager, nil), On(Force, nil).Unlisted(), On(Force, nil), On(Sort, nil), On(Back, nil))
	var footer []string
	listed, back := b.ShortHelp()
	for _, binding := range append(listed, back) {
		footer = append(footer, binding.Help().Key+" "+binding.Help().Desc)
	}
	if got := strings.Join(footer, ", "); got != "space edit, esc back" {
		t.Errorf("the footer is %q", got)
	}
	if h, _ := b.Match(runes("p")); h.Disabled != "It was refused." {
		t.Errorf("push is disabled because %q", h.Disabled)
	}
	if h, _ := b.Match(runes("f")); h.Action != Force {
		t.Errorf("an unlisted key does %q", h.Action)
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
	want := intro + marker + markdown()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/keys.md is out of date; run go test ./keymap -update")
	}
}

// markdown returns the docs' table of keys, which has each action once.
func markdown() string {
	var b strings.Builder
	b.WriteString("\n## All keys\n\n| keys | action | does | where |\n| --- | --- | --- | --- |\n")
	byScreen := func(a, b definition) int {
		return cmp.Compare(bits.TrailingZeros(uint(a.scope)), bits.TrailingZeros(uint(b.scope)))
	}
	rows := slices.SortedStableFunc(slices.Values(table), byScreen)
	for _, isGlobal := range []bool{true, false} {
		for _, d := range rows {
			if isGlobal == (d.scope&anywhere == anywhere) {
				fmt.Fprintf(&b, "| `%s` | `%s` | %s | %s |\n", strings.ReplaceAll(d.keys, " ", "` `"), d.action, d.help, d.scope)
			}
		}
	}
	return b.String()
}

func TestActionsThatMeetOnlyOnALaterScreenMayShareAKey(t *testing.T) {
	for _, c := range []struct {
		first, second Action
		own, later    Scope
	}{{Push, Undo, History, Follow}, {Undo, Edit, Object, Follow}, {Open, Reveal, Review, Matches}, {ShowHistory, Details, Review, Follow}} {
		m, err := New(map[Action][]string{c.first: {"f5"}, c.second: {"f5"}})
		if err != nil {
			t.Fatal(err)
		}
		if m.Key(c.later, c.first) != "f5" || m.Key(c.later, c.second) != "" || m.Key(c.own, c.second) != "f5" {
			t.Errorf("%s and %s do not share a key as they should", c.first, c.second)
		}
	}
	if _, err := New(map[Action][]string{Write: {"f5"}, Folder: {"f5"}}); err == nil {
		t.Error("two actions of one screen share a key")
	}
}
