package gotoprompt

import (
	"errors"
	"reflect"
	"testing"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/views"
)

// open returns a prompt that has none of the server's types. No command is run, so no request is sent.
func open() *Model {
	m := New(screen.Env{Client: &cluster.Client{}}, Origin{Namespace: "shop", Home: "shop"})
	m.Update(screen.WindowMsg{Width: 80, Height: 10})
	return m
}

func TestLinesThatNeedNoServer(t *testing.T) {
	for line, want := range map[string]screen.Request{
		"po":               screen.GoTo{Type: "po"},
		"pods kube-system": screen.GoTo{Type: "pods", Namespace: "kube-system"},
		"pods  all":        screen.GoTo{Type: "pods", AllNamespaces: true},
		"ns other":         screen.GoTo{Namespace: "other"},
		"q!":               screen.Quit{},
	} {
		m := open()
		screentest.Press(m, line)
		if m.Waits(keymap.Accept) {
			t.Errorf("%q waits for the server's types", line)
		}
		if got := screentest.Press(m, "\r"); !reflect.DeepEqual(got, []screen.Request{screen.Close{}, want}) {
			t.Errorf("%q asks for %#v", line, got)
		}
	}
}

func TestAnUnknownNameIsLookedUpBeforeAnyScreenIsLeft(t *testing.T) {
	m := open()
	m.Update(typesMsg{})
	if got := screentest.Press(m, "widgets\r"); got != nil || !m.Waits(keymap.None) {
		t.Fatalf("before the answer it asks for %#v", got)
	}
	m.Update(resolvedMsg{err: errors.New("no such type")})
	want := []screen.Request{screen.Close{}, screen.DropKeys{}, screen.Notify{Line: views.Notice(views.Bad, "No such type")}}
	if got := m.TakeRequests(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestANamespaceNamedAllCanBePicked(t *testing.T) {
	for keys, want := range map[string]screen.GoTo{"\r": {Namespace: "shop"}, "↑\r": {Namespace: "all"}, "↑↑↑\r": {AllNamespaces: true}} {
		m := open()
		screentest.Press(m, "ns\r")
		m.Update(namespacesMsg{names: []string{"all", "shop"}})
		if got := screentest.Press(m, keys); !reflect.DeepEqual(got, []screen.Request{screen.Close{}, want}) {
			t.Errorf("%q asks for %#v", keys, got)
		}
	}
}
