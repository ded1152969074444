package page_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
)

func help(t *testing.T) *page.Model {
	keys, err := keymap.New(map[keymap.Action][]string{keymap.Edit: {"j"}})
	if err != nil {
		t.Fatal(err)
	}
	m := page.Help(screen.Env{Keys: keys}, keymap.Overlap)
	m.Update(screen.WindowMsg{Width: 80, Height: 14})
	return m
}

func TestHelpShowsTheKeysAsTheyAreOnTheScreenItCameFrom(t *testing.T) {
	screentest.Golden(t, "help", help(t).View())
}

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, help(t)) }

func TestBackEndsASearchBeforeItCloses(t *testing.T) {
	m := help(t)
	if got := screentest.Press(m, "/quit?\x7f\r"); got != nil || !strings.Contains(m.View(), "1 of 2") {
		t.Fatalf("the search asked for %#v and shows\n%s", got, m.View())
	}
	if got := screentest.Press(m, "\x1b"); got != nil || strings.Contains(m.View(), "1 of 2") {
		t.Fatalf("esc asked for %#v and shows\n%s", got, m.View())
	}
	for _, key := range []string{"\x1b", "?"} {
		if got := screentest.Press(m, key); !reflect.DeepEqual(got, []screen.Request{screen.Close{}}) {
			t.Errorf("%q asks for %#v", key, got)
		}
	}
}
