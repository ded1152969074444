package picker_test

import (
	"reflect"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/tui/picker"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/views"
)

func fruit(keys keymap.Map, loading bool) *picker.Model {
	m := picker.New(screen.Env{Keys: keys}, picker.Options{
		Title: "Fruit", Label: "eat: ", Note: views.Text(views.Muted, "now pear"), Selected: "pear", Loading: loading,
		Rows: []views.Choice{
			{Value: "apple", Detail: views.Text(views.Muted, "red")},
			{Value: "pear", Detail: views.Text(views.Muted, "green"), About: []views.Line{views.Text(views.Plain, "Ripe for one afternoon.")}},
			{Value: "plum"},
		},
		Reply: func(value string) tea.Msg { return value },
	})
	m.Update(screen.WindowMsg{Width: 40, Height: 8})
	return m
}

func TestView(t *testing.T) { screentest.Golden(t, "picker", fruit(keymap.Map{}, false).View()) }

func TestKeys(t *testing.T) {
	for keys, want := range map[string]screen.Request{
		"\r":     screen.Close{Reply: "pear"},
		"↓\r":    screen.Close{Reply: "plum"},
		"ap\r":   screen.Close{Reply: "apple"},
		"pl\t\r": screen.Close{Reply: "plum"},
		"q\x1b":  screen.Close{},
		"kiwi\r": screen.Notify{Line: views.Notice(views.Plain, "There is no row to accept.")},
		":":      screen.ShowGoTo{},
		"a:\x03": screen.Quit{Interrupt: true},
	} {
		if got := screentest.Press(fruit(keymap.Map{}, false), keys); !reflect.DeepEqual(got, []screen.Request{want}) {
			t.Errorf("%q asks for %#v, want %#v", keys, got, want)
		}
	}
}

func TestAConfiguredGoToKeyIsText(t *testing.T) {
	keys, err := keymap.New(map[keymap.Action][]string{keymap.GoTo: {"a"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := screentest.Press(fruit(keys, false), ":\x7fap\r"); !reflect.DeepEqual(got, []screen.Request{screen.Close{Reply: "apple"}}) {
		t.Errorf("got %#v", got)
	}
}

func TestAcceptWaitsForTheRows(t *testing.T) {
	m := fruit(keymap.Map{}, true)
	if !m.Waits(keymap.Accept) || m.Waits(keymap.Back) || m.Waits(keymap.None) {
		t.Error("while it loads, only the accept key should wait")
	}
	screentest.Press(m, "ki")
	m.SetRows([]views.Choice{{Value: "pear"}, {Value: "kiwi"}})
	if got := screentest.Press(m, "\r"); m.Waits(keymap.Accept) || !reflect.DeepEqual(got, []screen.Request{screen.Close{Reply: "kiwi"}}) {
		t.Errorf("got %#v", got)
	}
}
